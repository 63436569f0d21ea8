package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/fsqlc/fsqlc/internal/tool/editsearch"
)

// handOver moves random jobs from the runner to Flink and back. With an even seed, Flink saves RocksDB's own files.
func handOver(ctx context.Context) (err error) {
	flink, err := editsearch.StartFlink(ctx, *version, *brokers)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, flink.Close(context.WithoutCancel(ctx))) }()
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	var moved, edited, onKafka, refused, faults int
	for round := *seed; moved+faults < *count && err == nil; round++ {
		flink.Native = round%2 == 0
		err = flink.HandOver(ctx, round, min(max(*jobs, 1), *count-moved-faults), func(h *editsearch.Handover) {
			switch {
			case h.Why != "":
				faults++
				fmt.Println(h)
			case h.Refused != "":
				if refused++; *verbose {
					fmt.Printf("seed %d, job %d: %s\n", h.Seed, h.Number, h.Refused)
				}
			default:
				if moved++; h.Edited {
					edited++
				}
				if h.FromKafka && h.ToKafka {
					onKafka++
				}
			}
		})
	}
	fmt.Printf("%d jobs moved to Flink and back, %d of them from Kafka to Kafka and %d with an edit; %d were refused, and %d WENT WRONG\n", moved, onKafka, edited, refused, faults)
	if err == nil && faults > 0 {
		return fmt.Errorf("%d jobs went wrong", faults)
	}
	return err
}
