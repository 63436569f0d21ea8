package savepoint

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
)

// FileSplit is a part of a file that a source has yet to end.
type FileSplit struct {
	// Location is as Flink spells it, such as file:/data/orders.csv.
	Location       string
	Length         int64
	Size, Modified int64
	Begun          bool
}

const (
	filesVersion = 1
	filesMagic   = 0xdeadbeef
)

// FileSplits returns what a source of files has yet to read and, where it monitors its folder, all the files that it has found.
func (s *Savepoint) FileSplits(o *Operator) (splits []FileSplit, found []string, err error) {
	err = s.eachVersioned(o, ReaderState, func(_ int, in wire.Reader) { splits = append(splits, readFileSplit(in)) })
	err = cmp.Or(err, s.readCoordinator(o, func(version int, in wire.Reader) {
		// These numbers alone are little-endian.
		number := func() int { return int(binary.LittleEndian.Uint32(in.Take(4))) }
		if version != filesVersion || number() != filesMagic || number() != filesVersion {
			wire.Refuse("version %d of the state of a source of files", version)
		}
		waiting, files := number(), number()
		for range waiting {
			splits = append(splits, readFileSplit(in.Take(number())))
		}
		for range files {
			found = append(found, string(in.Take(number())))
		}
		in.End("the files of a source")
	}))
	return splits, found, err
}

func readFileSplit(in wire.Reader) (split FileSplit) {
	optional := func() string {
		if !in.Bool() {
			return ""
		}
		text, _ := in.Chars()
		return text
	}
	if in.Text(); !in.Bool() {
		wire.Fail("a split has no file")
	}
	scheme, _, host, _, path, _, _ := optional(), optional(), optional(), in.Int(), optional(), optional(), optional()
	if split.Location = scheme + ":" + path; host != "" {
		split.Location = scheme + "://" + host + path
	}
	in.Long() // Its offset.
	split.Length, split.Modified, split.Size = in.Long(), in.Long(), in.Long()
	for range in.Count() {
		in.Text() // A host that has it.
	}
	split.Begun = in.Bool()
	return split
}

func (split FileSplit) encode(number int) (out wire.Writer) {
	optional := func(texts ...string) {
		for _, text := range texts {
			if out.Bool(text != ""); text != "" {
				out.Chars(text)
			}
		}
	}
	scheme, path, _ := strings.Cut(split.Location, ":")
	var host string
	if rest, ok := strings.CutPrefix(path, "//"); ok {
		host, _, _ = strings.Cut(rest, "/")
		path = rest[len(host):]
	}
	out.Text(fmt.Sprintf("%010d", number))
	out.Bool(true)
	optional(scheme, "", host)
	out.Int(-1)
	optional(path, "", "")
	for _, n := range []int64{0, split.Length, split.Modified, split.Size} {
		out.Long(n)
	}
	out.Int(0)
	out.Bool(false)
	return out
}

// FileSource returns the state of a source that has found some files, and has yet to begin some splits, each from its file's start.
func FileSource(splits []FileSplit, found []string) Source {
	var out []byte
	for _, n := range []int{filesMagic, filesVersion, len(splits), len(found)} {
		out = binary.LittleEndian.AppendUint32(out, uint32(n))
	}
	add := func(data []byte) { out = append(binary.LittleEndian.AppendUint32(out, uint32(len(data))), data...) }
	for i, split := range splits {
		add(split.encode(i + 1))
	}
	for _, location := range found {
		add([]byte(location))
	}
	return newSource(filesVersion, out, filesVersion, nil)
}

// BucketState is the list in which a sink of files keeps each folder that it writes to.
const BucketState = "bucket-states"

// GrowingFolders returns those in which a sink has a file that it has not completed.
func (s *Savepoint) GrowingFolders(o *Operator) (folders []string, err error) {
	err = s.eachVersioned(o, BucketState, func(version int, in wire.Reader) {
		if version != 2 {
			wire.Refuse("version %d of the state of a sink of files", version)
		}
		in.Expect(0x1e764b79, "the mark of a sink's folder")
		// Its name has a version too. The time of its making follows its location.
		if _, _, folder, _ := in.Int(), in.Bytes(), in.Text(), in.Long(); in.Bool() {
			folders = append(folders, folder)
		}
	})
	return folders, err
}

// HoldsItems reports whether the elements of a list, which are collections, have anything in them.
func (s *Savepoint) HoldsItems(o *Operator, name string) (holds bool, err error) {
	err = s.eachElement(o, name, func(in wire.Reader) { holds = holds || in.Int() > 0 })
	return holds, err
}
