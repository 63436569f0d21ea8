package setup

import (
	"regexp"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
)

// chooseExternalCatalogs finds those that no script creates, and that several use or a program or a configuration names.
func (c *Choice) chooseExternalCatalogs(r *repository, outcomes map[*script]outcome) bool {
	users := map[string]int{}
	for _, o := range outcomes {
		for name := range o.lackedCatalogs {
			users[name]++
		}
	}
	var names []string
	for _, name := range sortedKeys(users) {
		if !strings.Contains(name, ",") && (users[name] > 1 || r.mentions(name)) && !c.isOnPlatform() {
			names = append(names, name)
		}
	}
	if names != nil {
		c.document.Settings[settings.ExternalCatalogs.Name] = strings.Join(names, ",")
		c.notef("external catalogs: %s, which scripts use and none creates", strings.Join(names, ", "))
	}
	return names != nil
}

// mentions reports whether a program or a configuration that speaks of catalogs has a name.
func (r *repository) mentions(name string) bool {
	word := regexp.MustCompile(`["'=:] *` + regexp.QuoteMeta(name) + `\b`)
	return slices.ContainsFunc(slices.Concat(r.builds, r.programs), func(path string) bool {
		file := r.read(path)
		return file != nil && strings.Contains(file.Text, name) && word.MatchString(file.Text) && strings.Contains(strings.ToLower(file.Text), "catalog")
	})
}

// chooseExternalTables tells a repository whose tables are defined elsewhere from one with a few misspelt names.
func (c *Choice) chooseExternalTables(outcomes map[*script]outcome) {
	jobs, lacking := 0, 0
	for _, o := range outcomes {
		if o.hasJobs {
			jobs++
		}
		if o.hasJobs && o.lacksTable {
			lacking++
		}
	}
	if !c.isOnPlatform() && lacking >= 3 && lacking*2 > jobs {
		c.document.Settings[settings.Platform.Name] = catalog.ExternalType
		c.notef("platform: external, since %d of %d scripts with jobs use tables that no script creates", lacking, jobs)
	}
}
