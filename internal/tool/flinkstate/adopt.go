package flinkstate

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/execnode"
	"github.com/fsqlc/fsqlc/internal/savepoint"
	"github.com/fsqlc/fsqlc/internal/specs"
)

// adopt finds owners with no ids: each operator with state must fit just one node that no other has taken.
func (j *Job) adopt(chosen map[string]int) error {
	sites := j.Plan.Sites()
	candidates := map[*savepoint.Operator][]Owner{}
	var open []*savepoint.Operator
	for _, o := range j.Operators {
		if o.Finished {
			return source.Unsupportedf(source.Span{}, "adopting a job of which a part has finished, as %s has", j.label(o))
		} else if o.Bytes() == 0 {
			continue
		}
		open = append(open, o)
		for _, n := range j.Plan.Nodes {
			p, err := j.partAs(o, n, sites[n])
			if err != nil {
				return err
			}
			if p.name != "" && allows(chosen, o.Name, n) && allows(chosen, hex.EncodeToString(o.ID[:]), n) {
				candidates[o] = append(candidates[o], Owner{n, sites[n], p})
			}
		}
	}
	for len(open) > 0 {
		slices.SortStableFunc(open, func(a, b *savepoint.Operator) int { return len(candidates[a]) - len(candidates[b]) })
		o := open[0]
		if len(candidates[o]) != 1 {
			return j.refuseAdoption(o, candidates[o])
		}
		j.owners[o], open = &candidates[o][0], open[1:]
		for _, other := range open {
			candidates[other] = slices.DeleteFunc(candidates[other], func(c Owner) bool { return c == *j.owners[o] })
		}
	}
	return nil
}

func allows(chosen map[string]int, operator string, n *execnode.Node) bool {
	id, isChosen := chosen[operator]
	return !isChosen || id == n.ID
}

func (j *Job) refuseAdoption(o *savepoint.Operator, candidates []Owner) error {
	if len(candidates) == 0 {
		return mismatch("%s has state for %s, and no node of the old job fits its name and types", j.Folder, j.label(o)).
			WithHelp("give the script and settings that the job was started with, or the plan that Flink's COMPILE PLAN makes of them")
	}
	var nodes strings.Builder
	for _, c := range candidates {
		fmt.Fprintf(&nodes, "\n  --match %x=%d  %.200s", o.ID, c.Node.ID, c.Node.Description)
	}
	return mismatch("the state of %s in %s fits %d nodes of the old job", j.label(o), j.Folder, len(candidates)).
		WithHelp("Flink's web UI describes each operator; say which this is, with one of:%s", nodes.String())
}

// partAs returns the part of a node that an operator could be, or the zero part.
func (j *Job) partAs(o *savepoint.Operator, n *execnode.Node, site *execnode.Site) (part, error) {
	switch family, lists := site.Class().Family, o.ListNames(); {
	case isKeyed(o):
		return j.keyedPartAs(o, n, site)
	case family == execnode.Scans && slices.Contains(lists, savepoint.ReaderState):
		return j.sourcePartAs(o, n)
	case family == execnode.Sinks && n.Table() != nil:
		return sinkPartAs(o, n, lists), nil
	}
	return part{}, nil
}

const materializerName = "SinkMaterializer"

// isNamed reports whether an operator has a name, such as "Join[7]", or is too old to have any.
func isNamed(o *savepoint.Operator, name string) bool {
	return o.Name == "" || strings.HasPrefix(o.Name, name+"[")
}

func (j *Job) keyedPartAs(o *savepoint.Operator, n *execnode.Node, site *execnode.Site) (part, error) {
	name := site.Class().Name
	if site.Class().Family == execnode.Sinks {
		name = materializerName
	}
	if _, described := storesOf(site); site.States() == nil || isLeftOut(j.Plan, n) || !isNamed(o, name) || !described && o.Name == "" {
		return part{}, nil
	}
	if why, err := j.misfit(o, site); why != "" || err != nil {
		return part{}, err
	}
	return mainPart(n), nil
}

func (j *Job) sourcePartAs(o *savepoint.Operator, n *execnode.Node) (part, error) {
	table := n.Table()
	if !isNamed(o, "Source: "+table.ID.Name) {
		return part{}, nil
	}
	offsets, err := j.KafkaOffsets(o)
	topics := table.Options[specs.KafkaTopics.Name]
	for _, offset := range offsets {
		if table.Connector() == specs.Filesystem.Name || topics != "" && !strings.Contains(topics, "${") && !slices.Contains(strings.Split(topics, ";"), offset.Topic) {
			return part{}, nil
		}
	}
	return part{name: "source"}, err
}

func sinkPartAs(o *savepoint.Operator, n *execnode.Node, lists []string) part {
	table := n.Table()
	switch connector := table.Connector(); {
	case connector == specs.Filesystem.Name && slices.Contains(lists, savepoint.BucketState):
		return part{name: "streaming-writer"}
	case connector == specs.Filesystem.Name && o.Name == "PartitionCommitter":
		return part{name: "partition-committer"}
	case !isKafka(table) || !isNamed(o, table.ID.Name):
	case table.Options["sink.buffer-flush.max-rows"] != "":
		// Such a sink has operators of other names.
	case slices.Contains(lists, writerState):
		return part{name: "sink"}
	case slices.Contains(lists, committerState):
		return part{committer, "sink"}
	}
	return part{}
}
