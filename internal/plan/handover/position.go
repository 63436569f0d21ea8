package handover

import (
	"fmt"
	"math"
	"time"

	"github.com/fsqlc/fsqlc/execnode"
)

// Position is how far a source has read its topics or its files.
type Position struct {
	Partitions []Partition
	// Read has the locations of the files that were read, for a table that is monitored. A table that is read once has Unread instead.
	Read   []string
	Unread []File
}

// Partition is one of Kafka's. Next is the first offset that is yet to be read, and End the first that never will be.
type Partition struct {
	Topic     string
	Number    int
	Next, End int64
}

// NoEnd is the End of a partition that is read for ever.
const NoEnd = math.MaxInt64

// File is one of which nothing was read. Its location is absolute, with a scheme.
type File struct {
	Location string
	Size     int64
	Modified time.Time
}

// Source is one of the runner's whose position moves.
type Source interface {
	// ExportPosition takes the snapshots of all the readers.
	ExportPosition(snapshots [][]byte) (Position, error)
	// ImportPosition returns the snapshot of a single reader.
	ImportPosition(Position) ([]byte, error)
}

// Sink is one of the runner's that may have work left once it has stopped and committed.
type Sink interface {
	// Pending takes what the writers prepared, and returns that work as an obstacle.
	Pending(prepared [][]byte) error
}

// PartlyRead is the obstacle of a source that stopped within a file. Flink counts its rows, and the runner its bytes.
func PartlyRead(location string) error {
	return Obstacle("let the job go on, and stop it once it has read the files that it has begun", "the file %s, of which only a part is read", location)
}

// UnmarkedPartitions is the obstacle of a sink that has yet to commit partitions, which the other engine would never do.
func UnmarkedPartitions() error {
	return Obstacle("stop the job once their delay has passed", "partitions that wait for their commit")
}

// OtherConnector is the obstacle of a source that reads neither Kafka nor files.
func OtherConnector(n *execnode.Node) error {
	return fmt.Errorf("the connector '%s'", n.Table().Connector())
}
