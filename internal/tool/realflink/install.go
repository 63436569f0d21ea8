package realflink

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

//go:embed driver
var driverFiles embed.FS

// Home installs Flink's distribution on first use, and returns the folder that has its lib and opt.
// It comes from Flink's own Python package.
func (o Options) Home(ctx context.Context) (string, error) {
	if err := o.Check(); err != nil {
		return "", err
	}
	release := releases[o.version()]
	folder, err := cached(release, func(into string) error {
		return run(ctx, "python3", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps", "--target", into,
			"apache-flink-libraries=="+release)
	})
	return filepath.Join(folder, "pyflink"), err
}

// ClassPath installs Flink and the further jars on first use, and returns them as a class path.
func (o Options) ClassPath(ctx context.Context) (string, error) {
	artifacts, err := o.artifacts()
	if err != nil {
		return "", err
	}
	home, err := o.Home(ctx)
	if err != nil {
		return "", err
	}
	entries := []string{filepath.Join(home, "lib", "*")}
	for _, artifact := range artifacts {
		folder, err := cached(strings.ReplaceAll(artifact, ":", "_"), func(into string) error {
			return run(ctx, "mvn", "--quiet", "--batch-mode", "dependency:copy", "-Dartifact="+artifact, "-DoutputDirectory="+into)
		})
		if err != nil {
			return "", err
		}
		entries = append(entries, filepath.Join(folder, "*"))
	}
	return strings.Join(entries, string(os.PathListSeparator)), nil
}

func (o Options) driverClassPath(ctx context.Context) (string, error) {
	jars, err := o.ClassPath(ctx)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	err = fs.WalkDir(driverFiles, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := driverFiles.ReadFile(path)
		sum.Write(text)
		return err
	})
	if err != nil {
		return "", err
	}
	folder, err := cached(fmt.Sprintf("driver-%s-%x", o.version(), sum.Sum(nil)[:6]), func(into string) error {
		if err := os.CopyFS(into, driverFiles); err != nil {
			return err
		}
		sources := filepath.Join(into, "driver")
		return compile(ctx, jars, sources, sources)
	})
	return jars + string(os.PathListSeparator) + filepath.Join(folder, "driver"), err
}

func compile(ctx context.Context, classPath, sources, into string) error {
	files, err := filepath.Glob(filepath.Join(sources, "*.java"))
	if err != nil {
		return err
	}
	return run(ctx, "javac", append([]string{"-J" + quickStart, "-proc:none", "-nowarn", "-cp", classPath, "-d", into}, files...)...)
}

// cached returns a folder in the user's cache, which fill writes the first time that any process wants it.
func cached(name string, fill func(into string) error) (folder string, err error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	folder = filepath.Join(root, "fsqlc", "flink", name)
	if err := os.MkdirAll(filepath.Dir(folder), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(folder + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) {
		return folder, err
	}
	partial := folder + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return "", err
	}
	if err := fill(partial); err != nil {
		return "", err
	}
	return folder, os.Rename(partial, folder)
}

func run(ctx context.Context, program string, args ...string) error {
	command := exec.CommandContext(ctx, program, args...)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return nil
}
