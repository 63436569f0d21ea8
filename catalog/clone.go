package catalog

import "maps"

// Clone returns a manager with the same objects and no listeners. Catalogs in memory are copied, and
// those that are kept elsewhere are shared. The objects themselves never change, so they are shared too.
func (m *Manager) Clone() *Manager {
	store := MemoryStore{}
	for _, name := range m.store.Names() {
		entry, _ := m.store.Get(name)
		store[name] = new(*entry)
		if databases, ok := entry.Catalog.(memory); ok {
			store[name].Catalog = databases.clone()
		}
	}
	return &Manager{
		Specs:              m.Specs,
		Flink:              m.Flink,
		Workspace:          m.Workspace,
		store:              store,
		scope:              m.scope,
		platform:           m.platform,
		ExternalCatalogs:   m.ExternalCatalogs,
		temporaryRelations: m.temporaryRelations.clone(),
		temporaryFunctions: m.temporaryFunctions.clone(),
		models:             maps.Clone(m.models),
		broken:             maps.Clone(m.broken),
	}
}

// Freeze lets later clones share what the manager now holds, where they would copy it.
func (m *Manager) Freeze() {
	m.temporaryRelations.freeze()
	m.temporaryFunctions.freeze()
	for _, name := range m.store.Names() {
		entry, _ := m.store.Get(name)
		databases, _ := entry.Catalog.(memory)
		for _, database := range databases {
			database.relations.freeze()
			database.functions.freeze()
		}
	}
}

func (m memory) clone() memory {
	c := make(memory, len(m))
	for name, database := range m {
		c[name] = &memoryDatabase{database.Database, database.relations.clone(), database.functions.clone()}
	}
	return c
}
