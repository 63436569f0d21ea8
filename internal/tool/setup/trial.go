package setup

import (
	"path/filepath"
	"strings"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/internal/tool/project"
	"github.com/fsqlc/fsqlc/internal/tool/workspace"
)

// outcome is how a script fares under a trial configuration.
type outcome struct {
	errors, unplanned int
	// faults is the text of the errors.
	faults         string
	lackedCatalogs map[string]bool
	// lacksName says that it uses a catalog, a database or a table that it cannot see, and lacksTable that this is a table.
	lacksName, lacksTable bool
	hasJobs               bool
	// lenders are the files whose definitions it needed, and would not see unless they are shared.
	lenders []string
	// movesOn says that it ends in another catalog or database than it starts in.
	movesOn bool
}

// try checks some scripts under a configuration.
func (c *Choice) try(trial document, scripts []*script, config fsqlc.Config) (map[*script]outcome, error) {
	p, err := project.Read(source.NewFile(filepath.Join(c.root, project.FileName), string(trial.text())), config)
	if err != nil {
		return nil, err
	}
	w := workspace.New(p, p.WithStandIns(config), "", nil, workspace.Quietly)
	if err := w.Start(); err != nil {
		return nil, err
	}
	outcomes := map[*script]outcome{}
	for _, s := range scripts {
		session := w.Session(s.file.Name, nil)
		catalogs := session.Catalogs()
		watcher, start := &watcher{Workspace: catalogs.Workspace}, catalogs.Scope()
		catalogs.Workspace = watcher
		loaded, err := session.Load(s.file)
		o := outcome{unplanned: len(loaded.Unplanned), lenders: watcher.lenders, movesOn: catalogs.Scope() != start}
		o.hasJobs = o.unplanned+len(loaded.Jobs()) > 0
		for _, d := range source.DiagnosticsOf(err) {
			if d.Severity == source.Error {
				o.faults += d.Message
				o.errors, o.lacksTable = o.errors+1, o.lacksTable || d.Code == "unknown-table"
			}
		}
		o.lacksName, o.lackedCatalogs = watcher.missed, map[string]bool{}
		for _, d := range source.DiagnosticsOf(err) {
			for _, name := range watcher.missedCatalogs {
				// A name with a suggestion is a misspelling.
				if d.Code == "unknown-catalog" && strings.Contains(d.Message, "`"+name+"`") && !strings.Contains(d.Help, "did you mean") {
					o.lackedCatalogs[name] = true
				}
			}
		}
		outcomes[s] = o
	}
	return outcomes, nil
}

// watcher notes whose definitions a script borrows, outside the catalogs that last.
type watcher struct {
	catalog.Workspace
	lenders, missedCatalogs []string
	missed                  bool
}

func (w *watcher) Find(address catalog.Address) catalog.Definition {
	found := w.Workspace.Find(address)
	w.missed = w.missed || found.Script == "" && address.Kind != ast.FunctionObject
	if found.Script == "" && address.Kind == ast.CatalogObject {
		w.missedCatalogs = append(w.missedCatalogs, address.Catalog)
	}
	if found.Script != "" && !address.Lasting {
		w.lenders = append(w.lenders, project.Absolute(found.Script))
	}
	return found
}
