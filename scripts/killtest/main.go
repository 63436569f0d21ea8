// Killtest checks that fsqlc is exactly-once. It kills jobs with SIGKILL at random moments, resumes
// them at another parallelism and on the other state backend, and compares what they committed with
// the output of an undisturbed run.
//
//	go run ./scripts/killtest -fsqlc ./fsqlc -kills 200 [-kafka localhost:9092 | -s3 s3://bucket/folder]
//
// On S3, which the AWS variables of the environment lead to, each run starts with empty local folders.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsqlc/fsqlc/vfs"
)

type harness struct {
	fsqlc, broker, s3, dir string
	random                 *rand.Rand
	// names counts the outputs so far, each of which has a folder or a topic of its own.
	names int
}

func main() {
	h := &harness{}
	flag.StringVar(&h.fsqlc, "fsqlc", "./fsqlc", "the program to test")
	flag.StringVar(&h.broker, "kafka", "", "a broker on which to make topics; without one, jobs go from file to file")
	flag.StringVar(&h.s3, "s3", "", "a folder on S3 for the input, the output and the checkpoints")
	wanted := flag.Int("kills", 20, "how many times to kill a job that has read rows, at least")
	rows := flag.Int("rows", 500_000, "rows of input")
	seed := flag.Uint64("seed", 1, "seeds the input, the moments and the settings")
	flag.Parse()
	h.random = rand.New(rand.NewPCG(*seed, 0))
	if err := h.run(*wanted, *rows); err != nil {
		fmt.Fprintf(os.Stderr, "killtest: %v\nThe files are in %s.\n", err, h.dir)
		os.Exit(1)
	}
}

func (h *harness) run(wanted, rows int) (err error) {
	if h.dir, err = os.MkdirTemp("", "killtest-"); err != nil {
		return err
	}
	if h.fsqlc, err = exec.LookPath(h.fsqlc); err != nil {
		return err
	}
	h.fsqlc = vfs.Absolute(h.fsqlc)
	if err := h.writeInput(rows); err != nil {
		return err
	}
	var total kills
	for _, j := range jobs {
		want, took, err := h.undisturbed(j)
		if err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
		killed, runs := kills{}, 0
		for ; killed.atWork*len(jobs) < wanted; runs++ {
			got, n, err := h.disturbed(j, took)
			if err != nil {
				return fmt.Errorf("%s: %w", j.name, err)
			}
			if !maps.Equal(got, want) {
				return fmt.Errorf("%s: after %d kills, %s", j.name, n.atWork+n.atStart, difference(got, want))
			}
			killed.add(n)
		}
		total.add(killed)
		fmt.Printf("%-10s %4d kills in %3d jobs, each leaving the same %d rows\n", j.name, killed.atWork, runs, len(want))
	}
	fmt.Printf("ok: %d kills of jobs at work, %d of them after a commit in that run, and %d more during a start\n", total.atWork, total.afterCommit, total.atStart)
	return os.RemoveAll(h.dir)
}

func (h *harness) undisturbed(j job) (table, time.Duration, error) {
	output, began := h.newName(), time.Now()
	if _, err := h.execute(context.Background(), h.script(j, output)); err != nil {
		return nil, 0, err
	}
	took := time.Since(began)
	want, err := h.committed(j, output)
	if err == nil && len(want) == 0 {
		err = fmt.Errorf("the undisturbed run wrote nothing")
	}
	return want, took, err
}

// disturbed runs a job to its end, and returns what it committed and how often it was killed.
func (h *harness) disturbed(j job, took time.Duration) (_ table, all kills, _ error) {
	output := h.newName()
	for {
		metrics, err := freeAddress()
		if err != nil {
			return nil, all, err
		}
		m := moment{atStart: h.random.IntN(5) == 0, checkpoints: h.random.IntN(3), delay: time.Duration(h.random.Int64N(int64(took)/8 + 1))}
		ctx, kill := context.WithCancel(context.Background())
		kind := make(chan kills)
		go func() {
			made := m.await(ctx, metrics)
			kill()
			kind <- made
		}()
		_, err = h.execute(ctx, h.script(j, output), "--checkpoint-dir", h.path(output+"-checkpoints"), "--metrics", metrics,
			"-D", fmt.Sprintf("execution.checkpointing.interval=%d ms", 10+h.random.Int64N(took.Milliseconds()/10+1)),
			"-D", fmt.Sprint("parallelism.default=", 1+h.random.IntN(4)),
			"-D", "state.backend.type="+[]string{"memory", "disk"}[h.random.IntN(2)],
			"-D", "state.backend.disk.memory=4 mb", "-D", "state.backend.disk.localdir=.")
		kill()
		made := <-kind
		if err == nil {
			got, err := h.committed(j, output)
			return got, all, err
		}
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() || !ok && !errors.Is(err, context.Canceled) {
			return nil, all, err
		}
		all.add(made)
	}
}

// execute runs a script, and kills it when ctx is done.
func (h *harness) execute(ctx context.Context, script string, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, h.fsqlc, append([]string{"run", "-"}, args...)...)
	if command.Dir = h.dir; h.s3 != "" {
		disk, err := os.MkdirTemp(h.dir, "disk-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(disk)
		command.Dir, command.Env = disk, append(os.Environ(), "HOME="+disk, "TMPDIR="+disk, "XDG_STATE_HOME="+disk, "XDG_CACHE_HOME="+disk,
			"AWS_EC2_METADATA_DISABLED=true")
	}
	var stderr bytes.Buffer
	command.Stdin, command.Stderr = strings.NewReader(script), &stderr
	printed, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, &stderr)
	}
	return printed, nil
}

func (h *harness) newName() string {
	h.names++
	return fmt.Sprintf("%s-%d", filepath.Base(h.dir), h.names)
}

// table counts how often each row is in a result. A row that was written twice, or retracted twice, shows.
type table map[string]int

// committed reads an output as a reader of committed data sees it.
func (h *harness) committed(j job, output string) (table, error) {
	printed, err := h.execute(context.Background(), h.readBack(j, output))
	rows := table{}
	for line := range strings.Lines(string(printed)) {
		row := strings.TrimSpace(line[2:])
		if line[0] == '+' {
			rows[row]++
		} else {
			rows[row]--
		}
		if rows[row] == 0 {
			delete(rows, row)
		}
	}
	return rows, err
}

func difference(got, want table) string {
	for _, rows := range []table{got, want} {
		for row := range rows {
			if got[row] != want[row] {
				return fmt.Sprintf("%s is there %d times and should be %d times", row, got[row], want[row])
			}
		}
	}
	return "nothing differs"
}
