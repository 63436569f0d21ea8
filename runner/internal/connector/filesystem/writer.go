package filesystem

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/runner/format"
	"github.com/fsqlc/fsqlc/runner/internal/connector/print"
	"github.com/fsqlc/fsqlc/runner/internal/format/scalar"
	"github.com/fsqlc/fsqlc/vfs"
)

// bufferBudget is how many bytes a writer gathers, over all its files, before it writes them out.
const bufferBudget = 16 << 20

// writer has one file in progress for each partition that it has rows for.
type writer struct {
	*fileSink
	subtask int
	encode  format.Encoder
	// growing holds the files in progress by their folder.
	growing   map[string]*partFile
	complete  []*partFile
	watermark int64
	// held and replaces are what INSERT OVERWRITE commits at the end.
	held     []preparedFile
	replaces []string
	ended    bool

	columns      []*vec.Vector
	folder, text []byte
}

func newWriter(s *fileSink, subtask int, held []preparedFile) *writer {
	w := &writer{fileSink: s, subtask: subtask, growing: map[string]*partFile{}, watermark: math.MinInt64, held: held}
	if s.encoding.NewFileWriter == nil {
		w.encode = s.encoding.NewEncoder()
	}
	return w
}

func (w *writer) Write(_ context.Context, batch *connector.Batch) error {
	return connector.Failure(w.spec.Table, w.write(batch))
}

func (w *writer) write(batch *connector.Batch) error {
	if n := len(batch.Watermarks); n > 0 {
		w.watermark = batch.Watermarks[n-1].Time
	}
	w.columns = w.columns[:0]
	for _, ordinal := range w.fileColumns {
		w.columns = append(w.columns, batch.Columns[ordinal])
	}
	now := time.Now()
	var touched []*partFile
	for rows := batch.Rows; len(rows) > 0; {
		file, err := w.fileFor(batch, int(rows[0]), now)
		if err != nil {
			return err
		}
		if len(file.waiting) == 0 {
			touched = append(touched, file)
		}
		count := w.runLength(batch, rows)
		file.waiting, rows = append(file.waiting, rows[:count]...), rows[count:]
	}
	for _, file := range touched {
		if err := w.writeWaiting(file, batch, now); err != nil {
			return err
		}
	}
	return w.limitBuffers()
}

// writeWaiting writes a partition's rows of a batch together, to a file and to those that follow it.
func (w *writer) writeWaiting(file *partFile, batch *connector.Batch, now time.Time) error {
	rows := file.waiting
	for file.waiting = rows[:0]; ; {
		count, err := w.append(file, batch, rows)
		if err == nil && file.Size >= w.rolling.size {
			err = w.roll(file)
		}
		if rows = rows[count:]; err != nil || len(rows) == 0 {
			return err
		}
		if file, err = w.fileFor(batch, int(rows[0]), now); err != nil {
			return err
		}
	}
}

// runLength returns how many of the first rows are in one partition.
func (w *writer) runLength(batch *connector.Batch, rows []int32) int {
	count := len(rows)
	for _, ordinal := range w.partitionColumns {
		key, same := batch.Columns[ordinal], 1
		for same < count && vec.Compare(key, int(rows[0]), key, int(rows[same])) == 0 {
			same++
		}
		count = same
	}
	return count
}

func (w *writer) fileFor(batch *connector.Batch, row int, now time.Time) (*partFile, error) {
	w.folder = w.folder[:0]
	for i, ordinal := range w.partitionColumns {
		w.text = w.text[:0]
		if key := batch.Columns[ordinal]; key.IsNull(row) {
			w.text = append(w.text, w.nullFolder...)
		} else {
			w.text = appendPartitionValue(w.text, key, row)
		}
		w.folder = w.appendFolder(w.folder, w.partitionKeys[i], w.text)
	}
	file := w.growing[string(w.folder)]
	if file == nil {
		name := partName(w.nextStamp(now), w.run, w.subtask)
		file = &partFile{folder: string(w.folder), preparedFile: preparedFile{Opened: now, Growing: true}}
		file.Final, file.Hidden = filepath.Join(file.folder, name), filepath.Join(file.folder, "."+name+w.hiddenSuffix())
		var err error
		if file.staged, err = w.files.Stage(w.path(file.Hidden), w.path(file.Final)); err != nil {
			return nil, err
		}
		w.growing[file.folder] = file
		if w.encode == nil {
			if file.bulk, err = w.encoding.NewFileWriter(file); err != nil {
				return nil, err
			}
		}
	}
	file.written = now
	return file, nil
}

// append adds rows to a file until it is full, and returns how many it took.
func (w *writer) append(file *partFile, batch *connector.Batch, rows []int32) (int, error) {
	if file.bulk != nil {
		return len(rows), file.bulk.Write(w.columns, rows)
	}
	for i, row := range rows {
		data, err := w.encode(file.buffer, w.columns, int(row), batch.Kinds[row])
		if errors.Is(err, format.ErrNullRecord) {
			return 0, format.Problemf("a line of a raw file cannot be NULL").WithHelp("filter such rows out, or use COALESCE")
		} else if err != nil {
			return 0, err
		}
		if err := file.setBuffer(append(data, '\n')); err != nil || file.Size >= w.rolling.size {
			return i + 1, err
		}
	}
	return len(rows), nil
}

func (w *writer) limitBuffers() error {
	total := 0
	for _, file := range w.growing {
		total += cap(file.buffer)
	}
	if total <= bufferBudget {
		return nil
	}
	for _, file := range w.growing {
		if err := file.flush(false); err != nil {
			return err
		}
		if cap(file.buffer) > bufferBudget/2/len(w.growing) {
			file.buffer = nil
		}
	}
	return nil
}

func (w *writer) roll(file *partFile) error {
	delete(w.growing, file.folder)
	w.complete = append(w.complete, file)
	if file.bulk != nil {
		if err := file.bulk.Close(); err != nil {
			return err
		}
	}
	err := file.flush(true)
	file.Growing, file.buffer, file.bulk = false, nil, nil
	return err
}

// Flush has nothing to do, since only a commit makes rows visible.
func (w *writer) Flush(context.Context) error { return nil }

func (w *writer) Prepare(_ context.Context, barrier connector.Barrier) ([]byte, error) {
	p, err := w.prepare(barrier)
	if err != nil {
		return nil, connector.Failure(w.spec.Table, err)
	}
	return json.Marshal(p)
}

func (w *writer) prepare(barrier connector.Barrier) (p prepared, err error) {
	p = prepared{Watermark: w.watermark, Ended: barrier.EndOfInput, Stamp: w.stamp.Load()}
	for _, folder := range slices.Sorted(maps.Keys(w.growing)) {
		file := w.growing[folder]
		if barrier.EndOfInput || barrier.Stopping || w.isDue(file) {
			err = w.roll(file)
		} else if err = file.flush(true); err == nil {
			file.inCheckpoint = true
			p.Files = append(p.Files, file.preparedFile)
		}
		if err != nil {
			return p, err
		}
	}
	for _, file := range w.complete {
		p.Files = append(p.Files, file.preparedFile)
	}
	w.complete = nil
	if w.subtask == 0 {
		p.Waiting = w.partitions.snapshot()
	}
	if w.spec.Abilities.Overwrite {
		w.held = append(w.held, p.Files...)
		if barrier.EndOfInput && !w.ended && !w.overwritten {
			w.ended = true
			err = w.findReplaced()
		}
		p.Files, p.Replaces = w.held, w.replaces
	}
	return p, err
}

func (w *writer) isDue(file *partFile) bool {
	return w.rolling.atEveryBarrier || time.Since(file.Opened) >= w.rolling.age || time.Since(file.written) >= w.rolling.idleness ||
		w.partitions.mayBeDue(filepath.Dir(file.Final), file.Opened, w.watermark)
}

// findReplaced lists the files of the partitions that the statement wrote to or names in full.
func (w *writer) findReplaced() error {
	folders := map[string]bool{}
	for _, file := range w.held {
		folders[filepath.Dir(file.Final)] = true
	}
	if static := w.spec.Abilities.StaticPartition; len(static) == len(w.partitionKeys) {
		var folder []byte
		for _, key := range w.partitionKeys {
			folder = w.appendFolder(folder, key, []byte(static[key]))
		}
		folders[filepath.Clean(string(folder))] = true
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		files, err := w.list(w.path(folder))
		if vfs.IgnoreMissing(err) != nil {
			return err
		}
		for _, file := range files {
			relative, err := filepath.Rel(w.root, file.path)
			if err != nil {
				return err
			}
			w.replaces = append(w.replaces, relative)
		}
	}
	return nil
}

func (w *writer) Close() error {
	var abandoned []string
	for _, file := range slices.AppendSeq(w.complete, maps.Values(w.growing)) {
		if !file.inCheckpoint {
			abandoned = append(abandoned, w.path(file.Hidden))
		}
	}
	return w.files.Remove(abandoned...)
}

func appendPartitionValue(dst []byte, key *vec.Vector, row int) []byte {
	if key.Type.IsBinary() || key.Type.Kind == types.KindDecimal || key.Type.IsInterval() {
		return scalar.Style{PlainDecimals: true}.Append(dst, key, row)
	}
	return print.AppendValue(dst, key, row)
}
