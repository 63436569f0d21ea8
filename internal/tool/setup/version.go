package setup

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/catalog/settings"
)

// versionMention matches a property of a build, an image, a dependency or the operator's flinkVersion.
var versionMention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:\bflink[._-]?(?:base[._-])?version\W{1,8}v?|\bflink:|\bapache-flink\s*[=~>]=\s*|\bflink-(?:table|streaming|clients)[\w.${}-]*(?:["':% ]+|</artifactId>\s*<version>))([12])[._](\d\d?)\b`)
})

func isBuildFile(name string) bool {
	base := strings.ToLower(path.Base(name))
	return slices.Contains([]string{".yaml", ".yml", ".gradle", ".kts", ".sbt", ".toml", ".properties"}, path.Ext(base)) ||
		base == "pom.xml" || base == "makefile" || strings.Contains(base, "dockerfile") || strings.HasPrefix(base, "requirements")
}

// targetFor returns the first version that fsqlc compiles for and that is not older than a release, or else the last.
func targetFor(release settings.FlinkVersion) settings.FlinkVersion {
	targets := settings.FlinkTargets()
	at, _ := slices.BinarySearch(targets, release)
	return targets[min(at, len(targets)-1)]
}

// releases returns those that the build files name, the most named first and of two the later, and the files of each.
func (r *repository) releases() (named []settings.FlinkVersion, files map[settings.FlinkVersion][]string) {
	files = map[settings.FlinkVersion][]string{}
	for _, name := range r.builds {
		if file := r.read(name); file != nil && strings.Contains(strings.ToLower(file.Text), "flink") {
			if m := versionMention().FindStringSubmatch(file.Text); m != nil {
				release, _ := settings.ParseFlinkVersion(m[1] + "." + m[2])
				files[release] = append(files[release], name)
			}
		}
	}
	return slices.SortedFunc(maps.Keys(files), func(a, b settings.FlinkVersion) int {
		return cmp.Or(len(files[b])-len(files[a]), cmp.Compare(b, a))
	}), files
}

// chooseVersion follows the build files. Where they disagree, or name no release that fsqlc knows, it tries the candidates.
func (c *Choice) chooseVersion(r *repository, scripts []*script, config fsqlc.Config) error {
	named, files := r.releases()
	choose := func(version settings.FlinkVersion, why string, args ...any) error {
		c.document.Flink = version.String()
		c.notef("flink: %s, %s", version, fmt.Sprintf(why, args...))
		return nil
	}
	switch {
	case config.Flink != 0:
		return choose(config.Flink, "as given")
	case c.isOnPlatform() || len(named) == 0:
		why, candidates := "no build or compose file names a version", settings.FlinkTargets()
		if c.isOnPlatform() {
			why, candidates = "a managed service has no version of its own", candidates[len(candidates)-1:]
		}
		best, err := c.fittest(append([]settings.FlinkVersion{settings.DefaultFlink}, candidates...), scripts, config)
		if err != nil {
			return err
		} else if best == settings.DefaultFlink {
			return choose(best, "the default, since %s", why)
		}
		return choose(best, "under which the scripts have the fewest errors, since %s", why)
	}
	var candidates []settings.FlinkVersion
	for _, release := range named {
		candidates = append(candidates, targetFor(release))
	}
	if !slices.Equal(candidates, named) {
		candidates = append(candidates, settings.DefaultFlink)
	}
	best, err := c.fittest(candidates, scripts, config)
	switch {
	case err != nil:
		return err
	case best == named[0]:
		return choose(best, "from %s", files[best][0])
	case best == candidates[0]:
		return choose(best, "which of those that fsqlc knows is nearest to the %s of %s", named[0], files[named[0]][0])
	}
	return choose(best, "under which the scripts have the fewest errors, though %s names %s", files[named[0]][0], named[0])
}

// fittest returns the first of the versions under which the scripts have the fewest errors.
func (c *Choice) fittest(versions []settings.FlinkVersion, scripts []*script, config fsqlc.Config) (settings.FlinkVersion, error) {
	best, errorsUnder := versions[0], map[settings.FlinkVersion]int{}
	if slices.Min(versions) == slices.Max(versions) {
		return best, nil
	}
	for _, version := range versions {
		if _, tried := errorsUnder[version]; tried {
			continue
		}
		trial := c.document
		trial.Flink, trial.Shared = version.String(), []string{"**"}
		outcomes, err := c.try(trial, scripts, config)
		if err != nil {
			return best, err
		}
		errorsUnder[version] = 0
		for _, o := range outcomes {
			errorsUnder[version] += o.errors
		}
		if errorsUnder[version] < errorsUnder[best] {
			best = version
		}
		if errorsUnder[best] == 0 {
			break
		}
	}
	return best, nil
}
