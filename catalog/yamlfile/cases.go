package yamlfile

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/catalog/types"
)

// tableCase is what a connector's description says of the tables with some key and options.
type tableCase struct {
	keyed *bool
	// values has those that each option may have: "*" for any, and "" for none.
	values map[string][]string

	reads, writes                *types.ChangelogMode
	readsUnknown                 bool
	bounded, lookup, asyncLookup *bool
	delivery                     *catalog.Delivery
	sourceRequires, sinkRequires []string
}

func (r *reader) tableCase(node *yaml.Node) tableCase {
	c := tableCase{values: map[string][]string{}}
	r.fields(node,
		into("keyed", &c.keyed, optional(r.boolean)),
		field{"with", func(node *yaml.Node) {
			for _, e := range r.entries(node) {
				c.values[e.key.Name] = each(r, r.string)(e.value)
			}
		}},
		field{"reads", func(node *yaml.Node) {
			if c.readsUnknown = r.Resolve(node).Value == "unknown"; !c.readsUnknown {
				c.reads = new(r.changelog(node))
			}
		}},
		into("writes", &c.writes, optional(r.changelog)),
		into("bounded", &c.bounded, optional(r.boolean)),
		into("lookup", &c.lookup, optional(r.boolean)),
		into("async_lookup", &c.asyncLookup, optional(r.boolean)),
		into("delivery", &c.delivery, optional(r.delivery)),
		into("source_requires", &c.sourceRequires, r.names),
		into("sink_requires", &c.sinkRequires, r.names),
	)
	if c.reads != nil && *c.reads == 0 || c.writes != nil && *c.writes == 0 {
		r.Fail(r.Span(node), "a case cannot leave the changelog to the format")
	}
	return c
}

func optional[T any](convert func(*yaml.Node) T) func(*yaml.Node) *T {
	return func(node *yaml.Node) *T { return new(convert(node)) }
}

// matches also returns an option on which the answer depends, and whose value is known only when the job runs.
func (c tableCase) matches(u *catalog.Use) (holds bool, open string) {
	if c.keyed != nil && *c.keyed != (u.PrimaryKey != nil) {
		return false, ""
	}
	for key, wanted := range c.values {
		value := strings.TrimSpace(u.Text(key, ""))
		switch {
		case slices.Contains(wanted, "*") && slices.ContainsFunc(u.Names(), func(name string) bool { return fits(key, name) }):
		case !catalog.TextKey(key, "").IsKnown(u.Options):
			open = max(open, key)
		case !slices.ContainsFunc(wanted, func(w string) bool { return strings.EqualFold(w, value) }):
			return false, ""
		}
	}
	return open == "", open
}

// fits reports whether an option has a name in which one * may stand for any text.
func fits(pattern, name string) bool {
	start, end, wild := strings.Cut(pattern, "*")
	return pattern == name || wild && strings.HasPrefix(name, start) && strings.HasSuffix(name, end)
}

func applyCases(u *catalog.Use, cases []tableCase) {
	for _, c := range cases {
		shapesPlan, required := c.reads != nil || c.readsUnknown || c.bounded != nil, c.sourceRequires
		if u.Role == catalog.Writing {
			shapesPlan, required = c.writes != nil, c.sinkRequires
		}
		holds, open := c.matches(u)
		if open != "" && shapesPlan {
			u.Guess(open, fmt.Sprintf("its plan depends on '%s', whose variable has no value", open))
		}
		if !holds {
			continue
		}
		for _, name := range required {
			u.Require(catalog.Option{Name: name})
		}
		if u.Role == catalog.Writing {
			override(&u.Sink.Changelog, c.writes)
			override(&u.Sink.Delivery, c.delivery)
			continue
		}
		override(&u.Source.Changelog, c.reads)
		override(&u.Source.Bounded, c.bounded)
		override(&u.Source.Lookup, c.lookup)
		override(&u.Source.AsyncLookup, c.asyncLookup)
		if c.readsUnknown {
			u.Guess("", "its options do not say which changes it holds")
		}
	}
}

func override[T any](target, value *T) {
	if value != nil {
		*target = *value
	}
}
