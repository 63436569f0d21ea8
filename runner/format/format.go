// Package format is the interface between connectors and the encodings of their rows.
package format

import (
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// Factory describes a format. Its functions report bad options through the spec's Options.
type Factory struct {
	// Name is the value of the table option 'format'.
	Name string
	// Spec, if set, is checked before the functions are called. A format in fsqlc.Config needs one.
	Spec     *catalog.Format
	Decoding func(DecodeSpec) Decoding
	Encoding func(EncodeSpec) Encoding
	// CountRows, if set, tells the rows of a file without reading them all.
	CountRows func(file io.ReaderAt, size int64) (int64, error)
}

// Registry lists formats. Of two with one name, the later counts.
type Registry []Factory

// Decoding prepares to read the named format, whose options lie under its name in spec.Options.
func (r Registry) Decoding(name string, spec DecodeSpec) Decoding {
	factory := r.Find(name)
	if factory.Decoding == nil {
		spec.Options.Unsupportedf("reading the format '%s'", name)
		return Decoding{}
	}
	spec.Options = spec.Options.Under(name + ".")
	return factory.Decoding(spec)
}

// Encoding prepares to write the named format, whose options lie under its name in spec.Options.
func (r Registry) Encoding(name string, spec EncodeSpec) Encoding {
	factory := r.Find(name)
	if factory.Encoding == nil {
		spec.Options.Unsupportedf("writing the format '%s'", name)
		return Encoding{}
	}
	spec.Options = spec.Options.Under(name + ".")
	return factory.Encoding(spec)
}

// MessageDecoding is Decoding for a connector that needs NewDecoder.
func (r Registry) MessageDecoding(name string, spec DecodeSpec) Decoding {
	decoding := r.Decoding(name, spec)
	if decoding.NewDecoder == nil && decoding.OpenFile != nil {
		spec.Options.Unsupportedf("reading messages in the format '%s'", name)
	}
	return decoding
}

// MessageEncoding is Encoding for a connector that needs NewEncoder.
func (r Registry) MessageEncoding(name string, spec EncodeSpec) Encoding {
	spec.Messages = true
	encoding := r.Encoding(name, spec)
	if encoding.NewEncoder == nil && encoding.NewFileWriter != nil {
		spec.Options.Unsupportedf("writing messages in the format '%s'", name)
	}
	return encoding
}

// Find returns the format with a name, or a Factory with no functions.
func (r Registry) Find(name string) Factory {
	for _, factory := range slices.Backward(r) {
		if factory.Name == name {
			return factory
		}
	}
	return Factory{}
}

// Need says how much of a value a job reads.
type Need = vec.Need

// DecodeSpec says what to decode. Batches hold all of Columns, read or not, and then Metadata.
type DecodeSpec struct {
	Options Options
	// Columns are the fields of a record.
	Columns types.Schema
	// Need is for the record as a ROW of Columns.
	Need Need
	// Filters are conditions on Columns. A reader may leave out rows that fail one.
	Filters []rex.Expr
	// Metadata has the format's metadata keys as its names.
	Metadata types.Schema
	// RetractionKey, if set, names the only columns that a retraction needs, since the job keeps each key's last row.
	RetractionKey []string
	// Zone is the session's time zone.
	Zone *time.Location
	// Note tells the user that input was read otherwise than Flink would read it. Repeats are dropped.
	Note func(text string)
	// Skipped, unless nil, is told of records that could not be read and were passed over.
	Skipped func(count int64)
}

// Decoding makes the readers of one table. Subtasks call its functions at once.
type Decoding struct {
	// NewDecoder is nil for a format that only has whole files.
	NewDecoder func() Decoder
	// OpenFile is nil where a file is a run of records for a Decoder.
	OpenFile func(Split) (FileReader, error)
	// Changelog says that rows may update earlier ones, so that their order must be kept.
	Changelog bool
	// Sequential says that a Decoder learns from its records, so that one must read all those of a split.
	Sequential bool
}

// Padding is how many bytes, of any value, must follow the last record in a Decoder's buffer.
const Padding = 64

// Decoder turns records into rows. A record is a message, or a line or so of a file.
type Decoder interface {
	// Load gives the buffer that the next records lie in, once all rows are taken. A line break follows
	// each record. Strings point into the buffer, and the decoder may append to it.
	Load(buffer []byte)
	// Decode adds the rows of one record, which may be none or several. After an error it has added none.
	Decode(start, end int) error
	// Len returns the number of rows that are not yet taken.
	Len() int
	// Take returns those rows. They are valid until the next Load or Decode.
	Take() *vec.Batch
}

// NullDecoder is a Decoder to which a message without a value is a row. To others it is none.
type NullDecoder interface {
	DecodeNull()
}

// EncodeSpec says what to encode.
type EncodeSpec struct {
	Options Options
	Columns types.Schema
	// Zone is the session's time zone.
	Zone *time.Location
	// Subject is the connector's name for the schema in a registry, if it has one.
	Subject string
	// Messages says that each record is a message of its own. MessageEncoding sets it.
	Messages bool
}

// Encoding makes the writers of one table. Subtasks call its functions at once.
type Encoding struct {
	// NewEncoder is nil for a format that only has whole files.
	NewEncoder func() Encoder
	// NewFileWriter is nil where a file holds one encoded record a line.
	NewFileWriter func(io.Writer) (FileWriter, error)
}

// Encoder appends one row to dst as a record.
type Encoder func(dst []byte, columns []*vec.Vector, row int, kind types.RowKind) ([]byte, error)

// ErrNullRecord is an Encoder's answer for a row that stands for a message without a value.
var ErrNullRecord = errors.New("the record is NULL")

// FileWriter writes one file.
type FileWriter interface {
	Write(columns []*vec.Vector, rows []int32) error
	// Close completes the file's content. It leaves the file open.
	Close() error
}

// FindField returns which of the names in a file's own schema is a column's: the same one, or else the
// only one that differs just in letter case. It returns -1 where there is none.
func FindField(names []string, column string) int {
	if exact := slices.Index(names, column); exact >= 0 {
		return exact
	}
	resembles := func(name string) bool { return strings.EqualFold(name, column) }
	if first := slices.IndexFunc(names, resembles); first >= 0 && !slices.ContainsFunc(names[first+1:], resembles) {
		return first
	}
	return -1
}
