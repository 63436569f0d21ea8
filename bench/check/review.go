package main

import (
	"fmt"
	"os/exec"
	"strings"
)

const jobTest = `catalogs: [../catalog.sql]
tests:
  - name: no order, no row
    rows: {orders_@: []}
    expect: {result_#: {table: []}}
`

// measureReview times the other commands that a pull request runs, where it has edited every job of ofTeams.
func measureReview(program, folder string, jobs, runs int) error {
	files := ofTeams(jobs)
	for job := range jobs {
		files[numbered(job).Replace("team-@/job-#.test.yaml")] = numbered(job).Replace(jobTest)
	}
	if err := writeRepository(folder, files); err != nil {
		return err
	}
	for _, arguments := range []string{"init", "add .", "-c user.name=bench -c user.email=bench@example.com commit --allow-empty -m jobs"} {
		if output, err := exec.Command("git", append([]string{"-C", folder}, strings.Fields(arguments)...)...).CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w\n%s", arguments, err, output)
		}
	}
	for name, text := range files {
		files[name] = strings.ReplaceAll(text, "ts - INTERVAL '5' SECOND", "ts - INTERVAL '6' SECOND")
	}
	if err := writeRepository(folder, files); err != nil {
		return err
	}
	for _, c := range []struct{ command, proof string }{
		{"diff --against HEAD .", "no state is lost"}, {"test .", fmt.Sprint(jobs, " passed")}, {"graph --format json .", "result-0"},
	} {
		label := fmt.Sprintf("`%s`, %d jobs", strings.Fields(c.command)[0], jobs)
		if _, err := measure(label, runs, c.proof, append([]string{"env", "-C", folder, program}, strings.Fields(c.command)...)...); err != nil {
			return err
		}
	}
	return nil
}
