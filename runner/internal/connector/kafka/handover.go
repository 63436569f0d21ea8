package kafka

import (
	"encoding/json"

	"github.com/fsqlc/fsqlc/internal/plan/handover"
)

// ExportPosition implements handover.Source.
func (s *source) ExportPosition(snapshots [][]byte) (exported handover.Position, _ error) {
	positions, err := decodePositions(snapshots)
	for _, p := range positions {
		if !s.Bounded() {
			p.End = noEnd
		}
		if s.hasTopic(p.Topic) {
			exported.Partitions = append(exported.Partitions, handover.Partition{Topic: p.Topic, Number: int(p.Number), Next: p.Next, End: p.End})
		}
	}
	return exported, err
}

// ImportPosition implements handover.Source.
func (*source) ImportPosition(from handover.Position) ([]byte, error) {
	positions := []position{}
	for _, p := range from.Partitions {
		positions = append(positions, position{partition: partition{p.Topic, int32(p.Number)}, Next: p.Next, End: p.End})
	}
	return json.Marshal(positions)
}
