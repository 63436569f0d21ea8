package validate

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/validate/internal/query"
)

// createMaterialized defines a materialized table, and returns the job that refreshes it.
func (s *Session) createMaterialized(statement *ast.CreateTable, table *catalog.Table) (Operation, error) {
	existing := s.Catalogs.FindRelation(table.ID, false)
	if existing != nil && (!statement.Materialized.OrAlter || catalog.KindOf(existing) != ast.MaterializedObject) {
		return taken(false, kindName(existing), statement.Name)
	}
	m, err := s.refreshOf(statement.Materialized)
	if err != nil {
		return nil, err
	}
	table.Materialized, m.View = m, &catalog.View{Object: table.Object}
	if err := s.defineView(m.View, statement.As, nil); err != nil {
		return nil, err
	}
	if err := addQueryColumns(table, statement, m.View.Columns); err != nil {
		return nil, err
	}
	if err := s.completeTable(table, statement.PartitionedBy); err != nil {
		return nil, err
	}
	if err := takeDateFormatters(table); err != nil {
		return nil, err
	}
	if existing != nil {
		return s.redefineMaterialized(statement, existing.(*catalog.Table), table)
	}
	job, err := s.refreshJob(statement, table, m.Full, nil)
	if start := statement.Materialized.Start; err == nil && start != "" && !strings.HasSuffix(start, "BEGINNING") {
		job.Managed = source.Unsupportedf(statement.At, "START_MODE = %s", start).WithHelp("say where to start in the options of the source")
	}
	return job, err
}

// redefineMaterialized is CREATE OR ALTER of a table that is there.
func (s *Session) redefineMaterialized(statement *ast.CreateTable, old, table *catalog.Table) (Operation, error) {
	if statement.Materialized.Mode != "" && table.Materialized.Full != old.Materialized.Full {
		return nil, source.Errorf(statement.Name.Span(), codeBadTable, "the REFRESH_MODE of a materialized table cannot change")
	}
	table.Materialized.Full, table.Materialized.Freshness = old.Materialized.Full, old.Materialized.Freshness
	if err := checkColumnsKept(storedColumns(old), storedColumns(table), statement.As.Span()); err != nil {
		return nil, err
	}
	return s.restartedJob(statement, table)
}

func storedColumns(table *catalog.Table) (stored types.Schema) {
	for _, column := range table.Columns {
		if column.Computed == nil && !column.Virtual {
			stored = append(stored, types.Field{Name: column.Name.Name, Type: column.Type})
		}
	}
	return stored
}

// checkColumnsKept allows new columns only after the old ones.
func checkColumnsKept(before, after types.Schema, at source.Span) error {
	for i, old := range before {
		if i >= len(after) || after[i].Name != old.Name || !after[i].Type.Materialized().SameValues(old.Type.Materialized()) {
			return source.Errorf(at, codeBadTable, "column %d of the new query must still be `%s` %s", i+1, old.Name, old.Type).
				WithHelp("a new query can only add columns at the end")
		}
	}
	return nil
}

// freshnessUnits has each unit's length, and the number that a schedule in that unit must divide.
var freshnessUnits = map[string]struct {
	length time.Duration
	cycle  int
}{"SECOND": {time.Second, 60}, "MINUTE": {time.Minute, 60}, "HOUR": {time.Hour, 24}, "DAY": {24 * time.Hour, 1}}

func (s *Session) refreshOf(refresh *ast.Refresh) (*catalog.Materialization, error) {
	m := &catalog.Materialization{Freshness: settings.ContinuousFreshness.Get(s.settings)}
	if refresh.Mode == "FULL" {
		m.Freshness = settings.FullFreshness.Get(s.settings)
	}
	var count int
	interval := refresh.Freshness
	if interval != nil {
		if literal, ok := interval.Value.(*ast.Literal); ok && !interval.Negative && interval.Qualifier.To == "" {
			parsed, err := strconv.ParseInt(literal.Value, 10, 32)
			if unit, ok := freshnessUnits[interval.Qualifier.From]; ok && err == nil && parsed < int64(math.MaxInt64/unit.length) {
				count, m.Freshness = int(parsed), time.Duration(parsed)*unit.length
			}
		}
		if count <= 0 {
			return nil, source.Errorf(interval.At, codeBadTable, "the freshness is a positive, whole number of seconds, minutes, hours or days")
		}
	}
	m.Full = refresh.Mode == "FULL" || refresh.Mode == "" && m.Freshness >= settings.FreshnessThreshold.Get(s.settings)
	if m.Full && interval != nil {
		if cycle := freshnessUnits[interval.Qualifier.From].cycle; count > 1 && (count == cycle || cycle%count != 0) {
			return nil, source.Errorf(interval.At, codeBadTable, "a full refresh cannot be scheduled at this interval").
				WithHelp("take one that divides the next larger unit, at most 1 DAY, or write REFRESH_MODE = CONTINUOUS")
		}
	}
	return m, nil
}

// materializedDefinition returns the statement that creates a table, with its freshness in the largest unit that fits.
func (s *Session) materializedDefinition(table *catalog.Table) *ast.CreateTable {
	m, create := table.Materialized, s.definitionOf(table)
	create.Columns, create.As, create.Options = nil, m.View.Query, s.shownOptions(slices.Concat(table.Options, m.Formatters))
	unit := "SECOND"
	for name, other := range freshnessUnits {
		if m.Freshness%other.length == 0 && other.length > freshnessUnits[unit].length {
			unit = name
		}
	}
	count := &ast.Literal{Kind: ast.StringLiteral, Value: strconv.Itoa(int(m.Freshness / freshnessUnits[unit].length))}
	qualifier := ast.IntervalQualifier{From: unit, Precision: ast.NoPrecision, Fraction: ast.NoPrecision}
	create.Materialized = &ast.Refresh{Mode: "CONTINUOUS", Freshness: &ast.Interval{Value: count, Qualifier: qualifier}}
	if m.Full {
		create.Materialized.Mode = "FULL"
	}
	return create
}

// takeDateFormatters checks the options by which a scheduled refresh finds the partition of its day, and
// removes them, since they are not the connector's.
func takeDateFormatters(table *catalog.Table) error {
	var others ast.Options
	for _, option := range table.Options {
		if rest, isField := strings.CutPrefix(option.Key.Value, "partition.fields."); !isField {
			others = append(others, option)
		} else if err := checkTextPartition(table, strings.TrimSuffix(rest, ".date-formatter"), option.Key.At); err != nil {
			return err
		} else {
			table.Materialized.Formatters = append(table.Materialized.Formatters, option)
		}
	}
	table.Options = others
	return nil
}

func checkTextPartition(table *catalog.Table, name string, at source.Span) error {
	if !slices.Contains(table.PartitionKeys, name) || !table.Columns[table.ColumnIndex(name)].Type.IsText() {
		return source.Errorf(at, codeBadTable, "`%s` is not a partition column that holds text", name)
	}
	return nil
}

// refreshJob returns the job that overwrites a materialized table or some of its partitions, or else the
// one that keeps it fresh. Executing it stores the table.
func (s *Session) refreshJob(statement ast.Statement, table *catalog.Table, overwrite bool, partition []ast.PartitionValue) (*Job, error) {
	m, loc := table.Materialized, ast.Loc{At: statement.Span()}
	defer func(inForce settings.Settings) { s.settings = inForce }(s.settings)
	if overwrite {
		s.settings = s.settings.Merged(settings.Settings{settings.RuntimeMode.Name: "BATCH"})
	} else {
		byFreshness := settings.Settings{settings.CheckpointInterval.Name: settings.FormatDuration(m.Freshness)}
		s.settings = byFreshness.Merged(s.settings).Merged(settings.Settings{settings.RuntimeMode.Name: "STREAMING"})
	}
	rows := m.View.Query
	for _, p := range partition {
		rows = &ast.Select{
			Loc: loc, Items: []ast.SelectItem{{Loc: loc, Expr: &ast.Star{Loc: loc}}}, From: &ast.DerivedTable{Loc: loc, Query: rows},
			Where: &ast.Operator{Loc: loc, Op: ast.OpEqual, Operands: []ast.Expr{&ast.Reference{Loc: loc, Path: ast.Path{p.Column}}, p.Value}},
		}
	}
	env := s.env()
	env.Scope = m.View.Scope
	sink, diagnostics := query.BuildInsertInto(env, table, &ast.Insert{
		Loc: loc, Table: table.ID.Path(), Columns: targetColumns(table, m.View.Columns), Query: rows, Overwrite: overwrite,
	})
	if err := s.errorsIn(diagnostics); err != nil {
		return nil, err
	}
	job := s.newJob(statement, sink)
	job.createTable = func() error { return s.Catalogs.PutRelation(table) }
	if m.Full {
		job.Managed = source.Unsupportedf(loc.At, "refreshing a materialized table on a schedule").
			WithHelp("write REFRESH_MODE = CONTINUOUS, or have your own scheduler run an INSERT OVERWRITE")
	}
	return job, nil
}

func (s *Session) alterMaterialized(statement *ast.Alter, existing *catalog.Table) (Operation, error) {
	table := new(*existing)
	m := new(*table.Materialized)
	table.Materialized = m
	control, controls := statement.Change.(*ast.ControlRefresh)
	set, setsQuery := statement.Change.(*ast.SetQuery)
	switch {
	case setsQuery:
		if err := s.changeQuery(table, set.Query); err != nil {
			return nil, err
		}
	case !controls:
		return s.alterMaterializedSchema(statement, existing)
	case control.Verb == "REFRESH":
		return s.refreshOnce(statement, table, control.Partition)
	case m.Suspended == (control.Verb == "SUSPEND"):
		return nil, source.Errorf(control.At, "wrong-kind", "there is nothing to %s for `%s`", control.Verb, statement.Name)
	case control.Verb == "SUSPEND":
		m.Suspended = true
		return change(func() error { return s.Catalogs.PutRelation(table) })
	default:
		m.Suspended = false
	}
	return s.restartedJob(statement, table)
}

// alterMaterializedSchema changes a materialized table as any other, if its query can still fill it.
func (s *Session) alterMaterializedSchema(statement *ast.Alter, existing *catalog.Table) (Operation, error) {
	stored := storedColumns(existing)
	switch c := statement.Change.(type) {
	case *ast.DropElements:
		if i := slices.IndexFunc(c.Columns, func(name ast.Ident) bool { return stored.Index(name.Name) >= 0 }); i >= 0 {
			return nil, source.Errorf(c.Columns[i].At, codeBadTable, "a materialized table cannot drop `%s`, which it stores", c.Columns[i].Name)
		}
	case *ast.PutElements:
		for _, column := range c.Columns {
			switch i, isStored := stored.Index(column.Name.Name), column.Computed == nil && !column.Virtual; {
			case i < 0 && isStored && existing.Materialized.View.Columns.Index(column.Name.Name) < 0:
				return nil, source.Errorf(column.At, codeBadTable, "the table's query does not give `%s`", column.Name.Name).
					WithHelp("add a stored column with ALTER MATERIALIZED TABLE ... AS")
			case i >= 0 && c.Modify && (!isStored || !types.CanAssign(stored[i].Type, column.Type)):
				return nil, source.Errorf(column.At, codeBadTable, "`%s` is stored as %s, and can only become a wider type", column.Name.Name, stored[i].Type)
			}
		}
	}
	return s.alterTable(statement, existing)
}

// restartedJob returns the refresh job of a table that has had one.
func (s *Session) restartedJob(statement ast.Statement, table *catalog.Table) (Operation, error) {
	job, err := s.refreshJob(statement, table, table.Materialized.Full, nil)
	if err == nil && job.Managed == nil {
		job.Managed = source.Unsupportedf(statement.Span(), "restarting the job that refreshes a materialized table").
			WithHelp("change the query in CREATE MATERIALIZED TABLE, and restore the job from a savepoint")
	}
	return job, err
}

func (s *Session) refreshOnce(statement *ast.Alter, table *catalog.Table, partition []ast.PartitionValue) (Operation, error) {
	for _, p := range partition {
		if err := checkTextPartition(table, p.Column.Name, p.Column.At); err != nil {
			return nil, err
		}
	}
	job, err := s.refreshJob(statement, table, true, partition)
	if err == nil {
		job.Managed = nil
	}
	return job, err
}

// changeQuery gives a materialized table a query that keeps its columns, and may add more after them.
func (s *Session) changeQuery(table *catalog.Table, body ast.Query) error {
	view := &catalog.View{Object: table.Object}
	if err := s.defineView(view, body, nil); err != nil {
		return err
	}
	old := table.Materialized.View.Columns
	if err := checkColumnsKept(old, view.Columns, body.Span()); err != nil {
		return err
	}
	for i, kept := range view.Columns[:len(old)] {
		// Before Flink 2.3 a table's columns are those of its query, and so are compared whole.
		if at := table.ColumnIndex(kept.Name); settings.Before23.Has(s.Flink) && table.Columns[at].Type.NotNull != kept.Type.NotNull {
			return source.Errorf(body.Span(), codeBadTable, "column %d of the new query must still be `%s` %s", i+1, kept.Name, table.Columns[at].Type).
				WithHelp("NOT NULL counts, and a column that was added is nullable")
		}
	}
	table.Materialized.View, table.Columns = view, slices.Clone(table.Columns)
	for _, added := range view.Columns[len(old):] {
		table.Columns = append(table.Columns, ast.ColumnDef{Name: ast.Ident{Name: added.Name}, Type: added.Type.Materialized().AsNullable()})
	}
	return nil
}
