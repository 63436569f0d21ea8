package setup

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
)

// clusterSetting matches those that findings and plans depend on, as YAML, FLINK_PROPERTIES and -D spell them.
var clusterSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:^[ \t-]*|-D ?)["']?(execution\.checkpointing\.interval|table\.(?:exec\.|optimizer\.|local-time-zone)[\w.-]*)["']?` +
		`[ \t]*[:=][ \t]*["']?(\d+ [a-z]+|[^\s"'#\\]+)`)
})

// chooseClusterSettings takes the settings that most of the repository's configurations of a cluster make.
func (c *Choice) chooseClusterSettings(r *repository) {
	// given has each key's values, by the folders of the files: a cluster is often described by several in one.
	given, clusters, source := map[string]map[string]string{}, map[string]bool{}, map[string]string{}
	for _, name := range r.builds {
		text := r.clusterConfiguration(name)
		if text == "" {
			continue
		}
		clusters[r.stackOf(name)] = true
		for _, m := range clusterSetting().FindAllStringSubmatch(text, -1) {
			if key, value := m[1], m[2]; !strings.Contains(value, "$") && !catalog.IsSecret(key, value) && settings.Check(key, value) == nil {
				if given[key] == nil {
					given[key], source[key] = map[string]string{}, name
				}
				given[key][r.stackOf(name)] = value
			}
		}
	}
	for _, key := range sortedKeys(given) {
		value, alike := given[key][r.stackOf(source[key])], 0
		for _, other := range given[key] {
			// No plan depends on the length of the interval.
			if other == value || key == settings.CheckpointInterval.Name {
				alike++
			}
		}
		if alike*2 > len(clusters) {
			c.document.Settings[key] = value
			c.notef("setting: %s = %s, from %s", key, value, source[key])
		}
	}
}

// stackOf returns the nearest folder above a file that has a script in or under it.
func (r *repository) stackOf(name string) (folder string) {
	for folder = range foldersOf(name) {
		if r.folders[folder] {
			break
		}
	}
	return folder
}

// clusterConfiguration returns the text of a file that configures a cluster, with nested keys spelled whole, or else "".
func (r *repository) clusterConfiguration(name string) string {
	file := r.read(name)
	if file == nil {
		return ""
	}
	text := file.Text
	var nested map[string]any
	if path.Base(name) == "config.yaml" && yaml.Unmarshal([]byte(text), &nested) == nil {
		text = flattened("", nested)
	}
	marks := []string{"jobmanager.rpc.address", "jobmanager.memory.", "taskmanager.numberOfTaskSlots", "FLINK_PROPERTIES", "flinkConfiguration"}
	if !slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(text, mark) }) {
		return ""
	}
	return text
}

func flattened(prefix string, mapping map[string]any) string {
	var lines strings.Builder
	for _, key := range sortedKeys(mapping) {
		if inner, ok := mapping[key].(map[string]any); ok {
			lines.WriteString(flattened(prefix+key+".", inner))
		} else {
			fmt.Fprintf(&lines, "%s%s: %v\n", prefix, key, mapping[key])
		}
	}
	return lines.String()
}
