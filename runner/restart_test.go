package runner_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/runner"
	"github.com/fsqlc/fsqlc/runner/internal/runnertest"
	"github.com/fsqlc/fsqlc/vfs"
)

// withFailingWrites has the first writes of a job's output fail, and lets the clock pass each back-off at once.
func withFailingWrites(t *testing.T, failures int64, failure error) *trial {
	r, clock := newTrial(t).checkpointed(), runner.NewManualClock(time.UnixMilli(2e12))
	var count atomic.Int64
	r.options.Variables["SUMS"], r.options.Clock = t.TempDir(), clock
	r.options.Files = vfs.Intercept(vfs.Local(), func(operation vfs.Operation, path string) error {
		if operation == vfs.OpStage && vfs.IsHidden(filepath.Base(path)) && count.Add(1) <= failures {
			return failure
		}
		return nil
	})
	r.options.Warn = func(d *source.Diagnostic) {
		if d.Code == "restarting" {
			r.warnings.Add(d)
			clock.Set(clock.Now().Add(time.Minute))
		}
	}
	return r
}

func TestAJobRestartsAsItsStrategySays(t *testing.T) {
	for name, c := range map[string]struct {
		set      settings.Settings
		failure  error
		restarts int64
		finishes bool
	}{
		"by default":  {nil, syscall.EIO, 3, true},
		"a full disk": {nil, syscall.ENOSPC, 0, false},
		"never":       {settings.Settings{"restart-strategy": "none"}, syscall.EIO, 0, false},
		"twice":       {settings.Settings{"restart-strategy.type": "fixed-delay", "restart-strategy.fixed-delay.attempts": "2"}, syscall.EIO, 2, false},
		"at a low rate": {settings.Settings{"restart-strategy.type": "failure-rate", "restart-strategy.failure-rate.failure-rate-interval": "30 s"},
			syscall.EIO, 3, true},
		"at a high rate": {settings.Settings{"restart-strategy.type": "failure-rate", "restart-strategy.failure-rate.failure-rate-interval": "1 h"},
			syscall.EIO, 1, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := withFailingWrites(t, 3, c.failure)
			r.options.Settings = c.set
			// With a checkpoint first, no failure can come before the job has one.
			report, err := runner.Run(t.Context(), compile(t, runningSums), r.afterFirstCheckpoint())
			if report.Restarts != c.restarts || (err == nil) != c.finishes {
				t.Fatalf("%d restarts, and then %v", report.Restarts, err)
			}
			if rows := committed(t, r.options.Variables["SUMS"]); c.finishes && len(rows) != orderRows {
				t.Errorf("%d rows are committed", len(rows))
			}
		})
	}
}

func TestAJobWithoutACheckpointRestartsForAWhile(t *testing.T) {
	for _, hasFolder := range []bool{false, true} {
		for failures, finishes := range map[int64]bool{1: true, 2: false} {
			r := withFailingWrites(t, failures, syscall.ECONNREFUSED) // Each back-off takes a minute.
			if r.options.CheckpointDir = ""; hasFolder {
				r.checkpointed().options.Settings["execution.checkpointing.interval"] = "0"
			}
			report, err := runner.Run(t.Context(), compile(t, runningSums), r.options)
			if report.Restarts != 1 || (err == nil) != finishes {
				t.Fatalf("%d restarts after %d failures, and then %v", report.Restarts, failures, err)
			}
			if rows := committed(t, r.options.Variables["SUMS"]); finishes && len(rows) != orderRows {
				t.Errorf("%d rows are committed", len(rows))
			}
		}
	}
}

func (r *trial) afterFirstCheckpoint() runner.Options {
	stopped := make(chan struct{})
	close(stopped)
	options := r.options
	options.Stop, options.Connectors = stopped, runnertest.NewPacer().Registry()
	_, err := runner.Run(r.Context(), compile(r.T, runningSums), options)
	check(r.T, err)
	return r.options
}

func TestTheBackOffGrowsToItsLimit(t *testing.T) {
	r := withFailingWrites(t, 4, syscall.EIO)
	r.options.Settings = settings.Settings{settings.BackoffJitter.Name: "0", settings.MaxBackoff.Name: "3 s"}
	_, err := runner.Run(t.Context(), compile(t, runningSums), r.afterFirstCheckpoint())
	check(t, err)
	var delays []string
	for _, warning := range r.warnings {
		delays = append(delays, strings.Fields(warning.Help)[4])
	}
	if want := []string{"1s;", "1.5s;", "2.25s;", "3s;"}; !slices.Equal(delays, want) {
		t.Errorf("waited %q, want %q", delays, want)
	}
}

func TestAFaultOfTheDataIsNamedAndNotRetried(t *testing.T) {
	r := newTrial(t).checkpointed()
	r.options.Settings["restart-strategy.type"] = "exponential-delay"
	for sql, want := range map[string]string{
		`SELECT id + 1, 100 / (id - 7) FROM orders`:                  "computes (100 / (id - 7)) for a row with id = 7",
		`SELECT id FROM orders WHERE CAST(customer AS INT) > amount`: "for a row with customer = 'c",
	} {
		_, err := r.checkpointed().try(compile(t, sql), -1)
		if expectError(t, err, "expression-failed", want); !source.DiagnosticsOf(err)[0].Span.IsValid() {
			t.Errorf("%v points at no SQL", err)
		}
	}
	check(t, os.WriteFile(r.options.Variables["ORDERS"], []byte("one,c1,1,2024-03-01 10:00:00\n"), 0o600))
	_, err := runner.Run(t.Context(), compile(t, `SELECT id FROM orders`), r.checkpointed().options)
	expectError(t, err, "bad-data", "orders.csv:1")
}
