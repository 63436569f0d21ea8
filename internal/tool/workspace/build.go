package workspace

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/flink"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
)

// definer is a script while the index is built.
type definer struct {
	file     *source.File
	absolute string
	shared   bool

	// left and missed are from its last run.
	left      []catalog.Definition
	missed    []catalog.Address
	published map[catalog.Address]bool
	queued    bool
}

// builder runs the DDL of every script. One that lacked a name runs again when another has defined it.
type builder struct {
	index   *index
	starts  *starts
	waiting map[catalog.Address][]*definer
	queue   []*definer
}

func build(w *Workspace, base func() (*fsqlc.Session, error)) *index {
	b := &builder{index: newIndex(), waiting: map[catalog.Address][]*definer{}}
	if _, err := base(); err != nil {
		return b.index
	}
	b.starts = &starts{base: base, project: w.Project, see: func(script string) catalog.Workspace {
		return &probe{index: b.index, script: w.absolute(script)}
	}}
	// No script sees another in its first run, so a near definition is never passed over for one that came sooner.
	paths := w.scripts()
	definers := make([]*definer, len(paths))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		group.Go(func() error {
			shared := w.Project.Matches(w.Project.Shared, path)
			if file, err := fsqlc.ReadFile(path); err == nil && mayDefine(file.Text, shared) {
				definers[i] = &definer{file: file, absolute: w.absolute(path), shared: shared, published: map[catalog.Address]bool{}}
				b.run(definers[i])
			}
			return nil
		})
	}
	_ = group.Wait()
	definers = slices.DeleteFunc(definers, func(d *definer) bool { return d == nil })
	for _, d := range definers {
		b.wait(d)
	}
	for _, d := range definers {
		b.publish(d, false)
	}
	for len(b.queue) > 0 {
		d := b.queue[0]
		b.queue, d.queued = b.queue[1:], false
		b.run(d)
		b.wait(d)
		b.publish(d, false)
	}
	for _, d := range definers {
		b.publish(d, true)
	}
	return b.index
}

// mayDefine spares most jobs a second parse.
func mayDefine(text string, shared bool) bool {
	var before string
	for token := range flink.Tokens(text) {
		if before == "ALTER" || before == "REPLACE" && token.Key == "TABLE" ||
			before == "CREATE" && (shared || !slices.Contains([]string{"TEMPORARY", "CATALOG", "DATABASE"}, token.Key)) {
			return true
		}
		before = token.Key
	}
	return false
}

// probe notes the names that a script lacks.
type probe struct {
	index  *index
	script string
	missed []catalog.Address
}

func (p *probe) Find(address catalog.Address) catalog.Definition {
	found := p.index.find(address, p.script)
	if found.Kind == "" {
		p.missed = append(p.missed, address)
	}
	return found
}

func (b *builder) run(d *definer) {
	// The script's own check reports a fault, and the others go on without its definitions.
	defer func() { _ = recover() }()
	session := b.starts.session(d.file.Name, nil)
	d.left = session.Define(d.file)
	d.missed = session.Catalogs().Workspace.(*probe).missed
}

func (b *builder) wait(d *definer) {
	for _, address := range d.missed {
		b.waiting[address] = append(b.waiting[address], d)
	}
}

// publish adds a script's new definitions. Until the last time it holds back those that another run may mend.
func (b *builder) publish(d *definer, last bool) {
	// After a USE that failed, the definitions went to the wrong database.
	lost := slices.ContainsFunc(d.missed, func(a catalog.Address) bool { return a.Kind == ast.CatalogObject || a.Kind == ast.DatabaseObject })
	for _, definition := range d.left {
		unsettled := lost && definition.Entry == nil || definition.Relation != nil && definition.Relation.Header().Unchecked != nil
		if d.published[definition.Address] || unsettled && !last || !definition.Lasting && !d.shared {
			continue
		}
		d.published[definition.Address] = true
		b.index.add(definition, d.absolute)
		for _, waiter := range b.waiting[definition.Address] {
			if !waiter.queued && waiter != d {
				b.queue, waiter.queued = append(b.queue, waiter), true
			}
		}
		delete(b.waiting, definition.Address)
	}
}
