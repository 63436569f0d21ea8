// Package manifest writes what the Flink Kubernetes Operator needs to run a compiled plan: a ConfigMap that holds the
// plan, and a FlinkDeployment that has Flink's own SQL driver execute it.
package manifest

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/compile"
)

// fillScript runs in an init container, since the driver fills no placeholder.
//
//go:embed fill.sh
var fillScript string

const (
	driverClass             = "org.apache.flink.table.runtime.application.SqlDriver"
	deploymentKind, planKey = "FlinkDeployment", "plan.json"
	// storedFolder has the ConfigMap's files, and filledFolder the plan with its secrets, in memory.
	storedFolder, filledFolder = "/opt/flink/fsqlc/stored", "/opt/flink/fsqlc/filled"
	// maxConfigMap is Kubernetes' limit, and maxName the operator's.
	maxConfigMap, maxName = 1 << 20, 45
)

// Options are what a plan does not say.
type Options struct {
	Name, Namespace, ServiceAccount string
	// Image must hold the connectors' jars. It is Flink's own where empty.
	Image string
	// StateDir, if set, holds the folders of checkpoints and savepoints that the settings do not name.
	StateDir string
	// Secrets are values that the settings may hold under any key.
	Secrets []string
}

// Manifest is the two resources.
type Manifest struct {
	YAML []byte
	// Notes say what else the deployment needs.
	Notes []string
}

type object = map[string]any

// NameFor returns a name that Kubernetes takes, made from any text.
func NameFor(text string) string {
	name := strings.Trim(regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(text), "-"), "-")
	if name == "" || name[0] <= '9' {
		name = "job-" + name
	}
	return strings.TrimRight(name[:min(len(name), maxName)], "-")
}

// New returns the manifest of a job. It holds no secret.
func New(job *compile.Job, options Options) (*Manifest, error) {
	plan, err := job.JSON()
	if err != nil {
		return nil, err
	}
	if err := checkDeployable(job, len(plan)); err != nil {
		return nil, err
	}
	m, version := &Manifest{}, job.Plan.Flink.String()
	files := map[string]string{planKey: string(plan)}
	image := cmp.Or(options.Image, "flink:"+version)
	if options.Image == "" {
		m.notef("The image %s has no connector but Flink's own few. Name one with the job's jars with --image.", image)
	}
	stored := object{"name": "fsqlc-stored", "mountPath": storedFolder, "readOnly": true}
	pod, folder := object{"containers": []object{{"name": "flink-main-container", "volumeMounts": []object{stored}}}}, storedFolder
	var volumes []object
	if environment := m.environment(job, options.Name); environment != nil {
		filled := object{"name": "fsqlc-filled", "mountPath": filledFolder}
		files["fill.sh"], folder = fillScript, filledFolder
		volumes = []object{{"name": "fsqlc-filled", "emptyDir": object{"medium": "Memory"}}}
		pod = object{
			"containers": []object{{"name": "flink-main-container", "volumeMounts": []object{filled}}},
			"initContainers": []object{{
				"name": "fill-plan", "image": image, "env": environment, "volumeMounts": []object{stored, filled},
				"command": []string{"bash", storedFolder + "/fill.sh", storedFolder + "/plan.json", filledFolder + "/plan.json"},
			}},
		}
	}
	// The name follows the content, so that a new plan changes the deployment, and the operator upgrades the job.
	mapName := fmt.Sprintf("%s-plan-%.5x", options.Name, sha256.Sum256([]byte(files[planKey]+files["fill.sh"])))
	pod["volumes"] = append(volumes, object{"name": "fsqlc-stored", "configMap": object{"name": mapName}})
	metadata := func(name string) object {
		fields := object{"name": name, "labels": object{"app.kubernetes.io/name": options.Name}}
		if options.Namespace != "" {
			fields["namespace"] = options.Namespace
		}
		return fields
	}
	resource := object{"cpu": 1, "memory": "2048m"}
	m.YAML, err = encode(
		resourceOf{"v1", "ConfigMap", metadata(mapName), files, nil},
		resourceOf{"flink.apache.org/v1beta1", deploymentKind, metadata(options.Name), nil, object{
			"image": image, "flinkVersion": "v" + strings.ReplaceAll(version, ".", "_"), "serviceAccount": options.ServiceAccount,
			"flinkConfiguration": m.configuration(job, options),
			"jobManager":         object{"resource": resource, "podTemplate": object{"spec": pod}},
			"taskManager":        object{"resource": resource},
			"job": object{
				"entryClass": driverClass, "args": []string{"--script", "EXECUTE PLAN 'file://" + folder + "/plan.json';"},
				"parallelism": max(settings.Parallelism.Get(job.Settings), 1), "upgradeMode": "savepoint", "allowNonRestoredState": false,
			},
		}})
	return m, err
}

func (m *Manifest) notef(format string, args ...any) {
	m.Notes = append(m.Notes, fmt.Sprintf(format, args...))
}

func checkDeployable(job *compile.Job, planSize int) error {
	switch {
	case strings.HasPrefix(job.Plan.Flink.String(), "1."):
		return source.Unsupportedf(job.Span, "a manifest for Flink %s, which has no class that executes a plan", job.Plan.Flink).
			WithHelp("deploy it with fsqlc submit, or compile it for Flink 2")
	case job.Plan.Batch:
		return source.Unsupportedf(job.Span, "a manifest for a batch job, which has no savepoints")
	case planSize+len(fillScript) > maxConfigMap:
		return source.Errorf(job.Span, "limit", "the plan has %d bytes, and a ConfigMap holds at most 1 MiB", planSize)
	}
	for _, table := range job.Plan.Tables() {
		if (*table).IsFoundByName() {
			return source.Unsupportedf(job.Span, "a manifest for `%s`, which Flink finds only through its '%s' catalog", (*table).ID.Name, (*table).Connector())
		}
	}
	return nil
}

// environment has the init container's variables, each from a key of one Secret.
func (m *Manifest) environment(job *compile.Job, name string) (environment []object) {
	optional := map[string]bool{}
	for _, table := range job.Plan.Tables() {
		for _, value := range (*table).Options {
			ast.FillText(value, func(v ast.Variable) (string, bool) {
				soFar, seen := optional[v.Name]
				optional[v.Name] = v.HasDefault && (soFar || !seen)
				return "", false
			})
		}
	}
	keys := slices.Sorted(maps.Keys(optional))
	for _, key := range keys {
		environment = append(environment, object{"name": "FSQLC_" + key, "valueFrom": object{
			"secretKeyRef": object{"name": name, "key": key, "optional": optional[key]},
		}})
	}
	if keys != nil {
		m.notef("The manifest holds no secret. The job needs a Secret named %s with the keys %s.", name, strings.Join(keys, ", "))
	}
	return environment
}

// configuration has the settings that concern a cluster.
func (m *Manifest) configuration(job *compile.Job, options Options) map[string]string {
	configuration := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(job.Settings)) {
		switch value := job.Settings[key]; {
		case strings.HasPrefix(key, "sql-client."), strings.HasPrefix(key, "fsqlc."), key == settings.Dialect.Name, key == settings.Parallelism.Name:
		case catalog.IsSecret(key, value) || catalog.HasPlaceholder(value) || catalog.Without(value, options.Secrets) != value:
			m.notef("The setting '%s' is left out, since it holds a secret or a variable. Give it to the cluster another way.", key)
		case slices.Contains(restoreKeys, key):
			m.notef("The setting '%s' is left out, since the operator decides what a job restores.", key)
		default:
			configuration[key] = value
		}
	}
	for _, folder := range []struct{ name, key, former string }{
		{"checkpoints", "execution.checkpointing.dir", "state.checkpoints.dir"},
		{"savepoints", "execution.checkpointing.savepoint-dir", "state.savepoints.dir"},
	} {
		switch {
		case configuration[folder.key] != "" || configuration[folder.former] != "":
		case options.StateDir != "":
			configuration[folder.key] = strings.TrimRight(options.StateDir, "/") + "/" + options.Name + "/" + folder.name
		default:
			m.notef("The operator refuses the job unless its defaults set '%s'. Set it in the script, or pass --state-dir.", folder.key)
		}
	}
	return configuration
}

// restoreKeys would make each upgrade start from one old savepoint, or drop state without a word.
var restoreKeys = []string{
	"execution.savepoint.path", "execution.state-recovery.path",
	"execution.savepoint.ignore-unclaimed-state", "execution.state-recovery.ignore-unclaimed-state",
}

type resourceOf struct {
	APIVersion string            `yaml:"apiVersion"`
	Kind       string            `yaml:"kind"`
	Metadata   object            `yaml:"metadata"`
	Data       map[string]string `yaml:"data,omitempty"`
	Spec       object            `yaml:"spec,omitempty"`
}

func encode(resources ...resourceOf) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	for _, resource := range resources {
		if err := encoder.Encode(resource); err != nil {
			return nil, err
		}
	}
	err := encoder.Close()
	return text.Bytes(), err
}
