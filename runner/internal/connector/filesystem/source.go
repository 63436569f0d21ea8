package filesystem

import (
	"context"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/relplan"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/format"
)

// fileSource finds a table's files and deals them out to its readers.
type fileSource struct {
	layout
	spec       connector.SourceSpec
	decoding   format.Decoding
	pattern    *regexp.Regexp
	partitions *relplan.PartitionPushDown
	limit      *relplan.LimitPushDown
	// interval is the time between listings of a monitored folder, and 0 otherwise.
	interval time.Duration

	// inOrder says that one reader takes all files, one after another.
	inOrder             bool
	warnOfMissingFolder sync.Once

	mutex            sync.Mutex
	running, resumed bool
	listed           time.Time
	// known holds, by path, the files that were dealt out and are still there.
	known     map[string]pieces
	gone      goneFiles
	unsettled map[string]unsettled
	// queues hold each reader's pieces, and loads the bytes dealt to each reader that gets any.
	queues [][]*piece
	loads  []int64
}

func newSource(spec connector.SourceSpec) (connector.Source, error) {
	options := spec.OptionsOf(spec.Table)
	s := &fileSource{
		layout:     readLayout(spec.Table, options),
		spec:       spec,
		pattern:    specs.FilePattern.Get(options),
		partitions: connector.Ability[*relplan.PartitionPushDown](spec),
		interval:   specs.MonitorInterval.Get(options),
	}
	s.decoding = spec.Formats.Decoding(specs.FileFormat.Get(options), spec.DecodeSpec(options, s.fileColumns))
	if !s.decoding.Changelog {
		s.limit = connector.Ability[*relplan.LimitPushDown](spec)
	}
	if !s.Bounded() {
		var warned sync.Once
		s.dangling = func(path string) {
			warned.Do(func() {
				spec.WarnOf(spec.Table, codeChanged, path+" is a link that leads nowhere", "the job reads it once it does")
			})
		}
	}
	// A reader that waits for a file would hold the watermark back, and one that did not would make that file's rows late.
	s.inOrder = s.decoding.Changelog || !s.Bounded() && spec.Table.Watermark != nil
	return s, options.Err()
}

func (s *fileSource) Bounded() bool { return s.interval == 0 }

func (s *fileSource) Open(_ context.Context, parallelism int, restored [][]byte) (_ []connector.Reader, err error) {
	s.queues, s.loads, s.unsettled = make([][]*piece, parallelism), make([]int64, parallelism), map[string]unsettled{}
	if s.resumed = restored != nil; s.inOrder {
		s.loads = s.loads[:1]
	}
	if s.known, s.gone, err = decodeFiles(restored); err == nil {
		err = s.discover()
	}
	if s.running = true; err != nil {
		return nil, connector.Failure(s.spec.Table, err)
	}
	readers := make([]connector.Reader, parallelism)
	for i := range readers {
		readers[i] = newReader(s, i)
	}
	return readers, nil
}

// next returns a reader's next piece, or nil if there is none now.
func (s *fileSource) next(subtask int) (next *piece, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.queues[subtask]) == 0 && !s.Bounded() && time.Since(s.listed) >= s.interval {
		if err := s.discover(); err != nil {
			return nil, connector.Failure(s.spec.Table, err)
		}
	}
	if len(s.queues[subtask]) > 0 {
		next, s.queues[subtask] = s.queues[subtask][0], s.queues[subtask][1:]
	}
	return next, nil
}

// record notes how far a reader has come in its piece.
func (s *fileSource) record(p *piece, reached progress) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	p.progress, p.begun = reached, true
}

// putBack leaves a file that was not begun to the next listing.
func (s *fileSource) putBack(p *piece) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.known, p.Path)
	s.listed = time.Time{}
}

func (s *fileSource) snapshot(subtask int) ([]byte, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var begun []progress
	for _, all := range s.known {
		for _, p := range all {
			if p.begun && p.reader == subtask {
				begun = append(begun, p.progress)
			}
		}
	}
	slices.SortStableFunc(begun, func(a, b progress) int { return strings.Compare(a.Path, b.Path) })
	if subtask == 0 && s.gone.Marks != nil {
		begun = append(begun, progress{Gone: &s.gone})
	}
	return json.Marshal(begun)
}

// selects reports whether a file passes the path pattern and lies in a wanted partition.
func (s *fileSource) selects(path string) bool {
	if s.pattern != nil {
		if !s.pattern.MatchString(filepath.ToSlash(path)) && !s.pattern.MatchString(fullPath(path)) {
			return false
		}
	}
	if s.partitions == nil {
		return true
	}
	values := partitionValues(filepath.Dir(path))
	return slices.ContainsFunc(s.partitions.Partitions, func(wanted map[string]string) bool {
		for key, value := range wanted {
			if values[key] != value && (value != "" || values[key] != s.nullFolder) {
				return false
			}
		}
		return true
	})
}
