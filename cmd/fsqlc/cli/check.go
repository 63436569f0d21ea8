package cli

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/compile/finding"
	"github.com/fsqlc/fsqlc/internal/tool/check"
	"github.com/fsqlc/fsqlc/internal/tool/project"
	"github.com/fsqlc/fsqlc/internal/tool/upgrade"
	"github.com/fsqlc/fsqlc/internal/value/english"
)

func (a *app) checkCommand() *cobra.Command {
	var options check.Options
	var format, against string
	formats := slices.Sorted(maps.Keys(check.Formats()))
	command := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Validate and plan every script, and report what may go wrong",
		Long: "Validate and plan every .sql script at or under the paths, and report errors and findings.\n" +
			"Each script gets the catalogs, variables, settings and severities of the nearest " + project.FileName + ".\n" +
			"A comment such as `-- fsqlc:ignore unbounded-state` silences a finding.",
		RunE: func(command *cobra.Command, paths []string) (err error) {
			if len(paths) == 0 {
				paths = []string{"."}
			}
			write := check.Formats()[strings.ToLower(format)]
			if write == nil {
				return usagef("--format is one of %s", strings.Join(formats, ", "))
			}
			if options.Config, err = a.config(); err != nil {
				return err
			}
			if options.Stdin = a.stdin; os.Getenv("FSQLC_STACK") != "" {
				options.Stacks = a.stderr
			}
			defer collectSeldom(500)()
			report, err := check.Run(paths, options)
			if err != nil {
				return err
			}
			if against != "" {
				if err := a.subtractPast(command.Context(), report, against, paths, options); err != nil {
					return err
				}
			}
			if err := write(report, a.stdout); err != nil {
				return err
			}
			a.notef("%s", report.Totals())
			return checkStatus(report.Failures())
		},
	}
	flags := command.Flags()
	flags.StringVar(&format, "format", "text", "write the findings in `FORMAT`: "+strings.Join(formats, ", "))
	flags.StringVar(&against, "against", "", "report only the findings that `GITREF` does not have")
	flags.BoolVar(&options.Strict, "strict", false, "fail on warnings too")
	flags.StringVar(&options.Project, "project", "", "use `FILE` in the place of the nearest "+project.FileName)
	completeFlag(command, "format", formats...)
	return command
}

// subtractPast takes from a report what a check of the commit at which HEAD left ref finds too.
func (a *app) subtractPast(ctx context.Context, report *check.Report, ref string, paths []string, options check.Options) error {
	against := upgrade.Against{Ref: ref, MergeBase: true, Paths: paths, Config: options.Config, Notef: a.notef}
	return against.InPast(ctx, func(past upgrade.Past) error {
		if options.Config = past.Config; options.Project != "" {
			options.Project = past.Then(options.Project)
		}
		older, err := check.Run(past.Paths, options)
		if errors.Is(err, check.ErrNoScript) {
			return nil
		} else if err == nil {
			a.notef("left out %s that %s has too", english.Count(report.Subtract(older, past.Now), "finding"), ref)
		}
		return err
	})
}

func checkStatus(failures source.Diagnostics) exitStatus {
	switch {
	case len(failures) == 0:
		return exitOK
	case slices.ContainsFunc(failures, func(d *source.Diagnostic) bool { return d.Code == check.CodeFault }):
		return exitFault
	case slices.ContainsFunc(failures, func(d *source.Diagnostic) bool {
		return d.Code != source.CodeUnsupported && d.Code != finding.CodeUnplanned && d.Code != catalog.CodeNotChecked
	}):
		return exitFailed
	}
	return exitUnsupported
}
