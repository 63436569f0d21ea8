package flink

import "github.com/fsqlc/fsqlc/ast"

func (p *parser) use() locatable {
	switch {
	case p.accept("MODULES"):
		return &ast.UseModules{Names: list(p, p.name)}
	case p.at("CATALOG") && !endsStatement(p.peek(1)):
		p.next()
		return &ast.Use{Kind: ast.CatalogObject, Name: ast.Path{p.name()}}
	}
	return &ast.Use{Kind: ast.DatabaseObject, Name: p.path()}
}

func (p *parser) show() locatable {
	show := &ast.Show{What: ast.ShowWhat(p.peek(1).key)}
	switch {
	case p.at("SHOW", "CREATE", "OR"):
		return p.skipUnsupported("SHOW CREATE OR ALTER MATERIALIZED TABLE")
	case p.accept("SHOW", "CREATE", "MATERIALIZED", "TABLE"):
		return &ast.ShowCreate{Kind: ast.MaterializedObject, Name: p.path()}
	case p.at("SHOW", "JOBS"):
		return p.skipUnsupported("SHOW JOBS")
	case p.accept("SHOW", "CREATE"):
		return &ast.ShowCreate{Kind: ast.ObjectKind(p.expectAny("TABLE", "VIEW", "MODEL", "CATALOG")), Name: p.path()}
	case p.accept("SHOW", "CURRENT"):
		show.What = ast.ShowWhat("CURRENT " + p.expectAny("CATALOG", "DATABASE"))
	case p.accept("SHOW", "FULL", "MODULES"):
		show.What = ast.ShowFullModules
	case p.accept("SHOW", "MODULES"), p.accept("SHOW", "JARS"):
	case p.accept("SHOW", "PARTITIONS"):
		if show.From = p.path(); p.at("PARTITION") {
			show.Partition = p.partition()
		}
	case p.accept("SHOW", "CATALOGS"):
		if !endsStatement(p.peek(0)) {
			p.require(filteredCatalogs, p.here())
		}
		show.Filter = p.likeFilter("LIKE", "ILIKE")
	case p.accept("SHOW", "COLUMNS"):
		p.expectAny("FROM", "IN")
		show.From, show.Filter = p.path(), p.likeFilter("LIKE")
	case p.at("SHOW", "MATERIALIZED", "TABLES"):
		p.require(listMaterialized, p.here())
		p.expect("SHOW", "MATERIALIZED", "TABLES")
		show.What = ast.ShowMaterialized
		fallthrough
	case p.accept("SHOW", "TABLES"), p.accept("SHOW", "VIEWS"), p.accept("SHOW", "MODELS"):
		if show.What == ast.ShowViews && !endsStatement(p.peek(0)) {
			p.require(filteredShow, p.here())
		}
		if show.What == ast.ShowModels {
			p.require(models, p.spanOf(p.tokens[p.position-1]))
		}
		show.From, show.Filter = p.showFrom(), p.likeFilter("LIKE")
	case p.accept("SHOW", "USER", "FUNCTIONS"):
		show.What = ast.ShowUserFunctions
		fallthrough
	case p.accept("SHOW", "DATABASES"), p.accept("SHOW", "FUNCTIONS"), p.accept("SHOW", "PROCEDURES"):
		show.From, show.Filter = p.showFrom(), p.likeFilter("LIKE", "ILIKE")
	default:
		p.needAfter(1, false, "CATALOGS, DATABASES, TABLES, VIEWS, COLUMNS, FUNCTIONS or CREATE")
	}
	return show
}

func (p *parser) showFrom() ast.Path {
	if p.acceptAny("FROM", "IN") == "" {
		return nil
	}
	return p.path()
}

func (p *parser) likeFilter(operators ...string) *ast.LikeFilter {
	negated := p.accept("NOT")
	if !negated && !p.atAny(operators...) {
		return nil
	}
	return &ast.LikeFilter{Negated: negated, IgnoreCase: p.expectAny(operators...) == "ILIKE", Pattern: p.text()}
}

func (p *parser) describe() locatable {
	describe := &ast.Describe{Kind: ast.TableObject}
	if after := p.peek(1); !endsStatement(after) && after.key != "." {
		switch {
		case p.at("JOB"):
			return p.skipUnsupported("DESCRIBE JOB")
		case p.atAny("CATALOG", "FUNCTION", "MODEL"):
			if p.at("FUNCTION") {
				p.require(describeFunction, p.here())
			}
			describe.Kind = ast.ObjectKind(p.next().key)
		}
	}
	describe.Extended, describe.Name = p.accept("EXTENDED"), p.path()
	return describe
}
