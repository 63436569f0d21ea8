package compile

import (
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/vfs"
)

// MaxPlanSize is the most bytes that a compiled plan may have, and so the most that Read takes.
const MaxPlanSize = 256 << 20

// ReadFile reads a script, a catalog or a plan.
func ReadFile(path string) (*source.File, error) { return readFile(vfs.Local(), path) }

func readFile(files vfs.FS, path string) (*source.File, error) {
	file, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(path, file)
}

// Read is ReadFile for a stream, whose text is UTF-8 unless a byte-order mark says otherwise.
func Read(name string, r io.Reader) (*source.File, error) {
	text, err := io.ReadAll(io.LimitReader(r, MaxPlanSize+1))
	if err != nil {
		return nil, err
	}
	if len(text) > MaxPlanSize {
		return nil, fmt.Errorf("%s is larger than %d MiB", name, MaxPlanSize>>20)
	}
	if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text); err != nil {
		return nil, err
	}
	return source.NewFile(name, string(text)), nil
}
