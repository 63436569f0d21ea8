package runner

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/runner/connector"
)

// restartStrategy is told of each failure, and says how long to wait or that the job ends.
type restartStrategy func(now time.Time) (delay time.Duration, restarts bool)

func newRestartStrategy(s settings.Settings) (restartStrategy, error) {
	switch name := settings.RestartStrategy.Get(s); strings.ReplaceAll(name, "-", "") {
	case "exponentialdelay":
		return exponentialDelay(s), nil
	case "fixeddelay":
		left := settings.FixedRestartAttempts.Get(s)
		return func(time.Time) (time.Duration, bool) {
			left--
			return settings.FixedRestartDelay.Get(s), left >= 0
		}, nil
	case "failurerate":
		var failures []time.Time
		return func(now time.Time) (time.Duration, bool) {
			failures = slices.DeleteFunc(append(failures, now), func(at time.Time) bool { return now.Sub(at) > settings.FailureRateInterval.Get(s) })
			return settings.FailureRateDelay.Get(s), int64(len(failures)) <= settings.FailureRateLimit.Get(s)
		}, nil
	case "disable", "off", "none":
		return func(time.Time) (time.Duration, bool) { return 0, false }, nil
	default:
		return nil, source.Unsupportedf(source.Span{}, "the restart strategy %s, a Java class,", name)
	}
}

func exponentialDelay(s settings.Settings) restartStrategy {
	var attempts int64
	var backoff float64
	var restarted time.Time
	longest := float64(settings.MaxBackoff.Get(s))
	return func(now time.Time) (time.Duration, bool) {
		if now.Sub(restarted) >= settings.BackoffReset.Get(s) || attempts == 0 {
			attempts, backoff = 0, float64(settings.InitialBackoff.Get(s))
		}
		delay := time.Duration(min(backoff*(1+settings.BackoffJitter.Get(s)*(2*rand.Float64()-1)), longest))
		attempts, backoff, restarted = attempts+1, min(backoff*settings.BackoffMultiplier.Get(s), longest), now.Add(delay)
		return delay, attempts <= settings.BackoffAttempts.Get(s)
	}
}

// runWithRestarts tries the job until it ends, or fails for a reason that a restart does not cure.
func (j *Job) runWithRestarts(ctx context.Context) error {
	var firstFailure time.Time
	for {
		err := j.withoutSecrets(j.runAttempt(ctx))
		if err == nil && j.runsAgain {
			continue
		}
		if err == nil || ctx.Err() != nil || !connector.IsPassing(err) {
			return err
		}
		now := j.options.Clock.Now()
		if firstFailure = cmp.Or(firstFailure, now); !j.canRestart(now.Sub(firstFailure)) {
			return err
		}
		delay, restarts := j.config.restart(now)
		if !restarts {
			return err
		}
		warning := source.Warningf(source.Span{}, "restarting", "%v", err)
		if found := source.DiagnosticsOf(err); found != nil {
			warning.Span, warning.Message = found[0].Span, found[0].Message
		}
		j.options.Warn(warning.WithHelp("the job restarts in %s; '%s' says how often it tries", delay.Round(time.Millisecond), settings.RestartStrategy.Name))
		if !j.waitUntil(ctx, now.Add(delay)) {
			return err
		}
		j.progress.update(func(r *Report) { r.Restarts++ })
	}
}

// startPatience lets a server start beside the job, or start again. After that, a wrong address is more likely.
const startPatience = 30 * time.Second

// canRestart is false where a restart would write rows twice. By default, a job that has no checkpoint
// restarts only for a while after its first failure, and not at all where it only prints.
func (j *Job) canRestart(sinceFirstFailure time.Duration) bool {
	patient := sinceFirstFailure < startPatience
	if j.folderPath != "" {
		return j.config.restartIsSet || j.hasCheckpoint || patient
	}
	return !j.committed && len(j.collectors()) == 0 && (j.config.restartIsSet || patient && j.onlyExternal)
}

func (j *Job) waitUntil(ctx context.Context, at time.Time) bool {
	ring, stop := j.options.Clock.Alarm(at)
	defer stop()
	select {
	case <-ring:
	case <-j.options.Stop:
	case <-ctx.Done():
	}
	j.awaitTurn("the job")
	select {
	case <-j.options.Stop:
		return false
	default:
		return ctx.Err() == nil
	}
}
