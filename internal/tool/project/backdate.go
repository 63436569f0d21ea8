package project

import (
	"maps"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/fsqlc/fsqlc/catalog/settings"
)

// Backdated returns a project's file as it would have described the scripts before it was there. That leaves out what
// changes a plan: Flink's settings, and a later Flink than the default.
func Backdated(text []byte) (earlier []byte, whole bool) {
	var sections map[string]yaml.Node
	if yaml.Unmarshal(text, &sections) != nil {
		return text, false
	}
	var given map[string]string
	if node, ok := sections["settings"]; ok && node.Decode(&given) != nil {
		return text, false
	}
	kept := maps.Clone(given)
	maps.DeleteFunc(kept, func(key, _ string) bool {
		return !strings.HasPrefix(key, "fsqlc.") && key != settings.CheckpointInterval.Name
	})
	flink, _ := settings.ParseFlinkVersion(sections["flink"].Value)
	if len(kept) == len(given) && flink <= settings.DefaultFlink {
		return text, true
	}
	document := map[string]any{}
	for key, node := range sections {
		document[key] = &node
	}
	if document["settings"] = kept; flink > settings.DefaultFlink {
		delete(document, "flink")
	}
	earlier, _ = yaml.Marshal(document)
	return earlier, false
}
