package crc32c

import (
	"hash/crc32"
	"math/rand/v2"
	"testing"
)

func TestSumsAreThoseOfTheStandardLibrary(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	data, random := make([]byte, 100_000), rand.New(source)
	_, _ = source.Read(data)
	for i := range 2000 {
		start, length, sum := random.IntN(64), random.IntN(len(data)-64), random.Uint32()
		if i%2 == 0 {
			length = max(length&^4095-i%3, 0)
		}
		some := data[start:][:length]
		if got, want := Update(sum, some), crc32.Update(sum, table(), some); got != want {
			t.Fatalf("%d bytes from %d, after %x: %x, want %x", length, start, sum, got, want)
		}
	}
}

func BenchmarkUpdate(b *testing.B) {
	data := make([]byte, 256<<10)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		Update(0, data)
	}
}
