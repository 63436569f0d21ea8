package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/internal/plan/plandiff"
	"github.com/fsqlc/fsqlc/internal/tool/manifest"
)

func (a *app) manifestCommand() *cobra.Command {
	var options manifest.Options
	var output, baseline string
	command := &cobra.Command{
		Use:   "manifest JOB [-o job.yaml]",
		Short: "Write a FlinkDeployment and its ConfigMap, for the Flink Kubernetes Operator",
		Long: "Write a ConfigMap that holds the job's plan, and a FlinkDeployment that runs it and upgrades it through savepoints.\n" +
			"Neither holds a secret. Flink finds state by node id, so give the deployed plan as --baseline.",
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return a.manifest(args[0], output, baseline, options) },
	}
	flags := command.Flags()
	flags.StringVarP(&output, "output", "o", "", "write to `FILE` and not to standard output")
	flags.StringVar(&baseline, "baseline", "", "keep the node ids of the plan in `FILE` (default: the plan in the file that -o replaces)")
	flags.StringVar(&options.Name, "name", "", "the `NAME` of the deployment (default: that in the file that -o replaces, pipeline.name, or the file's)")
	flags.StringVar(&options.Namespace, "namespace", "", "the `NAMESPACE` of both resources")
	flags.StringVar(&options.Image, "image", "", "the `IMAGE` that holds Flink and the job's connectors and functions")
	flags.StringVar(&options.ServiceAccount, "service-account", "flink", "the service `ACCOUNT` of the JobManager")
	flags.StringVar(&options.StateDir, "state-dir", "", "keep checkpoints and savepoints under `URI`, unless the script says where")
	return command
}

func (a *app) manifest(path, output, baseline string, options manifest.Options) error {
	if options.Name != "" && options.Name != manifest.NameFor(options.Name) {
		return usagef("--name must be one that Kubernetes and the operator take, such as %s", manifest.NameFor(options.Name))
	}
	session, script, err := a.load(path)
	if err != nil {
		return err
	}
	jobs, err := jobsOf(script, path)
	if err != nil {
		return err
	}
	if len(jobs) > 1 {
		return usagef("%s has %d jobs, and a deployment runs one; put the INSERTs in a statement set", path, len(jobs))
	}
	job := jobs[0]
	if err := a.number(session, jobs, compileFlags{baseline: baseline}); err != nil {
		return err
	}
	if isFile(output) {
		deployed, err := readManifest(output)
		switch {
		case err == nil && baseline == "" && job.Logical != nil:
			if err := a.keepDeployedIDs(session, job, deployed.Plan); err != nil {
				return err
			}
		case baseline == "" && job.Logical != nil:
			return fmt.Errorf("%w; give --baseline for the node ids, or delete the file", err)
		}
		// Under another name the operator would start a second job, with no state.
		options.Name, options.Namespace = cmp.Or(options.Name, deployed.Name), cmp.Or(options.Namespace, deployed.Namespace)
	}
	if job.Logical == nil {
		job.Settings = plandiff.RecordedSettings(job.Plan).Merged(job.Settings)
		a.notef("A plan holds only the settings that a restore depends on. Give the others, such as the checkpoint interval, with -D.")
	}
	stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	options.Name = manifest.NameFor(cmp.Or(options.Name, settings.JobName.Get(job.Settings), stem))
	options.Secrets = session.ResolvedSecrets(job)
	m, err := manifest.New(job, options)
	if err != nil {
		return err
	}
	for _, note := range m.Notes {
		a.notef("%s", note)
	}
	return a.write(output, m.YAML)
}

func readManifest(path string) (manifest.Deployed, error) {
	file, err := fsqlc.ReadFile(path)
	if err != nil {
		return manifest.Deployed{}, err
	}
	return manifest.Read(file)
}

// keepDeployedIDs takes the plan in an earlier manifest as the baseline.
func (a *app) keepDeployedIDs(session *fsqlc.Session, job *fsqlc.Job, plan *source.File) error {
	old, err := session.ReadPlan(plan)
	if err != nil {
		return err
	}
	diff := plandiff.Compare(old.Plan, job.Plan)
	a.warnOfUnsafe(diff, job, plan.Name)
	diff.KeepIDs()
	return nil
}

// write writes a whole file or, where path is "", to standard output.
func (a *app) write(path string, data []byte) error {
	if path != "" {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		return maybe.WriteFile(path, data, 0o666)
	}
	_, err := a.stdout.Write(data)
	return err
}
