package udfjar

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// javaToken matches a comment, a string, a character, a qualified name, or any other sign.
var javaToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|""".*?"""|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\pL\d_$]+(?:\.[\pL_$][\pL\d_$]*)*|\.\.\.|\S`)
})

var (
	modifierFlags = map[string]int{
		"public": flagPublic, "static": flagStatic, "abstract": flagAbstract,
		"private": 0, "protected": 0, "final": 0, "synchronized": 0, "transient": 0, "volatile": 0, "strictfp": 0,
	}
	primitives = map[string]string{
		"boolean": "Z", "byte": "B", "short": "S", "int": "I", "long": "J", "float": "F", "double": "D", "char": "C", "void": "V",
	}
)

// javaReader reads the declarations in a Java file into the form that a class file has. It skips all code.
type javaReader struct {
	tokens    []string
	prefix    string
	imports   []string
	variables []string
	// own has the full name of each class of the file that was seen so far, and depth guards the recursion.
	own     map[string]string
	depth   int
	classes []*class
}

func readJava(text string) *javaReader {
	r := &javaReader{own: map[string]string{}, imports: []string{"java.lang."}}
	tokens := slices.DeleteFunc(javaToken().FindAllString(text, -1), func(token string) bool {
		return strings.HasPrefix(token, "//") || strings.HasPrefix(token, "/*")
	})
	// The first pass finds the classes that are used before they are declared.
	for range 2 {
		r.tokens, r.classes = tokens, nil
		for r.peek() == "package" || r.peek() == "import" {
			isPackage := r.next() == "package"
			if name := strings.TrimSuffix(strings.Join(r.until(";"), ""), "*"); isPackage {
				r.prefix = name + "."
			} else {
				r.imports = append(r.imports, name)
			}
			r.next()
		}
		r.members(&class{}, r.prefix)
	}
	return r
}

func (r *javaReader) peek() string {
	if len(r.tokens) == 0 {
		return ""
	}
	return r.tokens[0]
}

func (r *javaReader) next() string {
	token := r.peek()
	r.tokens = r.tokens[min(1, len(r.tokens)):]
	return token
}

func (r *javaReader) accept(token string) bool { return r.peek() == token && r.next() != "" }

// until takes the tokens before the first of some that lies outside brackets.
func (r *javaReader) until(stops ...string) []string {
	start := r.tokens
	for depth := 0; r.peek() != "" && (depth > 0 || !slices.Contains(stops, r.peek())); {
		switch r.next() {
		case "(", "{":
			depth++
		case ")", "}":
			depth--
		}
	}
	return start[:len(start)-len(r.tokens)]
}

// enter ends the reading of a file that nests deeper than any real one.
func (r *javaReader) enter() (leave func()) {
	if r.depth++; r.depth > maxAnnotationDepth {
		r.tokens = nil
	}
	return func() { r.depth-- }
}

func (r *javaReader) members(owner *class, prefix string) {
	defer r.enter()()
	for r.peek() != "" && !r.accept("}") {
		m := r.modifiers()
		if r.accept("class") {
			r.class(m, prefix)
			continue
		}
		r.typeVariables()
		result := "V"
		if r.peek() != "{" && r.peek() != ";" {
			result = r.javaType()
		}
		if m.name = r.peek(); len(r.tokens) > 1 && r.tokens[1] == "(" {
			r.tokens = r.tokens[2:]
			r.parameters(&m, result)
		}
		if r.until("{", ";", "="); r.accept("{") {
			if slices.Equal(r.until("}"), []string{"return", "true", ";"}) {
				m.code = []byte(returnsTrue)
			}
		} else {
			r.until(";")
		}
		if r.next(); m.signature != "" {
			owner.methods = append(owner.methods, m)
		}
	}
}

func (r *javaReader) class(m member, prefix string) {
	c, simple := &class{member: m}, r.next()
	c.name, r.own[simple] = prefix+simple, prefix+simple
	if c.signature = r.typeVariables(); r.accept("extends") {
		super := r.javaType()
		c.signature, c.super = c.signature+super, (&signatureReader{super}).javaType().name
	}
	r.until("{")
	r.next()
	r.classes = append(r.classes, c)
	r.members(c, c.name+"$")
}

func (r *javaReader) parameters(m *member, result string) {
	m.signature = "("
	for r.peek() != "" && !r.accept(")") {
		m.parameters = append(m.parameters, r.modifiers().annotations)
		t := r.javaType()
		if r.accept("...") {
			t, m.flags = "["+t, m.flags|flagVarargs
		}
		r.next()
		m.signature += r.dimensions() + t
		r.accept(",")
	}
	m.signature += ")" + result
}

func (r *javaReader) modifiers() (m member) {
	for {
		if flag, ok := modifierFlags[r.peek()]; ok {
			m.flags |= flag
			r.next()
		} else if r.accept("@") {
			m.annotations = append(m.annotations, r.annotation())
		} else {
			return m
		}
	}
}

func (r *javaReader) annotation() annotation {
	a := annotation{kind: "L" + strings.ReplaceAll(r.resolve(r.next()), ".", "/") + ";", values: map[string]any{}}
	for open := r.accept("("); open && r.peek() != "" && !r.accept(")"); r.accept(",") {
		name := "value"
		if len(r.tokens) > 1 && r.tokens[1] == "=" {
			name, r.tokens = r.tokens[0], r.tokens[2:]
		}
		a.values[name] = r.elementValue()
	}
	return a
}

// elementValue returns nil for a text that is made of constants.
func (r *javaReader) elementValue() any {
	defer r.enter()()
	if r.accept("@") {
		return r.annotation()
	}
	if r.accept("{") {
		values := []any{}
		for ; r.peek() != "" && !r.accept("}"); r.accept(",") {
			values = append(values, r.elementValue())
		}
		return values
	}
	var text string
	for _, token := range append([]string{r.next()}, r.until(",", ")", "}")...) {
		part, err := strconv.Unquote(token)
		switch {
		case token == "true":
			return 1
		case token == "ANY" || strings.HasSuffix(token, ".ANY"):
			return "ANY"
		case err != nil && token != "+":
			return nil
		}
		text += part
	}
	return text
}

func (r *javaReader) typeVariables() (signature string) {
	if !r.accept("<") {
		return ""
	}
	for ; r.peek() != "" && !r.accept(">"); r.accept(",") {
		name := r.next()
		for r.accept("extends") || r.accept("&") {
			r.javaType()
		}
		r.variables, signature = append(r.variables, name), signature+name+":Ljava/lang/Object;"
	}
	return "<" + signature + ">"
}

func (r *javaReader) javaType() (signature string) {
	defer r.enter()()
	name := r.next()
	switch {
	case name == "?" && (r.accept("extends") || r.accept("super")):
		return r.javaType()
	case primitives[name] != "":
		signature = primitives[name]
	case slices.Contains(r.variables, name):
		signature = "T" + name + ";"
	default:
		if signature = "L" + r.resolve(name); r.accept("<") {
			for signature += "<"; r.peek() != "" && !r.accept(">"); r.accept(",") {
				signature += r.javaType()
			}
			signature += ">"
		}
		signature += ";"
	}
	return r.dimensions() + signature
}

func (r *javaReader) dimensions() (marks string) {
	for r.accept("[") && r.accept("]") {
		marks += "["
	}
	return marks
}

// resolve returns a class's full name. Through an import with a star it finds only the classes that matter here.
func (r *javaReader) resolve(name string) string {
	if r.own[name] != "" {
		return r.own[name]
	}
	for _, imported := range r.imports {
		if strings.HasSuffix(imported, "."+name) {
			return imported
		}
	}
	for _, imported := range r.imports {
		full := imported + name
		_, isBase := bases[strings.TrimPrefix(full, functionsPackage)]
		if sqlTypes[full] != "" || isBase || full == "java.util.List" || full == "java.util.Map" ||
			imported == "org.apache.flink.table.annotation." && strings.Contains(name, "Hint") {
			return full
		}
	}
	if strings.Contains(name, ".") {
		return name
	}
	return r.prefix + name
}
