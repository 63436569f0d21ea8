package udfjar

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// listed has a line for each overload, each registered name and each function that was left out.
func listed(t *testing.T, path string) string {
	t.Helper()
	found, skipped, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, c := range found {
		name := strings.TrimPrefix(c.Name, "example.Functions$")
		if c.Registered != "" {
			fmt.Fprintf(&text, "%s is %s\n", c.Registered, name)
			continue
		}
		for _, o := range append(c.Overloads, c.Overload) {
			fmt.Fprintf(&text, "%s%v%s %v%s\n", name, o.Parameters, map[bool]string{true: "..."}[o.Variadic], o.Result, map[bool]string{true: " volatile"}[c.Volatile])
		}
	}
	for _, s := range skipped {
		fmt.Fprintf(&text, "%s: %v\n", strings.TrimPrefix(s.Class, "example.Functions$"), s.Reason)
	}
	return text.String()
}

const (
	javaFunctions = `Clock[DATE] TIMESTAMP(9) volatile
Clock[] TIMESTAMP_LTZ(9) volatile
Collections[BYTES ARRAY<INT NOT NULL> ARRAY<STRING>] MAP<STRING, ARRAY<INT>>
Hinted[BIGINT]... BIGINT
Hinted[INT INT] INT
Joined[STRING UNKNOWN]... STRING
Mask[BIGINT NOT NULL INT] BIGINT NOT NULL
Mask[STRING] STRING
Money[DECIMAL(10, 4)] DECIMAL(12, 2)
Pairs[STRING] ROW<` + "`f0` STRING, `f1` BIGINT" + `>
Weighted[DOUBLE] DOUBLE
Words[STRING] ROW<` + "`word` STRING, `size` INT" + `>
`
	scalaFunctions = `example.Scaled[INT NOT NULL DOUBLE] DOUBLE NOT NULL
example.Scaled[STRING]... STRING
example.ScaledRows[INT NOT NULL] ROW<` + "`n` INT" + `>
`
	leftOut = `Inferred: its own getTypeInference computes its types
Unhinted: its type org.apache.flink.types.Row has no @DataTypeHint
`
)

func TestSignaturesInAJar(t *testing.T) {
	if diff := cmp.Diff(javaFunctions+scalaFunctions+leftOut, listed(t, "testdata/functions.jar")); diff != "" {
		t.Error(diff)
	}
}

func TestJavaSourceGivesTheSignaturesOfItsJar(t *testing.T) {
	if diff := cmp.Diff(javaFunctions+"hide is Mask\ninfer is Inferred\n"+leftOut, listed(t, "testdata/Functions.java")); diff != "" {
		t.Error(diff)
	}
}

func TestACutFileIsRefusedOrReadInPart(t *testing.T) {
	text, err := os.ReadFile("testdata/Functions.java")
	if err != nil {
		t.Fatal(err)
	}
	for size := 0; size < len(text); size += 37 {
		if classes := readJava(string(text[:size])).classes; len(classes) > 14 {
			t.Errorf("%d bytes have %d classes", size, len(classes))
		}
	}
	if _, err := readClass([]byte("\xca\xfe\xba\xbe\x00\x00\x00\x34\xff\xff\x01")); err == nil {
		t.Error("a cut class file was read")
	}
	path := filepath.Join(t.TempDir(), "a.jar")
	if err := os.WriteFile(path, text, 0o644); err != nil {
		t.Fatal(err)
	}
	if _, _, err := Read(path); err == nil || !strings.Contains(err.Error(), "is not a jar") {
		t.Errorf("got %v", err)
	}
}

func TestAHintMayNameAFieldByAReservedWord(t *testing.T) {
	hint := annotation{values: map[string]any{"value": "ROW<order INT, sizes MAP<STRING, INT NOT NULL>, `a b` DECIMAL(10, 2)>"}}
	got, err := hinted([]annotation{hint}, nil)
	if want := "ROW<`order` INT, `sizes` MAP<STRING, INT NOT NULL>, `a b` DECIMAL(10, 2)>"; err != nil || got.String() != want {
		t.Errorf("got %v and %v, want %s", got, err, want)
	}
}

func TestAsynchronousFunctionsTakeTheirResultFromTheFuture(t *testing.T) {
	path := filepath.Join(t.TempDir(), "Later.java")
	const text = `import java.util.Collection; import java.util.concurrent.CompletableFuture; import org.apache.flink.table.functions.*;
public class Later extends AsyncScalarFunction {
  public void eval(CompletableFuture<String> result, Integer id) {}
  public static class Rows extends AsyncTableFunction<Long> { public void eval(CompletableFuture<Collection<Long>> result, String key) {} }
}`
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	found, _, _ := Read(path)
	if got := listed(t, path); got != "Later[INT] STRING\nLater$Rows[STRING] BIGINT\n" || !found[0].Async || !found[1].Async {
		t.Errorf("got:\n%s", got)
	}
}
