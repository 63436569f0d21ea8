package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/internal/tool/upgrade"
)

func (a *app) diffCommand() *cobra.Command {
	against := upgrade.Against{Load: a.loadScript, Notef: a.notef}
	var format, from string
	var waivers []string
	var migrate bool
	formats := slices.Sorted(maps.Keys(upgrade.Formats()))
	command := &cobra.Command{
		Use:   "diff OLD NEW | diff --against GITREF [PATH...]",
		Short: "Show what changed in a job's plan, and whether its state restores",
		Long: "Show what changed between two versions of a job, scripts or plans, and say for each operator that keeps state\n" +
			"whether it restores. The status is 1 where state would be lost, refused or misread, or results would be wrong,\n" +
			"and 3 where a job changed and cannot be compared.",
		RunE: func(command *cobra.Command, args []string) (err error) {
			write := upgrade.Formats()[strings.ToLower(format)]
			switch {
			case write == nil:
				return usagef("--format is one of %s", strings.Join(formats, ", "))
			case against.Ref == "" && len(args) != 2:
				return usagef("diff takes OLD and NEW, or --against GITREF")
			}
			if against.Config, err = a.config(); err != nil {
				return err
			}
			if against.From, err = targetNamed(from); err != nil {
				return err
			}
			defer collectSeldom(200)()
			var compared *upgrade.Comparison
			if against.Paths = args; against.Ref != "" {
				compared, err = against.Compare(command.Context())
			} else {
				compared, err = upgrade.Files(a.loadScript, against.Config, against.From, args[0], args[1])
			}
			if err != nil {
				return err
			}
			if compared.Waive(waivers...); migrate {
				compared.AcceptMigrations()
			}
			if err := write(compared, a.stdout); err != nil {
				return err
			}
			if compared.FromScripts {
				a.notef("On Flink these verdicts hold for a plan that is compiled with the deployed plan as its baseline.\n" +
					"A job that was started from bare SQL has no stable ids, and no edit of it is sure to restore.")
			}
			return diffStatus(compared)
		},
	}
	flags := command.Flags()
	flags.StringVar(&against.Ref, "against", "", "compare the scripts under the paths, and their plans, with their versions at `GITREF`")
	flags.BoolVar(&against.MergeBase, "merge-base", true, "compare with the commit at which HEAD left GITREF, and not with GITREF itself")
	flags.StringVar(&from, "from-flink", "", "take the old side to run on Flink `VERSION`, whatever its project says")
	flags.StringVar(&format, "format", "text", "write in `FORMAT`: "+strings.Join(formats, ", "))
	flags.StringArrayVar(&waivers, "waive", nil, "accept the one unsafe change that `TOKEN` names (repeatable)")
	flags.BoolVar(&migrate, "migrate", false, "pass edits that migrate, since the deployment rewrites the savepoint")
	completeFlag(command, "format", formats...)
	return command
}

func (a *app) loadScript(config fsqlc.Config, path string) (*fsqlc.Script, error) {
	file, err := a.read(path)
	if err != nil {
		return nil, err
	}
	// The jobs of a workspace share its catalogs, which are loaded once.
	w, err := a.workspaces.Of(config, path, nil)
	if err == nil {
		err = w.Start()
	}
	if err != nil {
		return nil, err
	}
	return w.Session(path, config.Warn).Load(file)
}

func diffStatus(compared *upgrade.Comparison) exitStatus {
	status := exitStatus(exitOK)
	for _, job := range compared.Jobs {
		switch {
		case !job.Fails():
		case job.Skipped == nil || job.Skipped.Invalid:
			return exitFailed
		default:
			status = exitUnsupported
		}
	}
	return status
}
