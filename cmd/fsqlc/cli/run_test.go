package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fsqlc/fsqlc"
)

func put(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func published(folder string) string {
	var rows []string
	paths, _ := filepath.Glob(filepath.Join(folder, "part-*"))
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		rows = append(rows, strings.Fields(string(content))...)
	}
	slices.Sort(rows)
	return strings.Join(rows, " ")
}

func numbersIn(name, path, options string) string {
	return fmt.Sprintf("CREATE TABLE %s (n INT) WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv' %s);\n", name, path, options)
}

const monitored = ", 'source.monitor-interval' = '10 ms'"

// killedOnce runs an endless script until each folder has the rows that are wanted of it.
func killedOnce(t *testing.T, script string, want map[string]string) {
	t.Helper()
	ctx, kill := context.WithTimeout(t.Context(), time.Minute)
	defer kill()
	var stderr strings.Builder
	ended := make(chan int, 1)
	go func() {
		ended <- Run(ctx, fsqlc.Config{}, []string{"run", script, "-D", "execution.checkpointing.interval=10ms"}, strings.NewReader(""), io.Discard, &stderr)
	}()
	for folder, rows := range want {
		for published(folder) != rows {
			select {
			case <-ended:
				t.Fatalf("%s has %q, want %q\n%s", folder, published(folder), rows, &stderr)
			case <-time.After(5 * time.Millisecond):
			}
		}
	}
	kill()
	<-ended
}

// inFolderOfItsOwn also keeps the index of jobs out of the user's cache.
func inFolderOfItsOwn(t *testing.T) string {
	folder := t.TempDir()
	t.Chdir(folder)
	t.Setenv("HOME", folder)
	t.Setenv("XDG_CACHE_HOME", folder)
	return folder
}

func TestAllTheEndlessJobsOfAScriptRun(t *testing.T) {
	inFolderOfItsOwn(t)
	put(t, "in/1", "1\n")
	put(t, "job.sql", numbersIn("i", "in", monitored)+numbersIn("a", "a", "")+numbersIn("b", "b", "")+
		"INSERT INTO a SELECT * FROM i; INSERT INTO b SELECT 10 / n FROM i;")
	killedOnce(t, "job.sql", map[string]string{"a": "1", "b": "10"})
	// One that fails stops the others.
	put(t, "in/2", "0\n")
	call(t, "", "run", "job.sql").expect(t, 1, "", "for a row with n = 0")
}

func TestAJobResumesFromAnotherDirectory(t *testing.T) {
	folder := inFolderOfItsOwn(t)
	put(t, "in/1", "1\n")
	put(t, "job.sql", numbersIn("i", folder+"/in", monitored)+numbersIn("o", folder+"/out", "")+"INSERT INTO o SELECT * FROM i;")
	killedOnce(t, "job.sql", map[string]string{"out": "1"})
	put(t, "in/2", "2\n")
	t.Chdir(t.TempDir())
	killedOnce(t, folder+"/job.sql", map[string]string{folder + "/out": "1 2"})
}

func TestAJobDoesNotResumeAnotherWhoseSinkHasTheSameName(t *testing.T) {
	inFolderOfItsOwn(t)
	put(t, "in/1", "1\n2\n")
	tables := numbersIn("i", "in", monitored) + numbersIn("sink", "${OUT:-out}", "")
	put(t, "even.sql", tables+"INSERT INTO sink SELECT * FROM i WHERE MOD(n, 2) = 0;")
	put(t, "odd.sql", tables+"INSERT INTO sink SELECT * FROM i WHERE MOD(n, 2) = 1;")
	killedOnce(t, "even.sql", map[string]string{"out": "2"})
	call(t, "", "run", "odd.sql").expect(t, 1, "", "holds the checkpoints of "+filepath.Join(os.Getenv("HOME"), "even.sql"))
	t.Setenv("OUT", "other")
	call(t, "", "run", "even.sql").expect(t, 1, "", "with other values for the variables")
	call(t, "", "run", "even.sql", "--checkpoint-dir", ".fsqlc/checkpoints/sink").expect(t, 1, "", "with other values for the variables")
	t.Setenv("OUT", "out")
	// An edit of the same script is the same job.
	put(t, "in/2", "3\n")
	put(t, "even.sql", tables+"INSERT INTO sink SELECT * FROM i WHERE n > 0;")
	killedOnce(t, "even.sql", map[string]string{"out": "2 3"})
}

func TestAFinishedJobRunsAgainWhenThatIsANewRun(t *testing.T) {
	const batch, inRoot = "SET 'execution.runtime-mode' = 'batch';", "SET 'execution.checkpointing.dir' = 'root';"
	for name, c := range map[string]struct {
		set   string
		flags []string
		// These are the output after a second run, and after a third on other input.
		again, changed string
		status         int
	}{
		"nightly":                     {batch + inRoot, nil, "1 1", "1 1 22", 0},
		"streaming":                   {inRoot, nil, "1", "1 22", 0},
		"batch in a given folder":     {batch, []string{"--checkpoint-dir", "given"}, "1", "1 22", 0},
		"streaming in a given folder": {"", []string{"--checkpoint-dir", "given"}, "1", "1", 1},
	} {
		t.Run(name, func(t *testing.T) {
			inFolderOfItsOwn(t)
			put(t, "job.sql", c.set+numbersIn("i", "in", "")+numbersIn("o", "out", "")+"INSERT INTO o SELECT * FROM i;")
			run := func(status int, want string) {
				t.Helper()
				if call(t, "", append([]string{"run", "job.sql"}, c.flags...)...).expect(t, status, "", ""); published("out") != want {
					t.Fatalf("the output is %q, want %q", published("out"), want)
				}
			}
			put(t, "in", "1\n")
			run(0, "1")
			run(0, c.again)
			put(t, "in", "22\n")
			run(c.status, c.changed)
		})
	}
}

func TestAScriptGoesOnAtTheJobThatFailedAndThenRunsAnew(t *testing.T) {
	inFolderOfItsOwn(t)
	put(t, "job.sql", "SET 'execution.runtime-mode' = 'batch'; SET 'execution.checkpointing.dir' = 'root';"+
		numbersIn("i", "in", "")+numbersIn("a", "a", "")+numbersIn("b", "b", "")+"INSERT INTO a VALUES (1); INSERT INTO b SELECT * FROM i;")
	put(t, "in", "two\n")
	call(t, "", "run", "job.sql").expect(t, 1, "", "bad-data")
	put(t, "in", "2\n")
	for _, want := range []string{"1, 2", "1 1, 2 2"} {
		if call(t, "", "run", "job.sql").expect(t, 0, "", ""); published("a")+", "+published("b") != want {
			t.Errorf("the output is %q and %q, want %q", published("a"), published("b"), want)
		}
	}
}

func TestAScriptWithNoSettingsAddsTheRowsOfAFinishedJobOnce(t *testing.T) {
	inFolderOfItsOwn(t)
	put(t, "job.sql", numbersIn("seed", "seed", "")+numbersIn("i", "in", "")+numbersIn("a", "a", "")+numbersIn("b", "b", "")+
		"INSERT INTO a SELECT * FROM seed; INSERT INTO b SELECT * FROM i;")
	run := func(status int, want string) {
		t.Helper()
		if call(t, "", "run", "job.sql").expect(t, status, "", ""); published("a") != want {
			t.Fatalf("the first job has left %q, want %q", published("a"), want)
		}
	}
	put(t, "seed", "1\n")
	put(t, "in", "two\n")
	run(1, "1")
	run(1, "1")
	put(t, "seed", "22\n")
	run(1, "1 22")
	if err := os.RemoveAll("a"); err != nil {
		t.Fatal(err)
	}
	run(1, "22")
	put(t, "in", "2\n")
	run(0, "22")
	if _, err := os.Stat(".fsqlc"); err == nil {
		t.Error("the script has ended, and left a folder")
	}
	run(0, "22 22")
}

func TestAnEditedScriptFindsTheCheckpointsOfItsJobs(t *testing.T) {
	const load, toA, toB = "INSERT INTO a VALUES (0);", "INSERT INTO a SELECT * FROM i;", "INSERT INTO b SELECT * FROM i;"
	tables := numbersIn("i", "in", monitored) + numbersIn("a", "a", "") + numbersIn("b", "b", "")
	for name, c := range map[string]struct{ before, after, a, b string }{
		"reordered":    {toA + toB, toB + toA, "1 2", "1 2"},
		"one removed":  {toB + toA, toA, "1 2", "1"},
		"one added":    {toA, toB + toA, "1 2", "1 2"},
		"a sink added": {toA, "EXECUTE STATEMENT SET BEGIN " + toA + toB + " END;", "1 2", "2"},
		"after a load": {load + toA, load + toA, "0 1 2", ""},
	} {
		t.Run(name, func(t *testing.T) {
			inFolderOfItsOwn(t)
			put(t, "in/1", "1\n")
			put(t, "job.sql", tables+c.before)
			first := map[string]string{"a": strings.TrimSuffix(c.a, " 2")}
			if strings.Contains(c.before, toB) {
				first["b"] = "1"
			}
			killedOnce(t, "job.sql", first)
			put(t, "in/2", "2\n")
			put(t, "job.sql", tables+c.after)
			killedOnce(t, "job.sql", map[string]string{"a": c.a, "b": c.b})
		})
	}
}

func TestSkippedRecordsAreCountedOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	const job = `CREATE TABLE t (n INT, s STRING) WITH ('connector' = 'filesystem', 'path' = 'in', 'format' = '%s', '%[1]s.ignore-parse-errors' = 'true');
CREATE TABLE o WITH ('connector' = 'blackhole') AS SELECT * FROM t;`
	// The files are large enough to be decoded on several cores.
	put(t, "in", strings.Repeat(strings.Repeat(`{"n": 1, "s": "some text to fill the line"}`+"\n", 999)+"oops\n", 120))
	call(t, fmt.Sprintf(job, "json"), "run", "-").expect(t, 0, "", "skipped 120 records")
	put(t, "in", strings.Repeat(strings.Repeat("1,\"some text\non two lines, to fill them\"\n", 999)+"2,\xff\n", 120))
	call(t, fmt.Sprintf(job, "csv"), "run", "-").expect(t, 0, "", "skipped 120 records")
	put(t, "in", "1,a\n2,\"b\n3,c\n")
	call(t, fmt.Sprintf(job, "csv"), "run", "-").expect(t, 1, "", "never closed")
}
