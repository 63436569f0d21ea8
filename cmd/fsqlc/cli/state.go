package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/internal/savepoint"
	"github.com/fsqlc/fsqlc/internal/tool/status"
	"github.com/fsqlc/fsqlc/runner"
	"github.com/fsqlc/fsqlc/vfs"
)

type stateFlags struct {
	verify, plan bool
	query        string
	old          oldJob
}

func (a *app) stateCommand() *cobra.Command {
	var f stateFlags
	command := &cobra.Command{
		Use:   "state PATH",
		Short: "List and inspect checkpoints and savepoints, the runner's or Flink's",
		Long: "List the checkpoints and savepoints in a folder, and show the nodes of its latest checkpoint.\n" +
			"PATH is a checkpoint folder, a savepoint, or one manifest.\n" +
			"For one of Flink's savepoints, show the keys and bytes of each operator, its states as tables, and Kafka's offsets.",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			switch files, path, err := a.locate(args[0]); {
			case err != nil:
				return err
			case savepoint.IsAt(files, path):
				return a.showFlinkState(command.Context(), files, path, f)
			case f.old.path != "":
				return usagef("--job is for Flink's savepoints, and %s has no %s", args[0], savepoint.MetadataFile)
			case f.query != "":
				return a.queryCheckpoint(command.Context(), files, path, f.query)
			case f.plan:
				return a.printStoredPlan(files, path)
			default:
				return a.showState(command.Context(), files, path, f.verify)
			}
		},
	}
	flags := command.Flags()
	flags.BoolVar(&f.verify, "verify", false, "read all state, check its checksums and count its records")
	flags.BoolVar(&f.plan, "plan", false, "print the plan that the job ran, for diff or explain")
	flags.StringVar(&f.query, "query", "", "run `SQL` over the keyed states, as tables; SHOW TABLES lists them")
	flags.StringVar(&f.old.path, "job", "", "name the columns of Flink's savepoint after the plan or script `JOB` that took it")
	flags.StringToIntVar(&f.old.matches, "match", nil, matchUsage)
	command.MarkFlagsMutuallyExclusive("verify", "plan", "query")
	return command
}

func (a *app) printStoredPlan(files vfs.FS, path string) error {
	m, err := runner.LoadCheckpoint(files, path)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := json.Indent(&text, m.Plan, "", "  "); err != nil {
		return err
	}
	_, err = fmt.Fprintln(a.stdout, &text)
	return err
}

func (a *app) showState(ctx context.Context, files vfs.FS, path string, verify bool) error {
	paths := []string{path}
	var savepoints []string
	if info, err := files.Stat(path); err == nil && info.IsDir() {
		if paths, savepoints, err = runner.ListCheckpoints(files, path); err != nil {
			return err
		}
	}
	if len(savepoints) > 0 && len(paths) == 0 {
		return a.listCheckpoints(files, savepoints)
	}
	latest, err := runner.LoadCheckpoint(files, path)
	if err != nil && len(paths)+len(savepoints) <= 1 {
		return err
	}
	listErr := a.listCheckpoints(files, append(paths, savepoints...))
	if err == nil {
		err = a.showNodes(ctx, latest, verify)
	}
	if err != nil {
		return err
	}
	return listErr
}

// listCheckpoints goes on past one that is damaged, and returns what was wrong with those.
func (a *app) listCheckpoints(files vfs.FS, paths []string) error {
	var damaged source.Diagnostics
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tTAKEN (UTC)\tSIZE\tJOB")
	for _, path := range paths {
		m, err := runner.LoadCheckpoint(files, path)
		if damaged.AddError(err, source.Span{}, runner.CodeDamagedCheckpoint); err != nil {
			fmt.Fprintf(table, "%s\t\t\tunreadable\n", filepath.Base(path))
			continue
		}
		stage := "under way"
		if m.Finished {
			stage = "finished"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", filepath.Base(path), m.Time.Format(time.DateTime), status.Bytes(m.Bytes()), stage)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return damaged.Err()
}

func (a *app) showNodes(ctx context.Context, m *runner.Checkpoint, verify bool) error {
	fmt.Fprintf(a.stdout, "\n%s holds:\n", filepath.Base(m.Path))
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NODE\tSUBTASKS\tWATERMARK\tSIZE\tCONTENTS")
	for _, n := range m.Nodes {
		watermark, size, contents := status.Watermark(n.Watermark), n.Bytes(), stateNames(n.Schema)
		if n.Data != nil {
			watermark, size, contents = "", int64(len(bytes.Join(n.Data, nil))), "position or commit"
		} else if n.Schema == nil {
			continue
		} else if verify {
			records, err := runner.VerifyState(ctx, m, &n)
			if err != nil {
				return err
			}
			contents += fmt.Sprintf(" (%s records, verified)", status.Count(records))
		}
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%s\n", n.Name, n.Parallelism, watermark, status.Bytes(size), contents)
	}
	return table.Flush()
}

func stateNames(schema []string) string {
	var names []string
	for _, line := range schema {
		if declared, _, _ := strings.Cut(line, " words="); !strings.HasPrefix(declared, "keys ") {
			names = append(names, declared)
		}
	}
	return strings.Join(names, ", ")
}
