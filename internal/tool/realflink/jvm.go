// Package realflink installs Apache Flink and puts scripts and plans to it. It serves the project's
// tests and benchmarks; fsqlc itself needs no Flink. It takes a JDK 17, pip, and Maven for further jars.
package realflink

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// quickStart trades a JVM's top speed for a short start.
const quickStart = "-XX:TieredStopAtLevel=1"

// Options choose a Flink.
type Options struct {
	// Version is one of Versions, or empty for the default one.
	Version string
	// With adds jars. Each is a key of Extras, or Maven's group:artifact:version.
	With []string
	// Heap, such as "10g", tunes the JVM for throughput. Without it, the JVM is small and starts quickly.
	Heap string
	// Dir is the folder that relative paths start from, by default the working directory.
	Dir string
	// Java is a folder of sources and resources to add to the class path, such as those of functions.
	Java string
}

// JVM is a running Flink. It answers one request at a time.
type JVM struct {
	process  *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
	scratch  string
	log      strings.Builder
}

// Start installs what is missing and starts a JVM, which ends with the context.
func Start(ctx context.Context, options Options) (*JVM, error) {
	classPath, err := options.driverClassPath(ctx)
	if err != nil {
		return nil, err
	}
	j := &JVM{}
	if j.scratch, err = os.MkdirTemp("", "realflink"); err != nil {
		return nil, err
	}
	if options.Java != "" {
		if err := compile(ctx, classPath, options.Java, j.scratch); err != nil {
			return nil, errors.Join(err, os.RemoveAll(j.scratch))
		}
		classPath = strings.Join([]string{classPath, options.Java, j.scratch}, string(os.PathListSeparator))
	}
	args := []string{quickStart, "-XX:+UseSerialGC", "-Xmx3g"}
	if options.Heap != "" {
		args = []string{"-XX:+UseParallelGC", "-Xms" + options.Heap, "-Xmx" + options.Heap}
	}
	for _, name := range []string{"lang", "util", "util.concurrent", "util.concurrent.atomic", "time", "nio", "net"} {
		args = append(args, "--add-opens=java.base/java."+name+"=ALL-UNNAMED")
	}
	j.process = exec.CommandContext(ctx, "java", append(args, "-Duser.timezone=UTC", "-Dfile.encoding=UTF-8", "-Dlog4j2.level=OFF",
		"-Djava.io.tmpdir="+j.scratch, "-cp", classPath, "Driver")...)
	j.process.Dir, j.process.Stderr = options.Dir, &j.log
	if err := j.start(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(j.scratch))
	}
	return j, nil
}

func (j *JVM) start() (err error) {
	if j.requests, err = j.process.StdinPipe(); err != nil {
		return err
	}
	answers, err := j.process.StdoutPipe()
	if err != nil {
		return err
	}
	j.answers = json.NewDecoder(answers)
	return j.process.Start()
}

// Ask returns an error only if the JVM gives no answer. What Flink refuses is in the answer.
func (j *JVM) Ask(request Request) (Answer, error) {
	request.Timeout = cmp.Or(request.Timeout, DefaultTimeout)
	if request.Stop != nil {
		stop := *request.Stop
		stop.Folder = cmp.Or(stop.Folder, filepath.Join(j.scratch, "savepoints"))
		request.Stop = &stop
	}
	var answer Answer
	err := json.NewEncoder(j.requests).Encode(request)
	if err == nil {
		err = j.answers.Decode(&answer)
	}
	if err != nil {
		return Answer{}, fmt.Errorf("the JVM gave no answer: %w", err)
	}
	if location, err := url.Parse(answer.Savepoint); err == nil && location.Scheme == "file" {
		answer.Savepoint = location.Path
	}
	return answer, nil
}

// Close ends the JVM and deletes its temporary files. If it had failed, the error has what it wrote to stderr.
func (j *JVM) Close() error {
	closeErr := j.requests.Close()
	err := j.process.Wait()
	if err != nil {
		err = fmt.Errorf("the JVM: %w\n%s", err, j.log.String())
	}
	return errors.Join(closeErr, err, os.RemoveAll(j.scratch))
}
