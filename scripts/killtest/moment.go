package main

import (
	"context"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"time"
)

// moment is when a run is killed: some time after it has read rows and completed so many checkpoints, or after its start.
type moment struct {
	atStart     bool
	checkpoints int
	delay       time.Duration
}

// kills counts them by what the run was doing.
type kills struct {
	// atWork are those of a run that had read rows, and afterCommit those among them that had also committed some.
	atWork, afterCommit, atStart int
}

func (k *kills) add(more kills) {
	k.atWork, k.afterCommit, k.atStart = k.atWork+more.atWork, k.afterCommit+more.afterCommit, k.atStart+more.atStart
}

var (
	readRows      = regexp.MustCompile(`(?m)^fsqlc_rows_out_total\{.*Source.*\} [1-9]`)
	checkpointsOf = regexp.MustCompile(`(?m)^fsqlc_checkpoints_total (\d+)`)
)

// await returns at the moment, with the kind of kill that it makes, or when ctx is done.
func (m moment) await(ctx context.Context, metrics string) kills {
	const poll = 10 * time.Millisecond
	for !m.atStart && sleep(ctx, poll) {
		if working, checkpoints := progress(ctx, metrics); working && checkpoints >= m.checkpoints {
			break
		}
	}
	sleep(ctx, m.delay)
	switch working, checkpoints := progress(ctx, metrics); {
	case !working:
		return kills{atStart: 1}
	case checkpoints < 2: // The first is taken as the job starts.
		return kills{atWork: 1}
	}
	return kills{atWork: 1, afterCommit: 1}
}

func progress(ctx context.Context, metrics string) (working bool, checkpoints int) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+metrics+"/metrics", nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false, 0
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	if found := checkpointsOf.FindSubmatch(text); found != nil {
		checkpoints, _ = strconv.Atoi(string(found[1]))
	}
	return readRows.Match(text), checkpoints
}

func sleep(ctx context.Context, wait time.Duration) bool {
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
