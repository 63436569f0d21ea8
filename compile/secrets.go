package compile

import (
	"maps"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/variables"
	"github.com/fsqlc/fsqlc/jsonplan"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/vfs"
)

// extractSecrets puts a placeholder in the place of each secret in a plan, and returns the secrets by those
// names. A secret variable keeps its own name, unless it fills an option that is secret as a whole.
func (s *Session) extractSecrets(plan *execnode.Plan) map[string]string {
	secrets := map[string]string{}
	given := func(v ast.Variable) (string, bool) {
		value, ok := s.config.Variables[v.Name]
		return value, ok && catalog.IsSecretName(v.Name)
	}
	rewriteOptions(plan, func(table *relplan.Table, keys catalog.SecretKeys, key, value string) string {
		if filled := ast.FillText(value, given); keys.IsWhole(key, filled) {
			value = filled
		}
		value = ast.FillText(value, func(v ast.Variable) (string, bool) {
			secret, ok := given(v)
			if ok {
				secrets[v.Name] = secret
			}
			return "${" + v.Name + "}", ok
		})
		return keys.Extract(table.ID.Name, key, value, secrets)
	})
	return secrets
}

// rewriteOptions gives a plan copies of its tables with other option values. The originals are shared
// with the catalog.
func rewriteOptions(plan *execnode.Plan, rewrite func(table *relplan.Table, keys catalog.SecretKeys, key, value string) string) {
	for _, table := range plan.Tables() {
		rewritten, keys := **table, (*table).SecretKeys()
		rewritten.Options = maps.Clone(rewritten.Options)
		for _, key := range slices.Sorted(maps.Keys(rewritten.Options)) {
			rewritten.Options[key] = rewrite(*table, keys, key, rewritten.Options[key])
		}
		*table = &rewritten
	}
}

// ResolvedPlan returns a copy of a job's plan with a value in the place of each ${NAME}: the script's
// own secret, a variable of the session or the environment, or the placeholder's default.
func (s *Session) ResolvedPlan(job *Job) (*execnode.Plan, error) {
	text, err := job.JSON()
	if err != nil {
		return nil, err
	}
	plan, err := jsonplan.Read(source.NewFile("plan.json", string(text)), s.functions)
	if err != nil {
		return nil, err
	}
	filler := s.fillerFor(job)
	for _, table := range plan.Tables() {
		*table = filler.Fill(*table, job.Span)
	}
	return plan, filler.Missing.Err()
}

func (s *Session) fillerFor(job *Job) *variables.Filler {
	return &variables.Filler{Values: variables.Values{Given: s.config.Variables}.WithSecrets(job.Secrets)}
}

func (s *Session) secretSettings(inForce settings.Settings) (keys []string) {
	for name, secret := range s.config.Variables {
		for key, value := range inForce {
			if strings.Contains(value, secret) && catalog.IsSecretName(name) && catalog.Without(value, []string{secret}) != value {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// ResolvedSecrets returns those in a job's ResolvedPlan and in its settings.
func (s *Session) ResolvedSecrets(job *Job) []string {
	filler := s.fillerFor(job)
	for _, table := range job.Plan.Tables() {
		filler.Fill(*table, job.Span)
	}
	secrets := filler.Secrets
	for key, value := range job.Settings {
		secrets = append(secrets, catalog.SecretKeys{}.Secrets(key, value)...)
		for name, secret := range s.config.Variables {
			if catalog.IsSecretName(name) && secret != "" && strings.Contains(value, secret) {
				secrets = append(secrets, secret)
			}
		}
	}
	return secrets
}

// WriteResolvedFile writes a job's ResolvedPlan, secrets and all, to a file that only its owner can read.
func (s *Session) WriteResolvedFile(job *Job, path string) error {
	plan, err := s.ResolvedPlan(job)
	if err != nil {
		return err
	}
	text, err := jsonplan.Write(plan)
	if err != nil {
		return err
	}
	return vfs.WriteFile(vfs.Local(), path, vfs.Private, text)
}
