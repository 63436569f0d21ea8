package flink

import (
	"strings"

	"github.com/fsqlc/fsqlc/ast"
)

// createMaterialized parses what follows MATERIALIZED TABLE.
func (p *parser) createMaterialized(refresh *ast.Refresh) locatable {
	table := &ast.CreateTable{Name: p.definedName(objectHead{kind: ast.TableObject}), Materialized: refresh}
	mark := p.mark()
	if p.tableSchema(table); table.Columns != nil || table.ColumnOrder != nil || table.Watermarks != nil {
		p.require(materializedColumns, p.since(mark).At)
	}
	if p.tableProperties(table); table.Distribution != nil {
		p.require(materializedBuckets, table.Distribution.At)
	}
	if p.at("START_MODE") {
		p.startMode(refresh)
	}
	if p.phrase("FRESHNESS", "=") {
		refresh.Freshness = p.interval()
	} else {
		p.require(defaultFreshness, p.here())
	}
	if p.phrase("REFRESH_MODE", "=") {
		refresh.Mode = p.expectAny("CONTINUOUS", "FULL")
	}
	p.expect("AS")
	table.As = p.query()
	return table
}

func (p *parser) startMode(refresh *ast.Refresh) {
	p.require(startMode, p.here())
	p.expect("START_MODE", "=")
	refresh.Start = p.expectAny("FROM_BEGINNING", "FROM_NOW", "FROM_TIMESTAMP", "RESUME_OR_FROM_BEGINNING", "RESUME_OR_FROM_NOW", "RESUME_OR_FROM_TIMESTAMP")
	switch {
	case strings.HasSuffix(refresh.Start, "NOW") && p.accept("("):
		refresh.StartAt = p.interval()
	case strings.HasSuffix(refresh.Start, "TIMESTAMP"):
		if p.expect("("); !p.at("TIMESTAMP") {
			p.expected("a literal of `TIMESTAMP`")
		}
		refresh.StartAt = p.expr()
	default:
		return
	}
	p.expect(")")
}

// requireMaterializedChange refuses what ALTER MATERIALIZED TABLE takes only in later versions.
func (p *parser) requireMaterializedChange(change ast.Change) {
	feature := materializedColumns
	switch c := change.(type) {
	case *ast.ControlRefresh:
		return
	case *ast.AlterPartitions:
		p.notFlink(c.At, "ADD or DROP PARTITION for a materialized table", "REFRESH PARTITION")
	case *ast.SetQuery:
		feature = materializedQuery
	case *ast.PutElements:
		if c.Distribution != nil {
			feature = materializedBuckets
		}
	case *ast.DropElements:
		if c.Distribution {
			feature = materializedBuckets
		}
	}
	p.require(feature, change.Span())
}
