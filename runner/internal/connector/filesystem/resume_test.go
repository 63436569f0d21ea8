package filesystem_test

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/connector/builtin"
	ct "github.com/fsqlc/fsqlc/runner/connector/connectortest"
	"github.com/fsqlc/fsqlc/vfs"
)

func lines(from, to int) (text string, rows []string) {
	var all strings.Builder
	for n := from; n < to; n++ {
		fmt.Fprintln(&all, n)
		rows = append(rows, fmt.Sprintf("+I[%d]", n))
	}
	return all.String(), rows
}

// rewrite gives the file a time of its own, which a quick test could not rely on otherwise.
func rewrite(t *testing.T, path, content string) {
	modified := time.Unix(1e9, 0)
	if info, err := os.Stat(path); err == nil {
		modified = info.ModTime().Add(time.Second)
	}
	ct.Check(t, os.WriteFile(path, []byte(content), 0o600))
	ct.Check(t, os.Chtimes(path, modified, modified))
}

func resume(t *testing.T, spec connector.SourceSpec, parallelism int, snapshots [][]byte, rows int) ([]string, [][]byte, error) {
	spec.Checkpointing = true
	scan, err := ct.OpenScan(t, spec, parallelism, snapshots)
	if err != nil {
		return nil, nil, err
	}
	got, err := scan.Read(rows)
	return got, scan.Snapshot(), err
}

func TestAResumeChecksWhatWasReadOfAFile(t *testing.T) {
	whole, rows := lines(10000, 15000)
	for name, c := range map[string]struct{ content, refusal string }{
		"touched":             {content: whole},
		"mended further on":   {content: strings.Replace(whole, "14000", `"14000"`, 1)},
		"edited where read":   {strings.Replace(whole, "10900", "99999", 1), "has changed in the part that was already read"},
		"shifted where read":  {"1\n" + whole, "has changed"},
		"cut short":           {whole[:600], "has changed"},
		"renamed and its own": {content: ""},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			path, spec := filepath.Join(folder, "a"), connector.SourceSpec{Table: table(t, folder, "n INT")}
			rewrite(t, path, whole)
			first, snapshots, err := resume(t, spec, 1, nil, 2000)
			if ct.Check(t, err); c.content == "" {
				ct.Check(t, os.Rename(path, path+".1"))
			} else {
				rewrite(t, path, c.content)
			}
			rest, _, err := resume(t, spec, 2, snapshots, ct.All)
			if c.refusal == "" {
				ct.Check(t, err)
				ct.Equal(t, append(first, rest...), rows...)
				return
			}
			ct.Fails(t, err, c.refusal, "input-changed")
			spec.AcceptsLoss = true
			if rest, _, err = resume(t, spec, 1, snapshots, ct.All); err != nil || len(rest) != strings.Count(c.content, "\n") {
				t.Errorf("with the loss accepted, %d rows are read: %v", len(rest), err)
			}
		})
	}
}

func TestAMendedRowMovesTheLaterPiecesOfAFile(t *testing.T) {
	const count = 13000
	content := func(mended string) string {
		var text strings.Builder
		for n := range count {
			fmt.Fprintf(&text, "%d,%s\n", n, strings.Repeat("x", 1000))
		}
		return strings.Replace(text.String(), "\n6000,", "\n"+mended+",", 1)
	}
	path := filepath.Join(t.TempDir(), "a")
	spec := connector.SourceSpec{Table: table(t, path, "n INT, s STRING"), AnyOrder: true}
	rewrite(t, path, content("not known"))
	got, snapshots, err := resume(t, spec, 3, nil, 2000)
	ct.Check(t, err)
	rewrite(t, path, content("6000"))
	for _, rows := range []int{3000, ct.All} {
		var more []string
		more, snapshots, err = resume(t, spec, 2, snapshots, rows)
		ct.Check(t, err)
		got = append(got, more...)
	}
	for i := range got {
		got[i] = strings.Split(got[i], ",")[0] + "]"
	}
	_, want := lines(0, count)
	ct.SameSet(t, got, want...)
}

func TestAPackedFileIsKnownByItsContent(t *testing.T) {
	whole, rows := lines(0, 5000)
	path := filepath.Join(t.TempDir(), "a.gz")
	spec := connector.SourceSpec{Table: table(t, path, "n INT")}
	rewrite(t, path, gzipped(t, whole))
	first, snapshots, err := resume(t, spec, 1, nil, 1)
	ct.Check(t, err)
	rewrite(t, path, gzipped(t, whole))
	rest, _, err := resume(t, spec, 1, snapshots, ct.All)
	ct.Check(t, err)
	ct.Equal(t, append(first, rest...), rows...)
	rewrite(t, path, gzipped(t, "7\n"+whole))
	_, _, err = resume(t, spec, 1, snapshots, ct.All)
	ct.Fails(t, err, "has changed")
}

func TestAFileThatIsWrittenWhileABoundedJobReadsItGivesNoCutRow(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	rewrite(t, path, "1000\n20")
	scan, err := ct.OpenScan(t, connector.SourceSpec{Table: table(t, path, "n INT")}, 1, nil)
	ct.Check(t, err)
	rewrite(t, path, "1000\n2000\n")
	if rows, err := scan.Read(ct.All); !connector.IsPassing(err) || rows != nil {
		t.Errorf("read %v, and then %v", rows, err)
	}
}

// readToPause reads a monitored folder until it has been listed again and has no more.
func readToPause(t *testing.T, scan *ct.Scan) (rows []string) {
	for pauses := 0; pauses < 8; {
		input, err := scan.Readers[0].Read(t.Context())
		if ct.Check(t, err); input.Batch != nil {
			rows = append(rows, ct.Lines(input.Batch)...)
		} else if input.Paused != nil {
			<-input.Paused
			pauses++
		}
	}
	return rows
}

func TestAMonitoredFolderIsFollowed(t *testing.T) {
	folder := t.TempDir()
	path, spec := filepath.Join(folder, "a"), connector.SourceSpec{Table: table(t, folder, "n INT", "source.monitor-interval=1 ms")}
	scan, err := ct.OpenScan(t, spec, 1, nil)
	ct.Check(t, err)
	write := func(content string, want ...string) {
		t.Helper()
		ct.Check(t, os.WriteFile(path, []byte(content), 0o600))
		// A time ahead of the clock keeps the file from counting as settled on a slow machine.
		later := time.Now().Add(time.Hour + time.Duration(len(content))*time.Second)
		ct.Check(t, os.Chtimes(path, later, later))
		ct.Equal(t, readToPause(t, scan), want...)
	}
	write("1000\n20", "+I[1000]")
	write("1000\n2000\n", "+I[2000]")

	ct.Check(t, os.Rename(path, path+".1"))
	write("7\n", "+I[7]")
	write("88\n9\n", "+I[88]", "+I[9]")

	ct.Check(t, os.Remove(path))
	ct.Check(t, os.Remove(path+".1"))
	if readToPause(t, scan); strings.Contains(string(scan.Snapshot()[0]), "path") {
		t.Errorf("a checkpoint remembers deleted files: %s", scan.Snapshot()[0])
	}

	rewrite(t, path, "3")
	ct.Equal(t, readToPause(t, scan), "+I[3]")
	rewrite(t, path, "3\n4")
	ct.Equal(t, readToPause(t, scan), "+I[4]")
	rewrite(t, path, "3\n45\n")
	_, _, err = resume(t, spec, 1, scan.Snapshot(), 1)
	ct.Fails(t, err, "still being written")
}

func TestPositionsOfTheFirstReleaseResume(t *testing.T) {
	folder := t.TempDir()
	done, begun := ct.WriteFile(t, folder, "a", "1\n"), ct.WriteFile(t, folder, "b", "2\n3\n")
	stored := fmt.Sprintf(`[{"path":%q,"size":2,"pieces":1,"piece":0,"position":{"offset":2},"done":true},
		{"path":%q,"size":4,"pieces":1,"piece":0,"position":{"offset":2}}]`, done, begun)
	rows, _, err := resume(t, connector.SourceSpec{Table: table(t, folder, "n INT")}, 2, [][]byte{[]byte(stored), []byte("null")}, ct.All)
	ct.Check(t, err)
	ct.Equal(t, rows, "+I[3]")
}

func TestOutputIsReadInTheOrderOfWriting(t *testing.T) {
	folder := t.TempDir()
	_, want := lines(0, 48)
	for n := range 24 {
		// Two runs of the first release, of which the later has the name that sorts first.
		path := ct.WriteFile(t, folder, fmt.Sprintf("part-%s-0-%d", strings.Repeat("za"[n/12:n/12+1], 16), n%12), fmt.Sprintln(n))
		ct.Check(t, os.Chtimes(path, time.Time{}, time.Unix(int64(1e9+n), 0)))
	}
	spec := connector.SinkSpec{Table: table(t, folder, "n INT", "sink.rolling-policy.file-size=1")}
	for n := 24; n < 48; n += 12 {
		insert := ct.OpenInsert(t, spec, 2, nil)
		for i := range 12 {
			insert.Write(i%2, fmt.Sprintf(`{"n":%d}`, n+i))
		}
		insert.Finish()
	}
	ct.Equal(t, ct.Rows(t, spec.Table), want...)
}

func TestAPendingFileThatIsGoneIsRefused(t *testing.T) {
	folder := t.TempDir()
	spec := connector.SinkSpec{Table: table(t, folder, "n INT"), Identity: "test"}
	insert := ct.OpenInsert(t, spec, 1, nil)
	insert.Write(0, `{"n":1}`)
	durable := insert.Prepare(connector.Barrier{})
	ct.Check(t, os.RemoveAll(folder))
	ct.Fails(t, insert.Sink.Commit(t.Context(), durable), "is gone")
	open := func() error {
		sink, err := builtin.Registry().NewSink(spec)
		ct.Check(t, err)
		_, err = sink.Open(t.Context(), 1, durable)
		return err
	}
	ct.Fails(t, open(), "output-missing")
	// Once a file was published, whoever reads the folder may take it away.
	spec.Committed = true
	ct.Check(t, open())
}

func TestFilesThatWereGoneForAWhileAreNotReadAgain(t *testing.T) {
	for _, count := range []int{2, 1030} {
		folder := filepath.Join(t.TempDir(), "in")
		for n := range count {
			ct.WriteFile(t, folder, fmt.Sprint(n), "1\n")
		}
		spec := connector.SourceSpec{Table: table(t, folder, "n INT")}
		_, read, err := resume(t, spec, 2, nil, ct.All)
		ct.Check(t, err)
		ct.Check(t, errors.Join(os.Rename(folder, folder+".away"), os.Mkdir(folder, 0o700)))
		_, empty, err := resume(t, spec, 1, read, ct.All)
		ct.Check(t, errors.Join(err, os.Remove(folder), os.Rename(folder+".away", folder)))
		rows, back, err := resume(t, spec, 1, empty, ct.All)
		if count > 2 {
			ct.Fails(t, err, "was gone and is back")
			continue
		}
		ct.Check(t, err)
		rewrite(t, filepath.Join(folder, "0"), "1\n2\n")
		added, _, err := resume(t, spec, 1, back, ct.All)
		ct.Check(t, err)
		ct.Equal(t, append(rows, added...), "+I[2]")
	}
}

func TestARotatedLogIsReadOnInItsCopy(t *testing.T) {
	read, unread := "1\n2\n", "3\n"
	var packed strings.Builder
	packer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(packer, read+unread)
	ct.Check(t, packer.Close())
	for name, c := range map[string]struct {
		files map[string]string
		want  []string
	}{
		"numbered":        {map[string]string{"app.log.1": read + unread, "app.log": "7\n"}, []string{"+I[3]", "+I[7]"}},
		"dated":           {map[string]string{"app-2024.log": read, "app.log": ""}, nil},
		"compressed":      {map[string]string{"app.log.1.gz": packed.String(), "app.log": "7\n"}, []string{"+I[3]", "+I[7]"}},
		"only compressed": {map[string]string{"app.log.gz": packed.String()}, []string{"+I[3]"}},
		"other rows":      {map[string]string{"app.log.1": "1\n5\n"}, []string{"+I[1]", "+I[5]"}},
		"another name":    {map[string]string{"app-2.log": read + unread}, []string{"+I[1]", "+I[2]", "+I[3]"}},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			spec := connector.SourceSpec{Table: table(t, folder, "n INT", "source.monitor-interval=1 ms")}
			ct.WriteFile(t, folder, "app.log", read)
			scan, err := ct.OpenScan(t, spec, 1, nil)
			ct.Check(t, err)
			ct.Equal(t, readToPause(t, scan), "+I[1]", "+I[2]")
			ct.Check(t, os.Remove(filepath.Join(folder, "app.log")))
			for name, content := range c.files {
				rewrite(t, filepath.Join(folder, name), content)
			}
			for _, want := range [][]string{c.want, nil} {
				scan, err = ct.OpenScan(t, spec, 1, scan.Snapshot())
				ct.Check(t, err)
				ct.SameSet(t, readToPause(t, scan), want...)
			}
		})
	}
}

func TestAMonitoredFolderMayBeGoneForAWhile(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "in")
	ct.WriteFile(t, folder, "a", "1\n")
	spec := connector.SourceSpec{Table: table(t, folder, "n INT", "source.monitor-interval=1 ms")}
	scan, err := ct.OpenScan(t, spec, 1, nil)
	ct.Check(t, err)
	ct.Equal(t, readToPause(t, scan), "+I[1]")
	ct.Check(t, os.Rename(folder, folder+".away"))
	ct.Equal(t, readToPause(t, scan))
	scan, err = ct.OpenScan(t, spec, 1, scan.Snapshot())
	ct.Check(t, err)
	ct.WriteFile(t, folder+".away", "b", "2\n")
	ct.Check(t, os.Rename(folder+".away", folder))
	ct.Equal(t, readToPause(t, scan), "+I[2]")
}

func TestAMonitoredFolderIsListedInTheMidstOfAChange(t *testing.T) {
	write := func(folder, name, text string) {
		ct.Check(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	for name, steps := range map[string][2]func(folder string){
		"a log is copied and then truncated": {
			func(folder string) { write(folder, "a.log.1", "1\n") }, func(folder string) { write(folder, "a.log", "2\n") },
		},
		"a file is written anew with more rows": {
			func(folder string) { write(folder, "a.log", "") }, func(folder string) { write(folder, "a.log", "1\n2\n") },
		},
		"a link leads nowhere": {
			func(folder string) { ct.Check(t, os.Symlink("absent", filepath.Join(folder, "a"))) }, func(folder string) { write(folder, "b", "2\n") },
		},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			spec := connector.SourceSpec{Table: table(t, folder, "n INT", "source.monitor-interval=1 ms")}
			write(folder, "a.log", "1\n")
			scan, err := ct.OpenScan(t, spec, 1, nil)
			ct.Check(t, err)
			got, err := scan.Read(1)
			ct.Check(t, err)
			for input := (connector.Input{}); input.Paused == nil; ct.Check(t, err) {
				input, err = scan.Readers[0].Read(t.Context())
			}
			steps[0](folder)
			// A time ahead keeps the files recent on a slow machine.
			for _, changed := range []string{"a.log", "a.log.1"} {
				ct.Check(t, vfs.IgnoreMissing(os.Chtimes(filepath.Join(folder, changed), time.Time{}, time.Now().Add(time.Hour))))
			}
			midway, err := ct.OpenScan(t, spec, 1, scan.Snapshot())
			ct.Check(t, err)
			steps[1](folder)
			write(folder, "z", "3\n")
			rest, _, err := resume(t, spec, 1, midway.Snapshot(), 2)
			ct.Check(t, err)
			ct.Equal(t, append(got, rest...), "+I[1]", "+I[2]", "+I[3]")
		})
	}
}
