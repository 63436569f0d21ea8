package catalog

import (
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
)

// Workspace holds what the scripts around one script define. A Manager asks it for each name that it lacks.
type Workspace interface {
	// Find returns the zero value where no script defines the name.
	Find(Address) Definition
}

// Address is a name in the form that all scripts share.
type Address struct {
	// Kind is TableObject for a view too.
	Kind ast.ObjectKind
	// Lasting says that the object outlasts a session. Catalog then stands for the store, and is not a script's name for it.
	Lasting bool
	Identifier
}

// Definition is what a script left at an address. One of the last four fields is set.
type Definition struct {
	Address
	// Script is its path, which a Workspace sets.
	Script string
	// Altered says that the script did not create the object, but changed another's.
	Altered bool
	// Disputed lists the options of a table on which its definitions, which are otherwise equal, disagree.
	Disputed []string

	// Store is equal for two catalogs that hold the same objects.
	Store string

	Entry    *Entry
	Database *Database
	Relation Relation
	Function *Function
}

// address returns where other scripts see an object.
func (m *Manager) address(kind ast.ObjectKind, id Identifier, temporary bool) Address {
	if entry, ok := m.store.Get(id.Catalog); ok && entry.External && !temporary {
		return Address{kind, true, Identifier{m.storeOf(entry), id.Database, id.Name}}
	}
	return Address{kind, false, id}
}

// borrow asks the workspace for a temporary object, and then for a permanent one.
func (m *Manager) borrow(kind ast.ObjectKind, id Identifier) Definition {
	if m.Workspace == nil {
		return Definition{}
	}
	found := m.Workspace.Find(m.address(kind, id, true))
	if lasting := m.address(kind, id, false); found.Kind == "" && lasting.Lasting {
		found = m.Workspace.Find(lasting)
	}
	return found
}

// borrowCatalog opens a catalog that another script, or the platform, has under a name.
func (m *Manager) borrowCatalog(name string) (*Entry, bool) {
	var entry *Entry
	if shared := m.borrow(ast.CatalogObject, Identifier{Catalog: name}).Entry; shared != nil {
		entry = new(*shared)
	} else if m.platform != "" {
		entry = ofType(Entry{Name: name, DefaultDatabase: DefaultDatabase}, m.platform)
	} else if slices.Contains(m.ExternalCatalogs, name) {
		entry = ofType(Entry{Name: name, DefaultDatabase: DefaultDatabase}, ExternalType)
	} else {
		return nil, false
	}
	entry.Catalog, entry.Borrowed = NewMemory(entry.DefaultDatabase), true
	return entry, m.store.Put(entry) == nil
}

// borrowRelation returns another script's table or view under this script's name for its catalog, or nil.
func (m *Manager) borrowRelation(id Identifier) Relation {
	if relation, asked := m.borrowed[id]; asked || m.broken[id] {
		return relation
	}
	if _, err := m.Catalog(id.Catalog, source.Span{}); err != nil {
		return nil
	}
	definition := m.borrow(ast.TableObject, id)
	relation := definition.Relation
	switch shared := relation.(type) {
	case nil:
		return nil
	case *Table:
		relation = new(*shared)
	case *View:
		view := *shared
		if view.Scope.Catalog == view.ID.Catalog {
			view.Scope.Catalog = id.Catalog
		}
		relation = &view
	}
	relation.Header().ID = id
	if table, ok := relation.(*Table); ok && definition.Disputed != nil {
		m.settle(table, definition.Disputed)
	}
	m.remember(id, relation)
	return relation
}

// settle drops the disputed options of a table that its catalog stores with them, where no plan depends on them.
func (m *Manager) settle(table *Table, disputed []string) {
	table.Options = slices.DeleteFunc(slices.Clone(table.Options), func(o ast.Option) bool { return slices.Contains(disputed, o.Key.Value) })
	var open ast.Options
	for _, key := range disputed {
		open = append(open, option(key, "${DISPUTED}"))
	}
	settled := m.Completed(table) != table
	for _, role := range []Role{Reading, Writing} {
		with, _ := m.check(table, open, table.Span, role)
		without, _ := m.check(table, nil, table.Span, role)
		settled = settled && !with.Source.Unchecked && !with.Sink.Unchecked && with.Source.Changelog == without.Source.Changelog &&
			with.Sink.Changelog == without.Sink.Changelog &&
			!slices.ContainsFunc(slices.Concat(with.Source.Place, with.Sink.Place), func(key string) bool { return slices.Contains(disputed, key) })
	}
	if !settled {
		table.Unchecked = source.Errorf(table.Span, CodeNotChecked, "`%s` is not checked, since its definitions, such as that at %s, differ in '%s'",
			table.ID.Name, table.Span, strings.Join(disputed, "', '")).WithHelp("make them agree, or exclude all but one in fsqlc.yaml")
	}
}

func (m *Manager) remember(id Identifier, relation Relation) {
	if m.borrowed == nil {
		m.borrowed = map[Identifier]Relation{}
	}
	m.borrowed[id] = relation
}

// DropBorrowed drops a table or view that only other scripts define, and reports whether there was one.
func (m *Manager) DropBorrowed(id Identifier) bool {
	found := m.borrowRelation(id) != nil
	m.remember(id, nil)
	m.changes++
	return found
}

func (m *Manager) borrowFunction(id Identifier) *Function {
	id.Name = strings.ToLower(id.Name)
	return m.borrow(ast.FunctionObject, id).Function
}

// Record runs define, and returns the objects that it left. A table or view whose definition has an error is Unchecked.
func (m *Manager) Record(define func()) (left []Definition) {
	type key struct {
		kind      ast.ObjectKind
		id        Identifier
		temporary bool
	}
	var order []key
	altered, faults := map[key]bool{}, map[key]source.Span{}
	m.record = func(event Event, fault source.Span) {
		k := key{event.Kind, event.ID, event.Temporary}
		if k.kind == ast.ViewObject || k.kind == ast.MaterializedObject {
			k.kind = ast.TableObject
		}
		if _, seen := altered[k]; !seen {
			order, altered[k] = append(order, k), event.Action == Altered
		}
		faults[k] = fault
	}
	defer func() { m.record = nil }()
	define()
	for _, k := range order {
		d := Definition{Address: m.address(k.kind, k.id, k.temporary || k.kind == ast.CatalogObject), Altered: altered[k]}
		switch k.kind {
		case ast.CatalogObject:
			if d.Entry, _ = m.store.Get(k.id.Catalog); d.Entry != nil {
				d.Store = m.storeOf(d.Entry)
			}
		case ast.DatabaseObject:
			if holder, ok := m.holder(k.id.Scope()); ok {
				d.Database, _ = holder.Database(k.id.Database)
			}
		case ast.FunctionObject:
			d.Function = m.FindFunction(k.id, k.temporary)
		case ast.TableObject:
			if d.Relation = m.FindRelation(k.id, k.temporary); d.Relation == nil && faults[k].IsValid() {
				reason := source.Errorf(faults[k], CodeNotChecked, "`%s` is not checked, since its definition at %s has an error", k.id.Name, faults[k])
				d.Relation = &Table{Object: Object{ID: k.id, Temporary: k.temporary, Span: faults[k], Unchecked: reason}}
			}
		}
		// A table of another connector in a platform's catalog is from a script for Flink itself, where it does not last.
		if table, ok := d.Relation.(*Table); ok && m.platform != "" && k.id.Catalog == DefaultCatalog && m.Completed(table) == table {
			d.Address = m.address(k.kind, k.id, true)
		}
		if d.Entry != nil || d.Database != nil || d.Function != nil || d.Relation != nil {
			left = append(left, d)
		}
	}
	return left
}
