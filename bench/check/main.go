// Command check times `fsqlc check` on generated repositories of two sizes each, and `fsqlc explain` of one job beside a cold Flink.
//
//	make build && go run ./bench/check
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var workloads = []struct {
	name, counts string
	sizes        [2]int
	files        func(size int) map[string]string
}{
	{"teams", "jobs", [2]int{100, 1000}, ofTeams},
	{"topics", "jobs over shared Kafka tables", [2]int{1250, 5000}, overTopics},
	{"paimon", "jobs over shared Paimon tables", [2]int{1250, 5000}, overPaimon},
	{"views", "views in a chain", [2]int{1000, 4000}, chainOfViews},
}

func main() {
	program := flag.String("fsqlc", "./fsqlc", "the `PROGRAM` to time")
	noFlink := flag.Bool("no-flink", false, "time only fsqlc")
	runs := flag.Int("runs", 7, "how often to run each command of fsqlc; the median counts")
	keep := flag.String("keep", "", "write the jobs to `DIR`, and leave them there")
	flag.Parse()
	if err := run(*program, *keep, max(*runs, 1), !*noFlink); err != nil {
		log.Fatal(err)
	}
}

func run(program, keep string, runs int, withFlink bool) error {
	scratch, err := os.MkdirTemp("", "fsqlc-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	root := cmp.Or(keep, scratch)
	fmt.Printf("| command | wall | CPU |\n|---|---|---|\n")
	summary := "\n"
	for _, w := range workloads {
		var checks []timing
		for _, size := range w.sizes {
			folder, label := filepath.Join(root, fmt.Sprint(w.name, "-", size)), fmt.Sprintf("%d %s", size, w.counts)
			if err := writeRepository(folder, w.files(size)); err != nil {
				return err
			}
			// The status of 0 shows that each job was planned.
			t, err := measure("`check`, "+label, runs, " 0 errors", program, "check", folder)
			if err != nil {
				return err
			}
			checks = append(checks, t)
		}
		summary += fmt.Sprintf("%d times the %s take %s.\n", w.sizes[1]/w.sizes[0], w.counts, checks[1].over(checks[0]))
	}
	if program, err = filepath.Abs(program); err != nil {
		return err
	}
	for _, jobs := range workloads[0].sizes {
		if err := measureReview(program, filepath.Join(root, fmt.Sprint("review-", jobs)), jobs, runs); err != nil {
			return err
		}
	}
	script := filepath.Join(root, "one.sql")
	if err := os.WriteFile(script, []byte(oneJob), 0o644); err != nil {
		return err
	}
	const planned = "== Optimized Execution Plan =="
	ours, err := measure("`explain`, one job", runs, planned, program, "explain", script)
	if err != nil {
		return err
	}
	if withFlink {
		flink, err := measureFlink(script, min(runs, 3), planned)
		if err != nil {
			return err
		}
		summary += "Beside `explain`, Flink takes " + flink.over(ours) + ".\n"
	}
	fmt.Print(summary)
	return nil
}

func measureFlink(script string, runs int, proof string) (timing, error) {
	built, err := exec.Command("go", "tool", "-n", "flink").Output()
	if err != nil {
		return timing{}, fmt.Errorf("building the flink tool: %w", err)
	}
	command := []string{strings.TrimSpace(string(built)), "ask", "--plan-only", script}
	// The first use installs Flink, which is not to be timed.
	if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
		return timing{}, fmt.Errorf("%w\n%s", err, output)
	}
	return measure("Flink from a cold start, the same job", runs, proof, command...)
}

type timing struct{ wall, cpu time.Duration }

func (t timing) over(base timing) string {
	return fmt.Sprintf("%.1f times the wall time and %.1f times the CPU",
		t.wall.Seconds()/base.wall.Seconds(), t.cpu.Seconds()/base.cpu.Seconds())
}

// measure prints the median time of a whole process, whose output must show that it did its work.
func measure(label string, runs int, proof string, command ...string) (timing, error) {
	var walls, cpus []time.Duration
	for range runs {
		process, start := exec.Command(command[0], command[1:]...), time.Now()
		output, err := process.CombinedOutput()
		walls = append(walls, time.Since(start))
		if err != nil || !strings.Contains(string(output), proof) {
			return timing{}, fmt.Errorf("%s ended with %v:\n%s", label, process.ProcessState, cmp.Or(string(output), fmt.Sprint(err)))
		}
		cpus = append(cpus, process.ProcessState.UserTime()+process.ProcessState.SystemTime())
	}
	slices.Sort(walls)
	slices.Sort(cpus)
	t := timing{walls[runs/2], cpus[runs/2]}
	fmt.Printf("| %s | %.1f ms | %.1f ms |\n", label, t.wall.Seconds()*1000, t.cpu.Seconds()*1000)
	return t, nil
}
