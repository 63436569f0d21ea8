package manifest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/fsqlc/fsqlc/ast/source"
)

// Deployed is what an earlier manifest says of its job.
type Deployed struct {
	Plan            *source.File
	Name, Namespace string
}

// HasName reports whether a file is named as a manifest is.
func HasName(path string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(path)))
}

// Is tells a manifest, or what is left of one, from other YAML.
func Is(file *source.File) bool {
	return HasName(file.Name) && strings.Contains(file.Text, planKey) && strings.Contains(file.Text, "flinkVersion")
}

// Read takes a manifest with one plan, among any other resources.
func Read(file *source.File) (d Deployed, err error) {
	plans := 0
	for decoder := yaml.NewDecoder(strings.NewReader(file.Text)); ; {
		var resource struct {
			Kind     string
			Metadata struct{ Name, Namespace string }
			Data     map[string]any
		}
		if decoder.Decode(&resource) != nil {
			break
		}
		if plan, ok := resource.Data[planKey].(string); ok {
			d.Plan, plans = source.NewFile(file.Name, plan), plans+1
		} else if resource.Kind == deploymentKind {
			d.Name, d.Namespace = resource.Metadata.Name, resource.Metadata.Namespace
		}
	}
	if plans != 1 {
		return d, fmt.Errorf("%s holds %d plans, and a manifest has one", file.Name, plans)
	}
	return d, nil
}

// Unwrapped returns the plan of a manifest, and any other file as it is.
func Unwrapped(file *source.File, err error) (*source.File, error) {
	if err != nil || !Is(file) {
		return file, err
	}
	deployed, err := Read(file)
	return deployed.Plan, err
}
