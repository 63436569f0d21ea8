package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fsqlc/fsqlc/golden/internal/conformance"
	"github.com/fsqlc/fsqlc/internal/tool/realflink"
)

func (t *tool) askCommand() *cobra.Command {
	var (
		request  = realflink.Request{Inspect: true, Settings: map[string]string{}}
		stop     realflink.Stop
		settings []string
	)
	command := &cobra.Command{
		Use:   "ask FILE...",
		Short: "Print what Flink makes of SQL scripts, or of plans in .json files",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			for _, setting := range settings {
				key, value, ok := strings.Cut(setting, "=")
				if !ok {
					return errors.New("-D takes a key, an equals sign and a value")
				}
				request.Settings[key] = value
			}
			if stop.Folder != "" {
				request.Stop = &stop
			}
			return t.withJVM(command.Context(), func(jvm *realflink.JVM) error {
				for _, path := range paths {
					if err := askAbout(jvm, request, path); err != nil {
						return err
					}
				}
				return nil
			})
		},
	}
	flags := command.Flags()
	flags.StringArrayVarP(&settings, "define", "D", nil, "set `key=value` (repeatable)")
	flags.BoolVar(&request.PlanOnly, "plan-only", false, "do not run the job")
	flags.DurationVar(&request.Timeout, "timeout", realflink.DefaultTimeout, "how long a job may run")
	flags.StringVar(&request.Restore, "from", "", "start from the `SAVEPOINT`")
	flags.BoolVar(&request.AllowNonRestoredState, "allow-non-restored-state", false, "drop state for which the job has no use")
	flags.StringVar(&stop.Folder, "savepoint", "", "stop the job with a savepoint in `DIR`")
	flags.IntVar(&stop.AfterRows, "after-rows", 0, "take the savepoint once the sources have emitted `N` rows")
	flags.BoolVar(&stop.Drain, "drain", false, "close every window before the savepoint")
	flags.BoolVar(&stop.Native, "native", false, "write the savepoint in the state backend's own format")
	command.MarkFlagsRequiredTogether("savepoint", "after-rows")
	return command
}

func askAbout(jvm *realflink.JVM, request realflink.Request, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if filepath.Ext(path) == ".json" {
		request.Plan = string(text)
	} else {
		request.Statements = conformance.Statements(string(text))
	}
	answer, err := jvm.Ask(request)
	if err != nil {
		return err
	}
	fmt.Printf("#### %s\n", path)
	if answer.Rejected != "" && answer.Statement < len(request.Statements) {
		fmt.Printf("-- statement --\n%s\n", request.Statements[answer.Statement])
	}
	for _, part := range [][2]string{
		{"rejected", answer.Rejected}, {"sink", answer.Sink}, {"describe", answer.Describe}, {"explain", answer.Explain},
		{"explain-changelog", answer.ExplainChangelog}, {"plan", answer.Plan}, {"not-compilable", answer.NotCompilable},
		{"printed", answer.Printed}, {"fails", answer.Fails}, {"savepoint", answer.Savepoint},
	} {
		if part[1] != "" {
			fmt.Printf("-- %s --\n%s\n", part[0], strings.TrimRight(part[1], "\n"))
		}
	}
	return nil
}

func (t *tool) serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Answer requests, as lines of JSON on stdin, for programs that are not written in Go",
		Long:  "Answer each line of JSON on stdin with one on stdout. internal/tool/realflink/request.go has the fields.",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return t.withJVM(command.Context(), serve) },
	}
	command.Flags().StringVar(&t.Heap, "heap", "", "tune the JVM for throughput, with a heap of this `SIZE`, such as 10g")
	command.Flags().StringVar(&t.Java, "java", "", "add the Java sources and the resources in `DIR` to the class path")
	return command
}

func serve(jvm *realflink.JVM) error {
	requests, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	requests.DisallowUnknownFields()
	for {
		var request realflink.Request
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		answer, err := jvm.Ask(request)
		if err != nil {
			return err
		}
		if err := answers.Encode(answer); err != nil {
			return err
		}
	}
}
