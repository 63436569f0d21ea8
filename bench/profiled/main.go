// Profiled is fsqlc that leaves a CPU profile of each run in the folder $FSQLC_PROFILES. `make profile` uses it.
package main

import (
	"context"
	"log"
	"os"
	"runtime/pprof"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/cmd/fsqlc/cli"
)

func main() {
	file, err := os.CreateTemp(os.Getenv("FSQLC_PROFILES"), "*.pprof")
	if err == nil {
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		log.Fatal(err)
	}
	status := cli.Run(context.Background(), fsqlc.Config{}, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	pprof.StopCPUProfile()
	os.Exit(status)
}
