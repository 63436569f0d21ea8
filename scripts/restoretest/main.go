// Restoretest tries the verdicts of fsqlc diff. It stops jobs at a savepoint, restores that into edited jobs,
// and compares their rows with what the verdicts promised.
//
//	go run ./scripts/restoretest -n 5000 -seed 1          random edits, on the runner
//	go run ./scripts/restoretest -n 500 -flink            the same on Flink, with scripts/services.sh start kafka
//	go run ./scripts/restoretest -n 300 -migrations       edits that migrate; with an even seed, Flink saves RocksDB's own files
//	go run ./scripts/restoretest -n 100 -handovers        jobs that move from the runner to Flink and back; needs Kafka
//	go run ./scripts/restoretest -listed [-only TEXT]     the edits of the package's own tests, on Flink
//	go run ./scripts/restoretest -moves [-only TEXT]      each stateful operator, from one Flink to the later ones; needs Kafka
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/fsqlc/fsqlc/internal/tool/editsearch"
)

var (
	count   = flag.Int("n", 1000, "the number of random edits")
	seed    = flag.Uint64("seed", 1, "the seed of the first round; the next has the next")
	onFlink = flag.Bool("flink", false, "run the jobs on Flink, and not on the runner")
	version = flag.String("version", "", "the version of Flink")
	brokers = flag.String("brokers", "127.0.0.1:19092", "the Kafka broker for Flink's tables")
	waivers = flag.Bool("waivers", true, "also try each unsafe edit with its verdicts waived")
	verbose = flag.Bool("v", false, "show a line for each edit, and each needless verdict in full")
	jobs    = flag.Int("jobs", 20, "the number of jobs in a round")
	edits   = flag.Int("edits", 5, "the number of edits of each job")
	listed  = flag.Bool("listed", false, "try the listed edits, and no random ones")
	moves   = flag.Bool("moves", false, "restore the listed jobs on later versions of Flink")
	backend = flag.String("backend", "hashmap", "Flink's state backend for the listed edits")
	only    = flag.String("only", "", "try only the listed edits whose job or name has this text")

	migrations = flag.Bool("migrations", false, "try only edits that migrate, of jobs with wide states")
	handovers  = flag.Bool("handovers", false, "move random jobs from the runner to Flink and back")
	bare       = flag.Bool("bare", false, "start Flink's old jobs from bare SQL, and adopt their savepoints")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	run := search
	if *listed {
		run = func(context.Context) error { return tryListed(*backend, *only) }
	}
	if *moves {
		run = func(ctx context.Context) error { return tryMoves(ctx, *backend, *only, *brokers) }
	}
	if *handovers {
		run = handOver
	}
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func search(ctx context.Context) (err error) {
	round := editsearch.Round{Engine: editsearch.Runner{}, Seed: *seed, Edits: max(*edits, 1), Waivers: *waivers, Migrations: *migrations}
	flink := &editsearch.Flink{}
	if *onFlink {
		if flink, err = editsearch.StartFlink(ctx, *version, *brokers); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, flink.Close(context.WithoutCancel(ctx))) }()
		flink.Bare, round.Engine = *bare, flink
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	var tally editsearch.Tally
	faults := 0
	for left := *count; left > 0 && err == nil; left, round.Seed = left-round.Jobs*round.Edits, round.Seed+1 {
		round.Jobs = min(max(*jobs, 1), (left+round.Edits-1)/round.Edits)
		flink.Native = *migrations && round.Seed%2 == 0
		err = round.Run(ctx, func(t *editsearch.Trial) {
			if ctx.Err() != nil {
				return
			}
			if tally.Add(t); t.Outcome.Fails() {
				faults++
			}
			if t.Outcome.Fails() || *verbose && t.Outcome == editsearch.Needless {
				fmt.Println(t)
			} else if *verbose {
				fmt.Printf("seed %d, trial %d: %v: %s. %s\n", t.Seed, t.Number, t.Outcome, strings.Join(t.Edit.Steps, "; "), t.Why)
			}
		})
	}
	if fmt.Println(&tally); err == nil && faults > 0 {
		return fmt.Errorf("%d promises did not hold", faults)
	}
	return err
}
