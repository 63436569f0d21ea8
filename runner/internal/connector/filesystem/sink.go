package filesystem

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/vfs"
)

// fileSink stages hidden files, and publishes them once a checkpoint names them.
type fileSink struct {
	layout
	spec       connector.SinkSpec
	encoding   format.Encoding
	rolling    rollingPolicy
	partitions *partitionCommitter
	// run makes the names of this run's files unique.
	run string
	// stamp is the last that a file's name got, in this run or an earlier one.
	stamp atomic.Int64
	// overwritten says that an earlier run completed the INSERT OVERWRITE, whose files must stay.
	overwritten bool
}

// rollingPolicy says when a file is complete.
type rollingPolicy struct {
	size           int64
	age, idleness  time.Duration
	atEveryBarrier bool
}

// prepared is what one writer has made durable for a checkpoint. Paths are relative to the table's folder.
type prepared struct {
	Files []preparedFile `json:"files,omitempty"`
	// Replaces lists the files that INSERT OVERWRITE deletes.
	Replaces  []string `json:"replaces,omitempty"`
	Watermark int64    `json:"watermark"`
	Ended     bool     `json:"ended,omitempty"`
	// Stamp keeps the names of later files in order where the clock goes back.
	Stamp int64 `json:"stamp,omitempty"`
	// Waiting holds the partitions that earlier checkpoints wrote to and did not commit, and since when.
	Waiting map[string]time.Time `json:"waiting,omitempty"`
}

type preparedFile struct {
	Hidden string    `json:"hidden"`
	Final  string    `json:"final"`
	Size   int64     `json:"size"`
	Opened time.Time `json:"opened"`
	// Growing says that the writer goes on with the file, of which only Size bytes are in the checkpoint.
	Growing bool `json:"growing,omitempty"`
}

func newSink(spec connector.SinkSpec) (connector.Sink, error) {
	options := spec.OptionsOf(spec.Table)
	s := &fileSink{layout: readLayout(spec.Table, options), spec: spec, run: newRunName(spec.Identity)}
	columns := spec.Table.Schema(relplan.Column.IsPhysical).Select(s.fileColumns)
	s.encoding = spec.Formats.Encoding(specs.FileFormat.Get(options),
		format.EncodeSpec{Options: options, Columns: columns, Zone: spec.Zone})
	s.rolling = rollingPolicy{
		size:           specs.RollingSize.Get(options),
		age:            specs.RollingAge.Get(options),
		idleness:       specs.RollingIdleness.Get(options),
		atEveryBarrier: len(options.Under(specs.RollingPrefix).Names()) == 0 || s.encoding.NewFileWriter != nil || spec.Abilities.Overwrite,
	}
	s.partitions = newPartitionCommitter(s.layout, options)
	return s, options.Err()
}

func (*fileSink) External() bool { return true }

func (*fileSink) Close() error { return nil }

func (s *fileSink) path(relative string) string { return filepath.Join(s.root, relative) }

// hiddenSuffix ends the name of every file that this sink has not published.
func (s *fileSink) hiddenSuffix() string { return ".inprogress." + s.spec.Identity }

func (s *fileSink) Open(_ context.Context, parallelism int, restored [][]byte) ([]connector.Writer, error) {
	held, err := s.recover(restored)
	if err != nil {
		return nil, connector.Failure(s.spec.Table, err)
	}
	writers := make([]connector.Writer, parallelism)
	for i := range writers {
		writers[i] = newWriter(s, i, held)
		held = nil
	}
	return writers, nil
}

// recover publishes the files of a checkpoint and deletes those written after it. It returns the
// files that an unfinished INSERT OVERWRITE still holds back.
func (s *fileSink) recover(restored [][]byte) (held []preparedFile, err error) {
	all, err := decodePrepared(restored)
	if err != nil {
		return nil, err
	}
	if info, err := s.files.Stat(s.root); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file, but a table that is written to must be a folder", s.root)
	} else if vfs.IgnoreMissing(err) != nil {
		return nil, err
	}
	if err := s.files.MakeFolder(s.root, vfs.Shared); err != nil {
		return nil, err
	}
	if err := s.checkNothingLater(all, s.spec.ResumesInFolder(restored)); err != nil {
		return nil, err
	}
	if err := s.checkPending(all); err != nil {
		return nil, err
	}
	for _, p := range all {
		s.partitions.resume(p.Waiting)
		s.stamp.Store(max(s.stamp.Load(), p.Stamp))
		for i := range p.Files {
			p.Files[i].Growing = false // It ends with the rows that the checkpoint has.
		}
		if s.holdsBack(all) {
			held = append(held, p.Files...)
		}
	}
	if err := s.commit(all); err != nil {
		return nil, err
	}
	s.overwritten = len(all) > 0 && !s.holdsBack(all)
	abandoned, err := s.stagedFiles()
	if err != nil {
		return nil, err
	}
	for _, file := range held {
		delete(abandoned, s.path(file.Hidden))
	}
	return held, s.files.Remove(slices.Sorted(maps.Keys(abandoned))...)
}

// checkPending refuses a checkpoint that has rows in a file which is neither staged nor published.
// Where the file is known to have been published, its readers may have deleted it since.
func (s *fileSink) checkPending(all []prepared) error {
	staged := sync.OnceValues(s.stagedFiles)
	for _, p := range all {
		for _, f := range p.Files {
			if s.spec.Committed && !f.Growing && !s.holdsBack(all) {
				continue
			}
			names, err := staged()
			if err == nil && !names[s.path(f.Hidden)] {
				err = s.checkPublished(f)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *fileSink) checkPublished(f preparedFile) error {
	if _, err := s.files.Stat(s.path(f.Final)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return s.spec.Refuse(s.spec.Table, "output-missing", s.path(f.Hidden)+" holds rows that were not yet published, and is gone",
		"put the file back, or start afresh with an empty --checkpoint-dir and an empty output", "goes on without those rows")
}

// Appends implements connector.Appender.
func (s *fileSink) Appends() bool { return !s.spec.Abilities.Overwrite }

// StillHolds implements connector.Appender.
func (s *fileSink) StillHolds(_ context.Context, data [][]byte) (bool, error) {
	all, err := decodePrepared(data)
	for _, p := range all {
		for _, f := range p.Files {
			if _, err := s.files.Stat(s.path(f.Final)); err != nil {
				return false, connector.Failure(s.spec.Table, vfs.IgnoreMissing(err))
			}
		}
	}
	return err == nil, connector.Failure(s.spec.Table, err)
}

// checkStaged is for the files that are about to be published for the first time.
func (s *fileSink) checkStaged(all []prepared) error {
	for _, p := range all {
		for _, f := range p.Files {
			_, err := s.files.Stat(s.path(f.Hidden))
			if errors.Is(err, fs.ErrNotExist) {
				err = s.checkPublished(f)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// nextStamp returns the time in microseconds, or more where that is needed to rise.
func (s *fileSink) nextStamp(now time.Time) int64 {
	for {
		last := s.stamp.Load()
		if next := max(now.UnixMicro(), last+1); s.stamp.CompareAndSwap(last, next) {
			return next
		}
	}
}

// stagedFiles returns the paths of the files that this sink has staged, in any run, and not published.
func (s *fileSink) stagedFiles() (map[string]bool, error) {
	return s.filesWhere(func(path string) bool {
		return vfs.IsHidden(filepath.Base(path)) && strings.HasSuffix(path, s.hiddenSuffix())
	})
}

func (s *fileSink) filesWhere(wanted func(path string) bool) (map[string]bool, error) {
	found := map[string]bool{}
	for pending := []string{s.root}; len(pending) > 0; pending = pending[1:] {
		entries, err := s.files.List(pending[0])
		if vfs.IgnoreMissing(err) != nil {
			return nil, err
		}
		for _, entry := range entries {
			if path := filepath.Join(pending[0], entry.Name()); entry.IsDir() {
				pending = append(pending, path)
			} else if wanted(path) {
				found[path] = true
			}
		}
	}
	return found, nil
}

func decodePrepared(encoded [][]byte) ([]prepared, error) {
	all := make([]prepared, len(encoded))
	for i := range all {
		if err := json.Unmarshal(encoded[i], &all[i]); err != nil {
			return nil, fmt.Errorf("reading the sink's files from the checkpoint: %w", err)
		}
	}
	return all, nil
}

// holdsBack reports whether an INSERT OVERWRITE is still running, and may be reading the old files.
func (s *fileSink) holdsBack(all []prepared) bool {
	return s.spec.Abilities.Overwrite && slices.ContainsFunc(all, func(p prepared) bool { return !p.Ended })
}

func (s *fileSink) Commit(_ context.Context, encoded [][]byte) error {
	all, err := decodePrepared(encoded)
	if err == nil && !s.overwritten {
		err = s.checkStaged(all)
	}
	if err == nil {
		err = s.commit(all)
	}
	return connector.Failure(s.spec.Table, err)
}

// commit is repeatable: a file that is missing was published or deleted by an earlier try.
func (s *fileSink) commit(all []prepared) error {
	if len(all) == 0 || s.holdsBack(all) {
		return nil
	}
	var complete []vfs.Staged
	var replaced []string
	for _, p := range all {
		for _, f := range p.Files {
			if !f.Growing {
				complete = append(complete, vfs.Staged{Hidden: s.path(f.Hidden), Final: s.path(f.Final), Size: f.Size})
			}
		}
		for _, old := range p.Replaces {
			replaced = append(replaced, s.path(old))
		}
	}
	if err := s.files.Publish(complete...); err != nil {
		return err
	}
	if err := s.files.Remove(replaced...); err != nil {
		return err
	}
	return s.partitions.commit(all)
}
