package fsqlc_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/fsqlc/fsqlc"

// A package imports only from its own layer and those before it. A name also stands for the
// packages under it that no layer lists.
var layers = [][]string{
	{"ast/source", "catalog/types", "catalog/settings", "catalog/vec", "internal/value"},
	{"ast", "vfs"},
	{"catalog", "internal/specs", "internal/savepoint"},
	{"relplan", "execnode", "internal/plan"},
	{"validate", "rules", "jsonplan", "internal/plan/explain", "internal/plan/plandiff"},
	{"compile", "runner"},
	{".", "golden", "internal/tool"},
	{"cmd", "examples", "bench", "scripts", "golden/internal/cmd"},
}

// The packages under each key never import those under its values.
var forbidden = map[string][]string{
	"runner":   {"validate", "rules", "compile"},
	"compile":  {"runner", "ast/mysql"},
	"relplan":  {"execnode"},
	"jsonplan": {"validate", "rules"},
	"validate": {"rules", "execnode", "ast/mysql"},
	"rules":    {"validate"},
}

// maxImportable is the most packages that another module may import.
const maxImportable = 32

// Only the named package may import each of these libraries, which are slow to start or large.
var confined = map[string]string{
	"github.com/goccy/go-graphviz": "cmd/fsqlc-render",
	"github.com/minio/minio-go":    "runner/internal/s3",
	"github.com/pingcap":           "ast/mysql",
}

func under(path, prefix string) bool { return path == prefix || strings.HasPrefix(path, prefix+"/") }

func layerOf(pkg string) int {
	layer, longest := -1, 0
	for i, names := range layers {
		for _, name := range names {
			if under(pkg, name) && len(name) > longest {
				layer, longest = i, len(name)
			}
		}
	}
	return layer
}

func TestImportLayers(t *testing.T) {
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || path[0] == '.' {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if why := importFault(filepath.ToSlash(filepath.Dir(path)), imported); why != "" {
				t.Errorf("%s imports %s: %s", path, imported, why)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestFewPackagesAreImportable(t *testing.T) {
	listed, err := exec.Command("go", "list", "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}/{{end}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	public := slices.DeleteFunc(strings.Fields(string(listed)), func(pkg string) bool { return strings.Contains(pkg, "/internal/") })
	if len(public) > maxImportable {
		t.Errorf("%d packages are importable, and at most %d may be: %v", len(public), maxImportable, public)
	}
}

func importFault(pkg, imported string) string {
	for library, owner := range confined {
		if under(imported, library) && !under(pkg, owner) {
			return "only " + owner + " may"
		}
	}
	if !under(imported, module) {
		return ""
	}
	imported = filepath.ToSlash(filepath.Clean("./" + strings.TrimPrefix(imported, module)))
	if layerOf(pkg) < 0 {
		return "the package is in no layer"
	}
	if layerOf(imported) > layerOf(pkg) {
		return "that is in a later layer"
	}
	for from, targets := range forbidden {
		if under(pkg, from) && slices.ContainsFunc(targets, func(target string) bool { return under(imported, target) }) {
			return from + " must stay apart from it"
		}
	}
	return ""
}
