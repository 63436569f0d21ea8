package flinkstate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/plan/handover"
	"github.com/fsqlc/fsqlc/internal/savepoint"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/relplan"
)

func isKafka(table *relplan.Table) bool {
	return table.Connector() == specs.Kafka.Name || table.Connector() == specs.UpsertKafka.Name
}

func (j *Job) takePosition(o *savepoint.Operator, n *execnode.Node, to *handover.Node) error {
	var read func(*savepoint.Operator) (handover.Position, error)
	switch table := n.Table(); {
	case isKafka(table) && o.Finished:
		return errors.New("read its topics to their end, of which Flink then keeps no offsets")
	case isKafka(table):
		read = j.kafkaPosition
	case table.Connector() == specs.Filesystem.Name:
		monitors := table.Options[specs.MonitorInterval.Name] != ""
		read = func(o *savepoint.Operator) (handover.Position, error) { return j.filePosition(o, monitors) }
	default:
		return handover.OtherConnector(n)
	}
	// A source may have further operators, with no state.
	if o.Bytes() == 0 && !o.Finished || o.Finished && to.Position != nil {
		return nil
	}
	position, err := read(o)
	to.Position = func() (handover.Position, error) { return position, nil }
	return err
}

func (j *Job) kafkaPosition(o *savepoint.Operator) (position handover.Position, _ error) {
	offsets, err := j.KafkaPartitions(o)
	for _, offset := range offsets {
		if offset.End == savepoint.NoEnd {
			offset.End = handover.NoEnd
		}
		switch {
		case offset.Next == savepoint.Earliest:
			// That is where the runner starts a partition that it does not know.
		case offset.Next < 0 || offset.End < 0:
			return position, handover.Obstacle("let the job go on until it has read or skipped to a message of each partition",
				"yet to find its offset in partition %d of '%s'", offset.Partition, offset.Topic)
		default:
			position.Partitions = append(position.Partitions, handover.Partition{Topic: offset.Topic, Number: offset.Partition, Next: offset.Next, End: offset.End})
		}
	}
	return position, err
}

func (j *Job) filePosition(o *savepoint.Operator, monitors bool) (position handover.Position, _ error) {
	splits, found, err := j.FileSplits(o)
	waiting := map[string]int64{}
	for _, split := range splits {
		// A compressed file is one split of no set length.
		if waiting[split.Location] += split.Length; split.Length < 0 {
			waiting[split.Location] = split.Size
		}
	}
	for _, split := range splits {
		if split.Begun || waiting[split.Location] < split.Size {
			return position, handover.PartlyRead(split.Location)
		} else if !monitors {
			position.Unread = append(position.Unread, handover.File{Location: split.Location})
		}
	}
	position.Read = slices.DeleteFunc(found, func(location string) bool { _, waits := waiting[location]; return waits })
	return position, err
}

// sourceAt returns the state of a source that has a position.
func sourceAt(n *execnode.Node, position handover.Position) savepoint.Source {
	if isKafka(n.Table()) {
		var offsets []savepoint.Offset
		for _, p := range position.Partitions {
			if p.End == handover.NoEnd {
				p.End = savepoint.NoEnd
			}
			offsets = append(offsets, savepoint.Offset{Topic: p.Topic, Partition: p.Number, Next: p.Next, End: p.End})
		}
		return savepoint.KafkaSource(offsets)
	}
	var splits []savepoint.FileSplit
	for _, f := range position.Unread {
		splits = append(splits, savepoint.FileSplit{Location: f.Location, Length: f.Size, Size: f.Size, Modified: f.Modified.UnixMilli()})
	}
	return savepoint.FileSource(splits, position.Read)
}

// The lists in which Flink's sinks of Kafka, files and JDBC keep what a stop commits, and those that hold no rows.
const writerState, committerState = "writer_raw_states", "streaming_committer_raw_states"

var bookkeeping = []string{"max-part-counter", "end_of_input_state", "checkpoint-id-to-watermark"}

// pending returns the obstacle of an operator of a sink that has work left, which the runner would not do.
func (j *Job) pending(o *savepoint.Operator) error {
	for _, name := range o.FilledLists() {
		switch {
		case slices.Contains(bookkeeping, name):
		case strings.HasPrefix(name, "pending-partitions"):
			if waits, err := j.HoldsItems(o, name); waits || err != nil {
				return cmp.Or(err, handover.UnmarkedPartitions())
			}
		case name != writerState && name != committerState && name != savepoint.BucketState:
			return fmt.Errorf("the state %q", name)
		case !j.Stopped:
			return handover.Obstacle("stop the job with a savepoint, which commits them", "rows that may not be committed")
		case name == savepoint.BucketState:
			if folders, err := j.GrowingFolders(o); len(folders) > 0 || err != nil {
				return cmp.Or(err, handover.Obstacle("stop the job once its files have rolled, or with --drain if it has no windows",
					"a file that is still being written, in %s", strings.Join(folders, ", ")))
			}
		}
	}
	return nil
}
