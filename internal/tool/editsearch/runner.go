package editsearch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/jsonplan"
	"github.com/fsqlc/fsqlc/runner"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/connector/builtin"
)

// Runner is the embedded runner, in this process. Two days pass between a savepoint and its restore.
type Runner struct{}

var stoppedAt = time.Date(2024, 3, 2, 0, 0, 0, 0, time.UTC)

func (Runner) traits() traits { return traits{} }

func (Runner) publish(context.Context, *Data, int) error { return nil }

func (Runner) stop(ctx context.Context, d *Data, job *fsqlc.Job) (savepoint, printed string, err error) {
	return stopRunner(ctx, d, job, runner.NewManualClock(stoppedAt))
}

func stopRunner(ctx context.Context, d *Data, job *fsqlc.Job, clock runner.Clock) (savepoint, printed string, err error) {
	folder, err := os.MkdirTemp(d.folder, "checkpoints")
	if err != nil {
		return "", "", err
	}
	var reading sync.WaitGroup
	stop := make(chan struct{})
	report, printed, err := runUntilRead(ctx, job, &reading, runner.Options{
		CheckpointDir: folder, Clock: clock, Stop: stop,
		Started: func(bool) { go func() { reading.Wait(); close(stop) }() },
	})
	return report.Savepoint, printed, err
}

func (Runner) resume(ctx context.Context, d *Data, r restore) (printed string, err error) {
	folder, err := os.MkdirTemp(d.folder, "restore")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	options := runner.Options{
		From: r.savepoint, CheckpointDir: filepath.Join(folder, "checkpoints"), Clock: runner.NewManualClock(stoppedAt.Add(48 * time.Hour)),
		Settings: settings.Settings{settings.IgnoreUnclaimedState.Name: fmt.Sprint(r.waived)},
	}
	if r.forced {
		options.From = filepath.Join(folder, "savepoint")
		if err := copyWithPlan(r.savepoint, options.From, r.job); err != nil {
			return "", err
		}
	}
	if _, printed, err = runUntilRead(ctx, r.job, nil, options); err != nil {
		err = refusal{err}
	}
	return printed, err
}

// copyWithPlan copies a savepoint as if another plan had taken it. The runner then hands out its state by id, as Flink does.
func copyWithPlan(from, to string, job *fsqlc.Job) error {
	plan, err := jsonplan.Write(printing(job))
	if err != nil {
		return err
	}
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		return err
	}
	manifests, _ := filepath.Glob(filepath.Join(to, "checkpoint-*.json"))
	var manifest struct {
		Format     int
		Checkpoint map[string]json.RawMessage
	}
	text, err := os.ReadFile(strings.Join(manifests, ""))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, &manifest); err != nil {
		return err
	}
	manifest.Checkpoint["plan"] = plan
	body := encode(manifest.Checkpoint)
	return os.WriteFile(manifests[0], fmt.Appendf(nil, `{"format":%d,"checksum":"%016x","checkpoint":%s}`, manifest.Format, xxhash.Sum64(body), body), 0o600)
}

// runUntilRead runs a job whose sources end once they have read all that there is. Given a group, they
// stay open, and only mark that in it.
func runUntilRead(ctx context.Context, job *fsqlc.Job, reading *sync.WaitGroup, options runner.Options) (runner.Report, string, error) {
	registry := builtin.Registry()
	registry.Connectors = slices.Clone(registry.Connectors)
	for i, factory := range registry.Connectors {
		if factory.Source != nil {
			registry.Connectors[i].Source = func(spec connector.SourceSpec) (connector.Source, error) {
				inner, err := factory.Source(spec)
				return watchedSource{inner, reading}, err
			}
		}
	}
	var printed strings.Builder
	options.Connectors, options.Stdout, options.Settings = &registry, &printed, job.Settings.Merged(options.Settings)
	// Jobs this small never fill the cache before the disk, so the backend only adds the time that it takes to open.
	delete(options.Settings, settings.StateBackend.Name)
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	report, err := runner.Run(ctx, printing(job), options)
	return report, printed.String(), err
}

type watchedSource struct {
	connector.Source
	reading *sync.WaitGroup
}

func (s watchedSource) Open(ctx context.Context, parallelism int, restored [][]byte) ([]connector.Reader, error) {
	readers, err := s.Source.Open(ctx, parallelism, restored)
	for i, inner := range readers {
		watched := &watchedReader{Reader: inner}
		if s.reading != nil {
			s.reading.Add(1)
			watched.done = sync.OnceFunc(s.reading.Done)
		}
		readers[i] = watched
	}
	return readers, err
}

type watchedReader struct {
	connector.Reader
	done   func()
	splits []string
}

func (r *watchedReader) Read(ctx context.Context) (connector.Input, error) {
	input, err := r.Reader.Read(ctx)
	if input.Splits != nil {
		r.splits = input.Splits
	}
	switch topics, isTopics := r.Reader.(connector.BacklogReader); {
	case input.Paused == nil && !input.End:
	case isTopics && slices.ContainsFunc(r.splits, topics.HasBacklog):
		input = connector.PauseFor(10 * time.Millisecond)
	case r.done == nil:
		input = connector.Input{End: true}
	default:
		r.done()
	}
	return input, err
}
