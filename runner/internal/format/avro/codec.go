package avro

import (
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"

	"github.com/fsqlc/fsqlc/runner/format"
)

// codec packs the blocks of a file. A function is nil where fsqlc lacks it.
type codec struct {
	compress, decompress func(block []byte) ([]byte, error)
}

var errBlockSize = errors.New("a block is larger than 128 MiB")

func findCodec(name string) codec {
	switch name {
	case "", "null":
		same := func(block []byte) ([]byte, error) { return block, nil }
		return codec{same, same}
	case "snappy":
		return codec{compressSnappy, decompressSnappy}
	case "deflate":
		return codec{compressDeflate, func(block []byte) ([]byte, error) { return readBlock(flate.NewReader(bytes.NewReader(block))) }}
	case "bzip2":
		return codec{nil, func(block []byte) ([]byte, error) { return readBlock(bzip2.NewReader(bytes.NewReader(block))) }}
	case "zstandard":
		// Neither constructor fails with these options, and neither starts a goroutine.
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(format.MaxRecordSize))
		return codec{
			func(block []byte) ([]byte, error) { return encoder.EncodeAll(block, nil), nil },
			func(block []byte) ([]byte, error) { return decoder.DecodeAll(block, nil) },
		}
	}
	return codec{}
}

func readBlock(r io.Reader) ([]byte, error) {
	block, err := io.ReadAll(io.LimitReader(r, format.MaxRecordSize+1))
	if len(block) > format.MaxRecordSize {
		return nil, errBlockSize
	}
	return block, err
}

// deflaters have tables that are larger than a block. Their constructor does not fail with this level.
var deflaters = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.DefaultCompression)
	return w
}}

func compressDeflate(block []byte) ([]byte, error) {
	var packed bytes.Buffer
	w := deflaters.Get().(*flate.Writer)
	defer deflaters.Put(w)
	w.Reset(&packed)
	_, err := w.Write(block)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}

func compressSnappy(block []byte) ([]byte, error) {
	return binary.BigEndian.AppendUint32(s2.EncodeSnappy(nil, block), crc32.ChecksumIEEE(block)), nil
}

func decompressSnappy(block []byte) ([]byte, error) {
	packed := block[:max(len(block)-crc32.Size, 0)]
	if size, _ := snappy.DecodedLen(packed); size > format.MaxRecordSize {
		return nil, errBlockSize
	}
	plain, err := snappy.Decode(nil, packed)
	if err == nil && crc32.ChecksumIEEE(plain) != binary.BigEndian.Uint32(block[len(packed):]) {
		return nil, errors.New("a block does not match its checksum")
	}
	return plain, err
}
