package setup

import (
	"iter"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/flink"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/validate"
)

var assignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s*(?:export\s+)?([A-Za-z_][\w.-]*)\s*=\s*["']?([^"'\r\n#$]*?)["']?\s*(?:#.*)?\r?$`)
})

// tokensOf yields each token of a text, and whether it is the value of an option.
func tokensOf(text string) iter.Seq2[flink.Token, bool] {
	return func(yield func(flink.Token, bool) bool) {
		var recent [3]string
		for token := range flink.Tokens(text) {
			written := text[token.Start:token.End]
			isOptionValue := (recent[0] == "(" || recent[0] == ",") && strings.HasPrefix(recent[1], "'") && recent[2] == "=" && written[0] == '\''
			if recent = [3]string{recent[1], recent[2], written}; !yield(token, isOptionValue) {
				return
			}
		}
	}
}

// neededVariables lists those without which a script cannot be checked. One in the value of an option can wait for the job.
func neededVariables(text string) (names []string) {
	for token, isOptionValue := range tokensOf(text) {
		for i := token.Start; i < token.End && !isOptionValue; i++ {
			if variable, ok := ast.VariableAt(text[i:]); ok && !variable.HasDefault {
				names = append(names, variable.Name)
			}
		}
	}
	return names
}

// markerText matches the usual ways to leave a gap in a value: {{ a }}, <a>, {a}, $NAME, @NAME@, __NAME__, %s, and a port in capitals.
var markerText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\{\{[\w .|-]+\}\}|\$[A-Z][A-Z0-9_]{2,}|@[\w.]+@|__[A-Z][A-Z0-9_]*__)|[':/](<[\w .-]+>|\{\w+\}|%[sd])|\w:([A-Z_]*PORT[A-Z_]*)\b`)
})

func (c *Choice) chooseMarkers(scripts []*script) {
	markers := map[string]bool{}
	for _, s := range scripts {
		var key string
		for token, isOptionValue := range tokensOf(s.file.Text) {
			written := s.file.Text[token.Start:token.End]
			if isOptionValue && !catalog.IsSecret(strings.Trim(key, "'"), strings.Trim(written, "'")) {
				for _, m := range markerText().FindAllStringSubmatch(written, -1) {
					markers[m[1]+m[2]+m[3]] = true
				}
			} else if written != "=" {
				key = written
			}
		}
	}
	if c.document.Markers = sortedKeys(markers); len(markers) > 0 {
		c.notef("markers: %s, which stand for values of options", strings.Join(c.document.Markers, ", "))
	}
}

// chooseVariables takes a value from a .env file. For the others it finds a stand-in under which the scripts are valid.
func (c *Choice) chooseVariables(r *repository, scripts []*script, config fsqlc.Config) {
	users := map[string][]*script{}
	for _, s := range scripts {
		for _, name := range neededVariables(s.file.Text) {
			if _, given := config.Variables[name]; !given && (len(users[name]) == 0 || users[name][len(users[name])-1] != s) {
				users[name] = append(users[name], s)
			}
		}
	}
	if len(users) == 0 {
		return
	}
	settled, examples := r.assignments(".env"), r.assignments(".env.example", ".env.sample", ".env.template")
	c.document.Variables, c.document.StandIns = map[string]string{}, map[string]string{}
	values := map[string]string{}
	for name := range users {
		values[name] = strings.NewReplacer(".", "_", "-", "_").Replace(strings.ToLower(name)) + "_"
		if value := settled[name]; value != "" {
			values[name], c.document.Variables[name] = value, value
		}
	}
	for _, name := range sortedKeys(users) {
		if settled[name] != "" {
			continue
		}
		best, fewest := "", -1
		for _, value := range []string{examples[name], values[name], "1", "2024-01-01", "2024-01-01 00:00:00", "true", "streaming", "UTC"} {
			if values[name] = value; value != "" && fewest != 0 {
				if faults := faultsUnder(config, values, users[name][:min(len(users[name]), 3)]); fewest < 0 || faults < fewest {
					best, fewest = value, faults
				}
			}
		}
		values[name], c.document.StandIns[name] = best, best
	}
	if len(c.document.Variables) > 0 {
		c.notef("variables: %s, from .env", strings.Join(sortedKeys(c.document.Variables), ", "))
	}
	if len(c.document.StandIns) > 0 {
		c.notef("stand-ins: %s; to compile or run, pass the real values with --var", strings.Join(sortedKeys(c.document.StandIns), ", "))
	}
}

// assignments reads the files with some names beside and above the scripts. It leaves out secrets.
func (r *repository) assignments(names ...string) map[string]string {
	values := map[string]string{}
	for _, folder := range sortedKeys(r.folders) {
		for _, name := range names {
			file := r.read(path.Join(folder, name))
			if file == nil {
				continue
			}
			for _, m := range assignment().FindAllStringSubmatch(file.Text, -1) {
				if values[m[1]] == "" && !catalog.IsSecret(m[1], m[2]) {
					values[m[1]] = m[2]
				}
			}
		}
	}
	return values
}

// faultsUnder counts the diagnostics of some scripts, each on its own. A syntax error hides others, so it weighs more.
func faultsUnder(config fsqlc.Config, values map[string]string, scripts []*script) (faults int) {
	count := func(d *source.Diagnostic) {
		if faults++; d.Code == "syntax" {
			faults += 100
		}
	}
	config.Variables, config.Warn = maps.Clone(values), count
	for _, s := range scripts {
		if session, err := fsqlc.NewSession(config); err == nil {
			_, err = session.Load(s.file)
			for _, d := range source.DiagnosticsOf(err) {
				count(d)
			}
		}
	}
	return faults
}

// chooseTableStandIns gives a variable that names a table the one of the same folder under which that folder fares best.
func (c *Choice) chooseTableStandIns(scripts []*script, config fsqlc.Config) error {
	const mostTried = 8
	for _, name := range sortedKeys(c.document.StandIns) {
		reads := func(s *script) bool {
			variable := " ${" + strings.ToUpper(name) + "} "
			return strings.Contains(s.words, " FROM"+variable) || strings.Contains(s.words, " JOIN"+variable)
		}
		i := slices.IndexFunc(scripts, reads)
		if i < 0 {
			continue
		}
		beside := slices.DeleteFunc(slices.Clone(scripts), func(s *script) bool { return path.Dir(s.name) != path.Dir(scripts[i].name) })
		candidates := append([]string{c.document.StandIns[name]}, tablesForOthers(beside)...)
		best, fewest := "", -1
		for _, candidate := range candidates[:min(len(candidates), mostTried)] {
			c.document.StandIns[name] = candidate
			trial := c.document
			trial.Shared = []string{"**"}
			outcomes, err := c.try(trial, beside, config)
			if err != nil {
				return err
			}
			faults := 0
			for _, o := range outcomes {
				faults += o.errors + o.unplanned
			}
			if fewest < 0 || faults < fewest {
				best, fewest = candidate, faults
			}
		}
		c.document.StandIns[name] = best
	}
	return nil
}

// tablesForOthers lists those that the scripts with no job create.
func tablesForOthers(scripts []*script) (names []string) {
	for _, s := range scripts {
		statements, _ := flink.Parse(s.file)
		for _, statement := range statements {
			if table, ok := statement.(*ast.CreateTable); ok && !slices.ContainsFunc(statements, validate.NeedsPlan) {
				names = append(names, table.Name.Span().Text())
			}
		}
	}
	return names
}
