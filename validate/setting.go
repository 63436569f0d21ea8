package validate

import (
	"maps"
	"slices"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
)

func (s *Session) set(statement *ast.Set) (Operation, error) {
	if statement.Option == nil {
		result := &Result{Columns: []string{"key", "value"}}
		for _, key := range slices.Sorted(maps.Keys(s.settings)) {
			result.Rows = append(result.Rows, []string{key, s.ShownSetting(key)})
		}
		return result, nil
	}
	key, _ := s.Catalogs.Platform().Setting(statement.Option.Key.Value)
	value := statement.Option.Value
	if key == settings.JobName.Name {
		if err := checkJobName(value.At); err != nil {
			return nil, err
		}
	}
	fault := checkSetting(key, value)
	if fault != nil {
		fault.Message = s.withoutSecrets(fault.Message)
	}
	if fault != nil && key == settings.Dialect.Name {
		return nil, fault
	}
	return change(func() error {
		if delete(s.badSettings, key); fault == nil {
			s.settings = s.settings.Merged(settings.Settings{key: value.Value})
		} else {
			s.badSettings[key] = fault
			s.warn(fault)
		}
		return nil
	})
}

// checkJobName refuses a secret variable in a name that lists, maps, manifests and Flink's own pages show.
func checkJobName(at source.Span) error {
	written := at.Text()
	for i := range written {
		if variable, ok := ast.VariableAt(written[i:]); ok && catalog.IsSecretName(variable.Name) {
			return ast.ExposedSecret(at, variable.Name).WithHelp("leave it out of the job's name; if it is no secret, rename it")
		}
	}
	return nil
}

// ShownSetting returns a setting's value as it may be printed.
func (s *Session) ShownSetting(key string) string {
	return s.withoutSecrets(catalog.Shown(key, s.settings[key]))
}

// withoutSecrets hides the values of secret variables, which a SET may have put in a text.
func (s *Session) withoutSecrets(text string) string {
	var secrets []string
	for name, value := range s.variables {
		if catalog.IsSecretName(name) {
			secrets = append(secrets, value)
		}
	}
	return catalog.Without(text, secrets)
}

func checkSetting(key string, value ast.Text) *source.Diagnostic {
	err := settings.Check(key, value.Value)
	if err == nil {
		return nil
	}
	if variable, unset := ast.VariableAt(value.Value); unset {
		return source.Errorf(value.At, "unset-variable", "the variable %s has no value", variable.Name).
			WithHelp("pass --var %s=...", variable.Name)
	}
	return source.Errorf(value.At, "bad-setting", "%v", err)
}

// checkSettings fails a job under a bad setting, which is when Flink finds one. Only the first such job says why.
func (s *Session) checkSettings(job source.Span) error {
	var errors source.Diagnostics
	for _, key := range slices.Sorted(maps.Keys(s.badSettings)) {
		fault := s.badSettings[key]
		d := source.Errorf(job, fault.Code, "%s (set at %s)", fault.Message, fault.Span)
		d.Cause = fault.Span
		errors.Add(d)
		fault.Code = catalog.CodeBroken
	}
	errors.AddError(s.settings.CheckFor(s.Flink, job), job, settings.CodeNewerFlink)
	return errors.Err()
}

func (s *Session) reset(statement *ast.Reset) (Operation, error) {
	return change(func() error {
		var kept settings.Settings
		if statement.Key == nil {
			clear(s.badSettings)
		} else {
			key, _ := s.Catalogs.Platform().Setting(statement.Key.Value)
			delete(s.badSettings, key)
			kept = maps.Clone(s.settings)
			delete(kept, key)
		}
		s.settings = s.initial.Merged(kept)
		return nil
	})
}

// jar records a JAR for the cluster. fsqlc never opens one.
func (s *Session) jar(statement *ast.Jar) (Operation, error) {
	return change(func() error {
		s.jars = slices.DeleteFunc(s.jars, func(path string) bool { return path == statement.Path.Value })
		if !statement.Remove {
			s.jars = append(s.jars, statement.Path.Value)
		}
		return nil
	})
}
