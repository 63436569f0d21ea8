package physical

import (
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/catalog/settings"
)

// rewording is a term that some versions of Flink word in another way.
type rewording struct {
	flink     settings.FlinkRange
	name, key string
	// old is replaced by new. Where it is "", the term is left out.
	old, new string
	// before, unless it is nil, is inserted in front of the term, which stays.
	before []Term
}

var rewordings = []rewording{
	{flink: settings.Before22, name: "Deduplicate", key: "outputInsertOnly"},
	{flink: settings.Before22, name: "Rank", key: "orderBy", old: "ROWTIME "},
	{flink: settings.Before22, name: "OverAggregate", key: "window", old: " RANGE ", new: " RANG "},
	{flink: settings.Since23, name: "DeltaJoin", key: "select", before: []Term{{"leftToRight", "Binary"}, {"rightToLeft", "Binary"}}},
}

// For returns the description in the words of one version of Flink.
func (d Description) For(flink settings.FlinkVersion) Description {
	for _, r := range rewordings {
		if !r.flink.Has(flink) || r.name != d.Name {
			continue
		}
		switch i := slices.IndexFunc(d.Terms, func(t Term) bool { return t.Key == r.key }); {
		case i < 0:
		case r.before != nil:
			d.Terms = slices.Insert(slices.Clone(d.Terms), i, r.before...)
		case r.old == "":
			d.Terms = slices.Delete(slices.Clone(d.Terms), i, i+1)
		default:
			d.Terms = slices.Clone(d.Terms)
			d.Terms[i].Value = strings.ReplaceAll(d.Terms[i].Value, r.old, r.new)
		}
	}
	return d
}
