package savepoint

import (
	"cmp"
	"math"
	"slices"

	"github.com/fsqlc/fsqlc/internal/savepoint/wire"
)

// Offset is how far a source has read a Kafka partition.
type Offset struct {
	Topic     string
	Partition int
	// Next is the next record to read. A negative one stands for the startup mode, where nothing has been read yet.
	Next int64
	// End is the first record that is not to be read, or NoEnd.
	End int64
}

// The offsets that stand for something else.
const (
	NoEnd    = math.MinInt64
	Earliest = -2
	// unresolved stands for any startup mode.
	unresolved = -3
)

// KafkaOffsets returns those of a source's readers, in order. It returns none for an operator that has other splits or none.
func (s *Savepoint) KafkaOffsets(o *Operator) (offsets []Offset, err error) {
	// A savepoint does not say whose a split is.
	var foreign error
	err = s.eachElement(o, ReaderState, func(in wire.Reader) {
		split := wire.Reader(in.Bytes())
		defer wire.Catch(&foreign, "")
		split.Expect(0, "the version")
		offsets = append(offsets, readKafkaSplit(split.Bytes()))
	})
	if foreign != nil {
		return nil, err
	}
	slices.SortFunc(offsets, func(a, b Offset) int { return cmp.Or(cmp.Compare(a.Topic, b.Topic), a.Partition-b.Partition) })
	return offsets, err
}

func readKafkaSplit(in wire.Reader) Offset {
	offset := Offset{Topic: in.Text(), Partition: in.Int(), Next: in.Long(), End: in.Long()}
	in.End("a split")
	return offset
}

// The versions of the coordinator's state that list partitions, and their splits. Every connector since 3.1 reads the first.
const listedPartitions, listedSplits = 2, 3

// KafkaPartitions is KafkaOffsets for a source that is known to read Kafka. It adds the partitions that no reader has: those
// that wait for one, and those that were read to their end, whose Next and End are 0.
func (s *Savepoint) KafkaPartitions(o *Operator) (offsets []Offset, err error) {
	held := map[Offset]bool{}
	err = s.eachVersioned(o, ReaderState, func(_ int, in wire.Reader) {
		offset := readKafkaSplit(in)
		offsets, held[Offset{Topic: offset.Topic, Partition: offset.Partition}] = append(offsets, offset), true
	})
	return offsets, cmp.Or(err, s.readCoordinator(o, func(version int, in wire.Reader) {
		if version != listedPartitions && version != listedSplits {
			wire.Refuse("version %d of the state of a Kafka source", version)
		}
		count := in.Count()
		if version == listedSplits {
			in.Expect(0, "the version of Kafka's splits")
		}
		for range count {
			offset := Offset{Next: unresolved}
			if version == listedSplits {
				offset = readKafkaSplit(in.Bytes())
			} else {
				offset.Topic, offset.Partition = in.Text(), in.Int()
			}
			switch waits, ended := in.Int() != 0, (Offset{Topic: offset.Topic, Partition: offset.Partition}); {
			case held[ended]:
			case waits:
				offsets = append(offsets, offset)
			default:
				offsets = append(offsets, ended)
			}
		}
		if !in.Bool() {
			wire.Refuse("moving a Kafka source that has yet to find its partitions")
		}
	}))
}

// KafkaSource returns the state of a source at some offsets. Flink ignores those of partitions that its coordinator does not list.
func KafkaSource(offsets []Offset) Source {
	var coordinator wire.Writer
	coordinator.Int(len(offsets))
	var splits [][]byte
	for _, offset := range offsets {
		var split wire.Writer
		split.Text(offset.Topic)
		split.Int(offset.Partition)
		// It has been assigned.
		coordinator.Raw(split...)
		coordinator.Int(0)
		split.Long(offset.Next)
		if split.Long(offset.End); offset.End == NoEnd || offset.Next < offset.End {
			splits = append(splits, split)
		}
	}
	// So a partition that is found later is read from its start.
	coordinator.Bool(true)
	return newSource(listedPartitions, coordinator, 0, splits)
}
