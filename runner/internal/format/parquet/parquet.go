// Package parquet reads and writes the format 'parquet'. It reads only the columns and nested fields
// that a job needs, page by page, straight into vectors.
package parquet

import (
	"io"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/runner/format"
)

// Format returns the format 'parquet'.
func Format() format.Factory {
	return format.Factory{Name: specs.Parquet.Name, Spec: specs.Parquet, Decoding: decoding, Encoding: encoding, CountRows: countRows}
}

func countRows(content io.ReaderAt, size int64) (rows int64, err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = format.Problemf("the file is damaged: %v", problem)
		}
	}()
	file, err := parquet.OpenFile(content, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return 0, err
	}
	return file.NumRows(), nil
}

func decoding(spec format.DecodeSpec) format.Decoding {
	zone, filter := readZone(spec.Options), groupFilter(spec.Filters)
	return format.Decoding{OpenFile: func(split format.Split) (format.FileReader, error) { return openFile(spec, zone, filter, split) }}
}

func encoding(spec format.EncodeSpec) format.Encoding {
	l := newLayout(spec)
	return format.Encoding{NewFileWriter: func(out io.Writer) (format.FileWriter, error) { return l.newWriter(out), nil }}
}

// readZone returns the zone in which a TIMESTAMP is stored as an instant. As in Flink and Hive, that
// is the machine's by default.
func readZone(options format.Options) *time.Location {
	if specs.ParquetUTC.Get(options) {
		return time.UTC
	}
	return time.Local
}

// An INT96 timestamp is the nanoseconds of its day, and then the day in the Julian count.
const julianDayOf1970 = 2440588
