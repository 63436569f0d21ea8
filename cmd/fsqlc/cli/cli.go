// Package cli is the fsqlc command line. A program with rules, functions, connectors or findings of
// its own calls Main with them.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/compile"
	"github.com/fsqlc/fsqlc/internal/plan/console"
	"github.com/fsqlc/fsqlc/internal/tool/manifest"
	"github.com/fsqlc/fsqlc/internal/tool/workspace"
	"github.com/fsqlc/fsqlc/rules"
)

// Main runs the command line of the process, and exits. Flags add to what config holds.
func Main(config fsqlc.Config) {
	os.Exit(Run(context.Background(), config, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// Run runs one command line, and returns its exit status.
func Run(ctx context.Context, config fsqlc.Config, args []string, stdin io.Reader, stdout, stderr io.Writer) (status int) {
	a := &app{base: config, stdin: stdin, stdout: stdout, stderr: stderr}
	defer func() {
		if value := recover(); value != nil {
			status = a.exit(source.NewFault("the command", value))
		}
	}()
	root := a.rootCommand()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err != nil && !a.started {
		err = usageError{err}
	}
	return a.exit(err)
}

// app is one run of the command line: its streams, and the flags that every command takes.
type app struct {
	base           fsqlc.Config
	stdin          io.Reader
	stdout, stderr io.Writer
	printing       sync.Mutex

	catalogs, settings, variables, disabledRules []string
	workspaces                                   workspace.Cache
	flink                                        string
	// runsJobs says that the command runs the scripts that it loads, so their plans may depend on the data.
	runsJobs bool
	// started says that the command line was understood.
	started bool
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "fsqlc",
		Short: "A compiler, CI tool and runner for Apache Flink SQL",
		Long: "fsqlc validates, explains, compiles and runs Apache Flink SQL, with no JVM and no cluster.\n" +
			"A JOB is a .sql script, a compiled plan in a .json file, or - for standard input.",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			err := errors.Join(command.ValidateRequiredFlags(), command.ValidateFlagGroups())
			a.started = err == nil
			return err
		},
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	flags := root.PersistentFlags()
	flags.StringArrayVar(&a.catalogs, "catalog", nil, "read tables, views and functions from a YAML or SQL `FILE` (repeatable)")
	flags.StringArrayVarP(&a.settings, "define", "D", nil, "set `key=value`, as SET does (repeatable)")
	flags.StringArrayVar(&a.variables, "var", nil, "fill ${NAME} from `NAME=value` (repeatable)")
	flags.StringArrayVar(&a.disabledRules, "disable-rule", nil, "switch off the optional optimizer rule `NAME` (repeatable)")
	flags.StringVar(&a.flink, "flink", "", fmt.Sprintf("compile for Flink `VERSION`: %s (default %s)", settings.FlinkTargetList(), settings.DefaultFlink))
	root.AddCommand(a.commands()...)
	addCompletion(root)
	return root
}

// config returns the program's own configuration with the common flags on top.
func (a *app) config() (config fsqlc.Config, err error) {
	config = a.base
	config.Warn = a.print
	flink, err := targetNamed(a.flink)
	if err != nil {
		return config, err
	}
	config.Flink = cmp.Or(flink, config.Flink)
	if config.Settings, err = withAssignments(config.Settings, a.settings, "-D"); err != nil {
		return config, err
	}
	if err := config.Settings.CheckAll(); err != nil {
		return config, usageError{err}
	}
	if config.Variables, err = withAssignments(config.Variables, a.variables, "--var"); err != nil {
		return config, err
	}
	if config.Rules == nil {
		config.Rules = rules.Default()
	}
	if config.Rules, err = config.Rules.Disable(a.disabledRules...); err != nil {
		return config, usageError{err}
	}
	config.Catalogs = slices.Clone(config.Catalogs)
	for _, path := range a.catalogs {
		file, err := fsqlc.ReadFile(path)
		if err != nil {
			return config, err
		}
		config.Catalogs = append(config.Catalogs, file)
	}
	return config, nil
}

// targetNamed reads the value of a flag, which is 0 where it is left out.
func targetNamed(text string) (settings.FlinkVersion, error) {
	if text == "" {
		return 0, nil
	}
	flink, err := settings.ParseFlinkVersion(text)
	if err != nil {
		return 0, usageError{err}
	}
	return flink, flink.CheckTarget()
}

func withAssignments(base map[string]string, assignments []string, flag string) (map[string]string, error) {
	values := map[string]string{}
	maps.Copy(values, base)
	for _, assignment := range assignments {
		name, value, ok := strings.Cut(assignment, "=")
		if !ok || name == "" {
			// What was typed may be a secret, so it is not repeated.
			return nil, usagef("%s takes a name, an equals sign and a value", flag)
		}
		values[name] = value
	}
	return values, nil
}

// read returns the file that a JOB argument names.
func (a *app) read(path string) (*source.File, error) {
	if path == "-" {
		return compile.Read("<stdin>", a.stdin)
	}
	return manifest.Unwrapped(fsqlc.ReadFile(path))
}

// load compiles a JOB argument in a new session.
func (a *app) load(path string) (*fsqlc.Session, *fsqlc.Script, error) {
	config, err := a.config()
	if err != nil {
		return nil, nil, err
	}
	return a.loadWith(config, path)
}

func (a *app) loadWith(config fsqlc.Config, path string) (*fsqlc.Session, *fsqlc.Script, error) {
	file, err := a.read(path)
	if err != nil {
		return nil, nil, err
	}
	if config, err = a.workspaces.Configure(config, path); err != nil {
		return nil, nil, err
	}
	session, err := fsqlc.NewSession(config)
	if err != nil {
		return nil, nil, err
	}
	if a.runsJobs {
		session = session.WithFileSizes()
	}
	script, err := session.Load(file)
	return session, script, err
}

func (a *app) print(d *source.Diagnostic) {
	a.printing.Lock()
	defer a.printing.Unlock()
	console.Diagnostics(a.stderr, source.Diagnostics{d})
}

// collectSeldom suits a command over many jobs. Nearly all that a job allocates dies with it, so the default would collect every few jobs.
func collectSeldom(percent int) (restore func()) {
	before := debug.SetGCPercent(percent)
	return func() { debug.SetGCPercent(before) }
}

// notef tells the user something that is not a result.
func (a *app) notef(format string, args ...any) { fmt.Fprintf(a.stderr, format+"\n", args...) }
