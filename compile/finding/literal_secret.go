package finding

import (
	"regexp"
	"strings"
	"sync"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/catalog"
)

var literalSecret = Kind{
	Code:    "literal-secret",
	Summary: "A password, a token or a URL with credentials is written in a file",
	Doc: "Whoever can read the repository, or its history, has the secret. The finding covers the options of tables, catalogs and hints, " +
		"settings, and the variables of `fsqlc.yaml`.\n\n" +
		"Change the secret, and write a placeholder such as `${DB_PASSWORD}` in its place. `fsqlc check` needs no value for it.",
	Example: "CREATE TABLE archive (id BIGINT) WITH ('connector' = 'jdbc', 'url' = 'jdbc:postgresql://db/shop',\n" +
		"  'table-name' = 'archive', 'username' = 'flink', 'password' = 'example');",
	Fixed: "CREATE TABLE archive (id BIGINT) WITH ('connector' = 'jdbc', 'url' = 'jdbc:postgresql://db/shop',\n" +
		"  'table-name' = 'archive', 'username' = 'flink', 'password' = '${DB_PASSWORD}');",
	Text: func(p *TextPass) {
		for _, option := range p.Variables {
			if isLiteralSecret(option) {
				p.Report(option.Value.At, "the variable %s holds a secret", option.Key.Value).
					WithHelp("leave it out here, and give it to `fsqlc run` in the environment")
			}
		}
		for _, node := range p.Nodes {
			for _, option := range optionsOf(node) {
				if isLiteralSecret(option) {
					p.Report(option.Value.At, "'%s' holds a secret in plain text", option.Key.Value).
						WithHelp("write a placeholder such as ${PASSWORD}, which is filled from the environment when the job starts")
				}
			}
		}
	},
}

func optionsOf(node ast.Node) ast.Options {
	switch n := node.(type) {
	case *ast.CreateTable:
		return n.Options
	case *ast.CreateNamespace:
		return n.Options
	case *ast.Alter:
		if set, ok := n.Change.(*ast.SetOptions); ok {
			return set.Options
		}
	case *ast.Set:
		if n.Option != nil {
			return ast.Options{*n.Option}
		}
	case *ast.Select:
		return nil // Its hints name tables.
	}
	var options ast.Options
	for _, hint := range hintsOf(node) {
		options = append(options, hint.Options...)
	}
	return options
}

// isLiteralSecret goes by what is written, since the value has its variables filled in.
// providedValue matches a reference to one of Kafka's configuration providers, such as ${env:API_SECRET}.
var providedValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{\w+:[^-}][^}]*\}`) })

func isLiteralSecret(option ast.Option) bool {
	written, keys := option.Value.At.Text(), catalog.SecretKeys{}
	if file := option.Value.At.File; file != nil {
		keys = file.SecretKeys()
	}
	if !catalog.HasPlaceholder(written) {
		return keys.Secrets(option.Key.Value, option.Value.Value) != nil
	}
	written = providedValue().ReplaceAllLiteralString(strings.Trim(written, `'"`), "${PROVIDED}")
	hasDefault := false
	bare := ast.FillText(written, func(v ast.Variable) (string, bool) {
		if v.Default != "" {
			hasDefault = true
			return v.Default, true
		}
		return "${" + v.Name + "}", true
	})
	if hasDefault && !catalog.HasPlaceholder(bare) {
		return keys.Secrets(option.Key.Value, bare) != nil
	}
	// Beside a placeholder, only the password of a URL or a JAAS line counts: "Bearer ${TOKEN}" is safe.
	return catalog.IsSecret("", strings.ReplaceAll(bare, "''", "'"))
}
