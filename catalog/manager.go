package catalog

import (
	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
)

// The catalog and database that a session starts in.
const (
	DefaultCatalog  = "default_catalog"
	DefaultDatabase = "default_database"
)

// Two codes mark a statement that cannot be checked, and that is not itself at fault.
const (
	// CodeNotChecked is about something that exists only outside fsqlc, and that nobody described.
	CodeNotChecked source.Code = "not-checked"
	// CodeBroken is the use of an object whose definition has an error. Users do not see it.
	CodeBroken source.Code = "broken-definition"
)

// Manager is all that one session can name: its catalogs, its temporary objects, and the connectors
// and formats that it knows. It is not safe for concurrent use.
type Manager struct {
	// Specs is replaced and never written to, since clones and plans share it.
	Specs Specs
	// Flink decides which options they have.
	Flink settings.FlinkVersion
	// Workspace, unless nil, has what other scripts define.
	Workspace Workspace
	// ExternalCatalogs names those that exist though no script creates them.
	ExternalCatalogs []string

	store     Store
	scope     Scope
	listeners []func(Event)

	temporaryRelations layered[Identifier, Relation]
	temporaryFunctions layered[Identifier, *Function]
	models             map[modelKey]*Model
	broken             map[Identifier]bool

	// platform is the type of the catalogs that nobody created.
	platform string
	// borrowed has nil for what the script dropped.
	borrowed map[Identifier]Relation
	record   func(event Event, fault source.Span)
	changes  int
}

// NewManager returns a manager with only the default catalog, in memory.
func NewManager() *Manager {
	return newManager(MemoryStore{DefaultCatalog: defaultEntry()})
}

// NewManagerOver returns a manager of the catalogs in a store. It adds the default catalog if that is missing.
func NewManagerOver(store Store) (*Manager, error) {
	if _, ok := store.Get(DefaultCatalog); !ok {
		if err := store.Put(defaultEntry()); err != nil {
			return nil, err
		}
	}
	return newManager(store), nil
}

func defaultEntry() *Entry {
	return &Entry{Name: DefaultCatalog, DefaultDatabase: DefaultDatabase, Catalog: NewMemory(DefaultDatabase)}
}

func newManager(store Store) *Manager {
	entry, _ := store.Get(DefaultCatalog)
	return &Manager{store: store, scope: Scope{DefaultCatalog, entry.DefaultDatabase}, models: map[modelKey]*Model{}, broken: map[Identifier]bool{}}
}

// Listen has listener called after each change.
func (m *Manager) Listen(listener func(Event)) { m.listeners = append(m.listeners, listener) }

// announce tells the listeners of a change, unless making it gave an error.
func (m *Manager) announce(err error, event Event) error {
	if err != nil {
		return err
	}
	if isRelation := event.Kind == ast.TableObject || event.Kind == ast.ViewObject; !isRelation || event.Action != Created {
		m.changes++
	}
	if m.record != nil {
		m.record(event, source.Span{})
	}
	for _, listener := range m.listeners {
		listener(event)
	}
	return nil
}

// Changes counts those after which a name that had a meaning may have another.
func (m *Manager) Changes() int { return m.changes }

// Scope returns the current catalog and database.
func (m *Manager) Scope() Scope { return m.scope }

// Use makes a database the current one.
func (m *Manager) Use(scope Scope, at source.Span) error {
	if _, err := m.Database(scope, at); err != nil {
		return err
	}
	m.scope = scope
	return nil
}

// Identify completes a name of up to three parts.
func (s Scope) Identify(name ast.Path) (Identifier, error) {
	id := Identifier{s.Catalog, s.Database, name.Last().Name}
	switch len(name) {
	case 1:
	case 2:
		id.Database = name[0].Name
	case 3:
		id.Catalog, id.Database = name[0].Name, name[1].Name
	default:
		return id, source.Errorf(name.Span(), "bad-name", "`%s` has too many parts", name).
			WithHelp("the longest name is catalog.database.object")
	}
	return id, nil
}

// Locate completes the name of a database.
func (s Scope) Locate(database ast.Path) (Scope, error) {
	switch len(database) {
	case 0:
		return s, nil
	case 1:
		return Scope{s.Catalog, database[0].Name}, nil
	case 2:
		return Scope{database[0].Name, database[1].Name}, nil
	}
	return s, source.Errorf(database.Span(), "bad-name", "`%s` has too many parts", database).
		WithHelp("the longest name of a database is catalog.database")
}

// Scope returns the database that holds the object.
func (id Identifier) Scope() Scope { return Scope{id.Catalog, id.Database} }

// Path returns the full name as syntax.
func (id Identifier) Path() ast.Path {
	return ast.Path{{Name: id.Catalog}, {Name: id.Database}, {Name: id.Name}}
}

// CatalogNames lists the catalogs.
func (m *Manager) CatalogNames() []string { return m.store.Names() }

// Catalog returns a catalog by its name.
func (m *Manager) Catalog(name string, at source.Span) (*Entry, error) {
	if entry, ok := m.store.Get(name); ok {
		return entry, nil
	}
	if entry, ok := m.borrowCatalog(name); ok {
		return entry, nil
	}
	return nil, source.Errorf(at, "unknown-catalog", "there is no catalog `%s`", name).Suggest(name, m.store.Names())
}

// PutCatalog adds a catalog, or replaces the one of the same name.
func (m *Manager) PutCatalog(entry *Entry) error {
	_, existed := m.store.Get(entry.Name)
	return m.announce(m.store.Put(entry), Event{Action: putAction(existed), Kind: ast.CatalogObject,
		ID: Identifier{Catalog: entry.Name}})
}

// DropCatalog removes a catalog.
func (m *Manager) DropCatalog(name string, at source.Span) error {
	if _, err := m.Catalog(name, at); err != nil {
		return err
	}
	if name == m.scope.Catalog {
		return source.Errorf(at, "in-use", "catalog `%s` is the current one", name).WithHelp("USE CATALOG another first")
	}
	m.forgetModels(Scope{Catalog: name})
	return m.announce(m.store.Drop(name), Event{Action: Dropped, Kind: ast.CatalogObject, ID: Identifier{Catalog: name}})
}

// Database returns a database. An external catalog is taken to have any that is asked of it.
func (m *Manager) Database(scope Scope, at source.Span) (*Database, error) {
	entry, err := m.Catalog(scope.Catalog, at)
	if err != nil {
		return nil, err
	}
	if database, ok := entry.Catalog.Database(scope.Database); ok {
		return database, nil
	}
	if entry.External || m.borrow(ast.DatabaseObject, Identifier{Catalog: scope.Catalog, Database: scope.Database}).Database != nil {
		database := &Database{Name: scope.Database}
		return database, entry.Catalog.PutDatabase(database)
	}
	return nil, source.Errorf(at, "unknown-database", "there is no database `%s` in catalog `%s`", scope.Database, scope.Catalog).
		Suggest(scope.Database, entry.Catalog.Databases())
}

// HasDatabase reports whether a database is known to exist.
func (m *Manager) HasDatabase(scope Scope) bool {
	_, ok := m.holder(scope)
	return ok
}

// PutDatabase adds a database to a catalog, or replaces its comment and options.
func (m *Manager) PutDatabase(catalog string, database *Database, at source.Span) error {
	entry, err := m.Catalog(catalog, at)
	if err != nil {
		return err
	}
	_, existed := entry.Catalog.Database(database.Name)
	event := Event{Action: putAction(existed), Kind: ast.DatabaseObject, ID: Identifier{Catalog: catalog, Database: database.Name}}
	return m.announce(entry.Catalog.PutDatabase(database), event)
}

// DropDatabase removes a database, which must be empty unless cascade is set.
func (m *Manager) DropDatabase(scope Scope, cascade bool, at source.Span) error {
	if _, err := m.Database(scope, at); err != nil {
		return err
	}
	if scope == m.scope {
		return source.Errorf(at, "in-use", "database `%s` is the current one", scope.Database).WithHelp("USE another first")
	}
	holder, _ := m.holder(scope)
	if !cascade && len(holder.Relations(scope.Database))+len(holder.Functions(scope.Database))+len(m.modelsIn(scope)) > 0 {
		return source.Errorf(at, "not-empty", "database `%s` is not empty", scope.Database).
			WithHelp("add CASCADE to drop what is in it too")
	}
	m.forgetModels(scope)
	event := Event{Action: Dropped, Kind: ast.DatabaseObject, ID: Identifier{Catalog: scope.Catalog, Database: scope.Database}}
	return m.announce(holder.DropDatabase(scope.Database), event)
}

// holder returns the catalog of a database that exists.
func (m *Manager) holder(scope Scope) (Catalog, bool) {
	entry, ok := m.store.Get(scope.Catalog)
	if !ok {
		return nil, false
	}
	_, ok = entry.Catalog.Database(scope.Database)
	return entry.Catalog, ok
}

// HasCatalog reports whether the session has created a catalog.
func (m *Manager) HasCatalog(name string) bool {
	entry, ok := m.store.Get(name)
	return ok && !entry.Borrowed
}

// IsExternal reports whether a catalog may hold more than fsqlc can see.
func (m *Manager) IsExternal(catalog string) bool {
	entry, ok := m.store.Get(catalog)
	return ok && entry.External
}

func putAction(existed bool) Action {
	if existed {
		return Altered
	}
	return Created
}
