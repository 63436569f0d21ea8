package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"

	"github.com/fsqlc/fsqlc/golden"
	"github.com/fsqlc/fsqlc/internal/tool/inorder"
	"github.com/fsqlc/fsqlc/internal/tool/junit"
)

func (a *app) testCommand() *cobra.Command {
	options := golden.Options{Sessions: &golden.Sessions{}}
	var only, junitPath string
	command := &cobra.Command{
		Use:   "test PATH...",
		Short: "Run jobs on the fixtures of *" + golden.Suffix + " files, and compare their rows and plans",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) (err error) {
			if options.Config, err = a.config(); err != nil {
				return err
			}
			files, err := golden.Find(paths...)
			if err != nil {
				return err
			}
			var report junit.Report
			defer collectSeldom(400)()
			for path, cases := range inorder.Map(files, func(path string) []junit.Case { return a.testFile(command.Context(), path, only, options) }) {
				a.printCases(path, cases)
				report.Add(path, cases)
			}
			if report.Tests == 0 && len(files) > 0 {
				return fmt.Errorf("no test has '%s' in its name", only)
			}
			return a.endTests(report, junitPath)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&options.Update, "update", false, "rewrite the files to expect what comes out")
	flags.StringVar(&only, "run", "", "run only the tests whose name holds `TEXT`")
	flags.StringVar(&junitPath, "junit", "", "also write a JUnit report to `FILE`")
	return command
}

// testFile runs the cases of a file. A file that cannot be read or saved counts as one failed case.
func (a *app) testFile(ctx context.Context, path, only string, options golden.Options) (cases []junit.Case) {
	add := func(name string, result golden.Result) {
		c := junit.Case{Name: name, Elapsed: result.Elapsed}
		if result.Err != nil {
			c.Failure = golden.Report(result.Err)
		}
		cases = append(cases, c)
	}
	suite, err := golden.Load(path)
	if err == nil {
		options.Config, err = a.workspaces.Configure(options.Config, path)
	}
	if err == nil {
		for _, c := range suite.Cases {
			if strings.Contains(c.Name, only) {
				add(c.Name, c.Run(ctx, options))
			}
		}
		err = suite.Save()
	}
	if err != nil {
		add("the file", golden.Result{Err: err})
	}
	return cases
}

func (a *app) printCases(path string, cases []junit.Case) {
	a.printing.Lock()
	defer a.printing.Unlock()
	for _, c := range cases {
		if c.Failure == "" {
			fmt.Fprintf(a.stdout, "ok    %s: %s\n", path, c.Name)
		} else {
			fmt.Fprintf(a.stdout, "FAIL  %s: %s\n%s", path, c.Name, c.Failure)
		}
	}
}

func (a *app) endTests(report junit.Report, junitPath string) error {
	if junitPath != "" {
		if err := maybe.WriteFile(junitPath, report.XML(), 0o644); err != nil {
			return err
		}
	}
	if report.Tests == 0 {
		return fmt.Errorf("no test was found: the name of a test file ends with %s", golden.Suffix)
	}
	fmt.Fprintf(a.stdout, "%d passed, %d failed\n", report.Tests-report.Failures, report.Failures)
	if report.Failures > 0 {
		return exitStatus(exitFailed)
	}
	return nil
}
