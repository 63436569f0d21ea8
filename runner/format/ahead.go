package format

import (
	"bytes"
	"errors"
	"io"
	"sync/atomic"

	"github.com/fsqlc/fsqlc/catalog/vec"
)

const (
	// leastToShare is the size of the smallest split that is worth more decoders.
	leastToShare = 4 * chunkSize
	// overhang is how far a lane reads past its stretch, for the record that starts last in it.
	overhang = 4 << 10
	// lanesPerCore keeps a core busy while its last batch waits for its turn.
	lanesPerCore = 2
	// mostLanes is about where one goroutine can no longer use the batches as fast as they come.
	mostLanes = 16
)

// aheadReader decodes the stretches of a split that come next on other goroutines, and hands out their rows
// in order. Rather than wait for one, it decodes another itself: waking a goroutine takes about as long.
//
// A lane guesses that a record starts after the first line break of its stretch. Its rows count only
// if the record before ended just there, and if it met no problem. Otherwise the stretch is read
// again when its turn comes, which also reports the problem.
type aheadReader struct {
	newDecoder func() Decoder
	cores      int
	lanes      []*lane
	// waiting has the lanes that nobody has begun to decode, and helpers counts the goroutines that take them.
	waiting chan *lane
	helpers atomic.Int32
	// turn counts the stretches whose rows were all handed out.
	turn int
	// next is where the next record to hand out starts, and planned where the next stretch does.
	next, planned, end int64
	// stretch is the length that held nearly a batch of rows, the last time.
	stretch int64
}

type lane struct {
	recordReader
	// from is where the stretch starts. decoded has a token once no goroutine works on it.
	from    int64
	decoded chan struct{}
	// guess is where the rows of batch start, or -1.
	guess int64
	batch *vec.Batch
	// begun says that the lane's turn has come.
	begun bool
}

// start takes over the split that a reader has just opened.
func (a *aheadReader) start(opened *recordReader) error {
	for len(a.lanes) < min(a.cores*lanesPerCore, mostLanes) {
		a.lanes = append(a.lanes, &lane{recordReader: recordReader{decoder: a.newDecoder()}, decoded: make(chan struct{}, 1), begun: true})
	}
	a.turn, a.next, a.planned, a.end = 0, opened.offset(), opened.offset(), opened.offset()+opened.remaining()
	a.stretch = max(a.stretch, 16<<10)
	for _, l := range a.lanes {
		if err := l.open(Split{Path: opened.split.Path, Content: opened.split.Content}); err != nil {
			return err
		}
		a.plan(l)
	}
	return nil
}

// stop waits for the lanes, which end by themselves after one stretch.
func (a *aheadReader) stop() {
	for _, l := range a.lanes {
		if !l.begun {
			a.await(l)
			l.begun = true
		}
	}
}

func (a *aheadReader) await(l *lane) {
	for len(l.decoded) == 0 && a.decodeNext() {
	}
	<-l.decoded
}

// decodeNext reports whether a lane was waiting.
func (a *aheadReader) decodeNext() bool {
	select {
	case l := <-a.waiting:
		l.decodeFrom(l.from)
		l.decoded <- struct{}{}
		return true
	default:
		return false
	}
}

func (a *aheadReader) help() {
	for a.decodeNext() {
	}
	a.helpers.Add(-1)
}

func (a *aheadReader) plan(l *lane) {
	from := max(a.planned, a.next)
	a.planned = min(from+a.stretch, a.end)
	l.split.End, l.readSize = a.planned, int(a.stretch)+overhang
	if l.from, l.guess, l.batch, l.begun = from, -1, nil, false; from == 0 || from >= a.end {
		l.decoded <- struct{}{}
		return
	}
	if a.waiting <- l; int(a.helpers.Load()) < min(a.cores, len(a.lanes))-1 {
		a.helpers.Add(1)
		go a.help()
	}
}

func (l *lane) decodeFrom(offset int64) {
	// A decoder's panic comes again when the stretch is read again, where the job can report it.
	defer func() { _ = recover() }()
	if decoder, ok := l.decoder.(trier); ok {
		decoder.beginTrial()
	}
	// Some processors copy five times more slowly to an address that is just past the source's within a page.
	const lineBytes = 64
	before := int((offset - 1) % lineBytes)
	if l.seek(offset - 1 - int64(before)); l.fill() != nil || l.filled <= before {
		return
	}
	lineBreak := bytes.IndexByte(l.buffer[before:l.filled], '\n')
	if lineBreak < 0 {
		return
	}
	l.next = before + lineBreak + 1
	guess := l.offset()
	if _, problem := l.decodeBuffered(); problem == nil && l.decoder.Len() > 0 {
		l.guess, l.batch = guess, l.decoder.Take()
	}
}

func (a *aheadReader) Read() (*vec.Batch, error) {
	for a.next < a.end {
		l := a.lanes[a.turn%len(a.lanes)]
		if !l.begun {
			a.await(l)
		}
		batch, err := l.read(a.next)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		before := a.next
		if a.next = l.offset(); batch != nil {
			a.adjustStretch(a.next-before, batch.Len())
			return batch, nil
		}
		if l.atEnd() {
			break
		}
		a.turn++
		a.plan(l)
	}
	return nil, io.EOF
}

func (a *aheadReader) adjustStretch(size int64, rows int) {
	const nearlyABatch = vec.BatchRows * 15 / 16
	if rows > vec.BatchRows/16 || size > a.stretch/2 {
		a.stretch = min(max(size*nearlyABatch/int64(rows), overhang), chunkSize-overhang)
	}
}

// read returns the next rows of a lane's stretch, whose first record starts at next.
func (l *lane) read(next int64) (*vec.Batch, error) {
	if !l.begun {
		if decoder, ok := l.decoder.(trier); ok {
			decoder.endTrial(l.guess == next)
		}
		if l.begun = true; l.guess == next {
			return l.batch, nil
		}
		l.decoder.Take()
		l.seek(next)
	}
	return l.Read()
}

func (a *aheadReader) Position() Position { return Position{Offset: a.next} }
