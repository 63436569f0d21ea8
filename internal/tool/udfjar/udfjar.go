// Package udfjar reads the signatures of Flink's user-defined functions from the class files of a jar or from Java source, as Flink
// derives them from methods and type hints. It runs no Java.
package udfjar

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/function"
	"github.com/fsqlc/fsqlc/catalog/yamlfile"
)

const (
	// maxClassSize is far above what a compiler writes.
	maxClassSize = 16 << 20
	// maxAncestors ends a cycle of classes.
	maxAncestors = 64

	functionsPackage = "org.apache.flink.table.functions."
)

// base is one of Flink's classes that a function extends.
type base struct {
	kind   function.Kind
	method string
	// skipped counts the parameters that are no arguments: an accumulator or a future.
	skipped int
	async   bool
}

var bases = map[string]base{
	"ScalarFunction":         {function.KindScalar, "eval", 0, false},
	"TableFunction":          {function.KindTable, "eval", 0, false},
	"AggregateFunction":      {function.KindAggregate, "accumulate", 1, false},
	"AsyncScalarFunction":    {function.KindScalar, "eval", 1, true},
	"AsyncTableFunction":     {function.KindTable, "eval", 1, true},
	"TableAggregateFunction": {}, "ProcessTableFunction": {},
}

// Skipped is a function whose signature could not be read.
type Skipped struct {
	Class  string
	Reason error
}

// Read returns the functions in some jars and source files, but for Flink's own: first by the names of their classes, and
// then under the names that the source registers.
func Read(paths ...string) (found []yamlfile.Class, skipped []Skipped, err error) {
	classes := map[string]*class{}
	var registered []yamlfile.Class
	for _, path := range paths {
		if !IsSource(path) {
			if err := readJar(path, classes); err != nil {
				return nil, nil, err
			}
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, nil, err
		}
		resolve := func(name string) string { return name }
		if strings.EqualFold(filepath.Ext(path), ".java") {
			java := readJava(string(text))
			for _, c := range java.classes {
				classes[c.name] = c
			}
			resolve = java.resolve
		}
		for _, m := range Registration().FindAllStringSubmatch(string(text), -1) {
			if !slices.ContainsFunc(registered, func(c yamlfile.Class) bool { return strings.EqualFold(c.Registered, m[1]) }) {
				registered = append(registered, yamlfile.Class{Name: resolve(m[2]), Registered: m[1]})
			}
		}
	}
	for i := range registered {
		registered[i].Name = fullName(registered[i].Name, classes)
	}
	for _, name := range slices.Sorted(maps.Keys(classes)) {
		f, isFunction := functionOf(classes[name], classes)
		if !isFunction || strings.HasPrefix(name, "org.apache.flink.table.runtime.") || strings.HasPrefix(name, functionsPackage) {
			continue
		}
		if signature, err := f.signature(); err != nil {
			skipped = append(skipped, Skipped{name, err})
		} else {
			found = append(found, yamlfile.Class{Name: name, Signature: signature})
		}
	}
	return append(found, registered...), skipped, nil
}

func readJar(path string, classes map[string]*class) error {
	archive, err := zip.OpenReader(path)
	if errors.Is(err, zip.ErrFormat) {
		return fmt.Errorf("%s is not a jar", path)
	} else if err != nil {
		return err
	}
	defer archive.Close()
	for _, entry := range archive.File {
		if !strings.HasSuffix(entry.Name, ".class") || strings.HasPrefix(entry.Name, "META-INF/") {
			continue
		}
		c, err := readEntry(entry)
		if err != nil {
			return fmt.Errorf("cannot read %s in %s: %w", entry.Name, path, err)
		}
		classes[c.name] = c
	}
	return nil
}

func readEntry(entry *zip.File) (*class, error) {
	if entry.UncompressedSize64 > maxClassSize {
		return nil, fmt.Errorf("it is larger than %d MiB", maxClassSize>>20)
	}
	file, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	return readClass(data)
}

// udf is a function's class with what it inherits.
type udf struct {
	base
	baseName string
	// result is the first type argument of the base class.
	result      javaType
	annotations []annotation
	methods     []method
}

type method struct {
	member
	takes   []javaType
	returns javaType
}

func functionOf(c *class, classes map[string]*class) (f udf, ok bool) {
	if c.flags&flagAbstract != 0 || c.flags&flagPublic == 0 {
		return f, false
	}
	var arguments []javaType
	for range maxAncestors {
		r, variables := signatureReader{c.signature}, map[string]javaType{}
		for i, name := range r.variables() {
			if i < len(arguments) {
				variables[name] = arguments[i]
			}
		}
		f.inherit(c, variables)
		arguments = r.javaType().bound(variables).args
		if name, isFlinks := strings.CutPrefix(c.super, functionsPackage); isFlinks {
			if len(arguments) > 0 {
				f.result = arguments[0]
			}
			f.base, ok = bases[name]
			f.baseName = name
			return f, ok
		}
		if c = classes[c.super]; c == nil {
			break
		}
	}
	return f, false
}

// inherit adds a class's hints, and those of its methods that no subclass overrides.
func (f *udf) inherit(c *class, variables map[string]javaType) {
	f.annotations = append(f.annotations, c.annotations...)
	for _, m := range c.methods {
		if m.flags&flagPublic == 0 || m.flags&(flagBridge|flagSynthetic|flagAbstract) != 0 || m.flags&flagStatic != 0 && m.name == "isDeterministic" {
			continue
		}
		takes, returns := methodTypes(m.signature)
		// Scala's @varargs adds a method with an array beside the one with a Seq.
		if len(takes) > 0 && strings.HasPrefix(takes[len(takes)-1].name, "scala.collection.") &&
			slices.ContainsFunc(c.methods, func(o member) bool { return o.name == m.name && o.flags&flagVarargs != 0 }) {
			continue
		}
		own := method{m, javaType{args: takes}.bound(variables).args, returns.bound(variables)}
		if !slices.ContainsFunc(f.methods, func(o method) bool { return o.name == m.name && fmt.Sprint(o.takes) == fmt.Sprint(own.takes) }) {
			f.methods = append(f.methods, own)
		}
	}
}

func (f udf) named(name string) []method {
	return slices.DeleteFunc(slices.Clone(f.methods), func(m method) bool { return m.name != name })
}
