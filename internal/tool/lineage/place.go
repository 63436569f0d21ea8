package lineage

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/relplan"
)

// Place is a topic, a path or a table of a database.
type Place struct {
	// Kind is the connector that reaches it, or the one that stands for several, as kafka does for upsert-kafka.
	Kind, Name       string
	Writers, Readers []*End

	// servers is nil while no table says which it is on.
	servers []string
}

// Map is jobs and the places between them.
type Map struct {
	Jobs   []*Job
	Places []*Place

	byKey map[string][]*Place
}

// address is how one table names a place. Two with one key are the same place, unless they share no server.
type address struct {
	kind, name, key string
	servers         []string
	// pattern, unless nil, stands for each place of the kind whose name it matches.
	pattern *regexp.Regexp
}

// Link returns the map of some jobs, and sets the Places of their ends.
func Link(jobs []*Job) *Map {
	m := &Map{Jobs: jobs, byKey: map[string][]*Place{}}
	for _, job := range jobs {
		for _, end := range job.Writes {
			end.Places = nil
			for _, a := range end.addresses {
				place := m.place(a)
				place.Writers, end.Places = append(place.Writers, end), append(end.Places, place)
			}
		}
	}
	written := slices.Clone(m.Places)
	for _, job := range jobs {
		for _, end := range job.Reads {
			end.Places = nil
			for _, a := range end.addresses {
				for _, place := range m.placesRead(a, written) {
					place.Readers, end.Places = append(place.Readers, end), append(end.Places, place)
				}
			}
		}
	}
	return m
}

func (m *Map) placesRead(a address, written []*Place) (places []*Place) {
	if a.pattern != nil {
		for _, place := range written {
			if place.Kind == a.kind && a.pattern.MatchString(place.Name) && mayShare(place.servers, a.servers) {
				places = append(places, place)
			}
		}
	}
	if places == nil {
		places = []*Place{m.place(a)}
	}
	return places
}

func (m *Map) place(a address) *Place {
	key := a.kind + "\x00" + a.key
	for _, place := range m.byKey[key] {
		if mayShare(place.servers, a.servers) {
			if place.servers == nil {
				place.servers = a.servers
			}
			return place
		}
	}
	place := &Place{Kind: a.kind, Name: a.name, servers: a.servers}
	m.Places, m.byKey[key] = append(m.Places, place), append(m.byKey[key], place)
	return place
}

func mayShare(a, b []string) bool {
	return a == nil || b == nil || slices.ContainsFunc(a, func(server string) bool { return slices.Contains(b, server) })
}

func addressesOf(table *relplan.Table, role catalog.Role) (addresses []address) {
	kind, options := table.Connector(), table.Options
	if kind == specs.Kafka.Name || kind == specs.UpsertKafka.Name {
		return topicsOf(catalog.NewOptions(table.ID.Name, table.Span, options), hostsIn(options[specs.KafkaServers.Name]))
	}
	var verdict catalog.Verdict
	if role == catalog.Writing {
		verdict = table.SinkTraits().Verdict
	} else {
		verdict = table.SourceTraits().Verdict
	}
	var servers []string
	for _, key := range verdict.Servers {
		servers = append(servers, hostsIn(options[key])...)
	}
	switch {
	case kind == specs.JDBC.Name || kind == "mysql-cdc" || kind == "postgres-cdc":
		if a, ok := databaseTable(options); ok {
			return []address{a}
		}
	case verdict.Place != nil && len(verdict.Place) == 0:
		return nil
	}
	a := address{kind: kind, servers: servers}
	var parts, shown []string
	for _, key := range verdict.Place {
		if value := options[key]; value != "" && key != catalog.ConnectorOption {
			parts, shown = append(parts, key+"="+catalog.NormalPlace(value)), append(shown, catalog.Shown(key, value))
		}
	}
	a.key, a.name = strings.Join(parts, "\x00"), strings.Join(shown, " ")
	if byName := table.ID.Database + "." + table.ID.Name; table.IsFoundByName() || verdict.Unchecked || parts == nil {
		a.key, a.name = a.key+"\x00"+byName, strings.TrimPrefix(byName, catalog.DefaultDatabase+".")
	}
	return []address{a}
}

func topicsOf(options catalog.Options, servers []string) (addresses []address) {
	for _, topic := range specs.KafkaTopics.Get(options) {
		addresses = append(addresses, address{kind: specs.Kafka.Name, name: topic, key: topic, servers: servers})
	}
	if pattern := options.Text(specs.KafkaTopicPattern.Name, ""); pattern != "" {
		// A pattern that only Java reads is a place of its own.
		compiled, _ := regexp.Compile(`^(?:` + pattern + `)$`)
		addresses = append(addresses, address{specs.Kafka.Name, pattern, "\x00" + pattern, servers, compiled})
	}
	return addresses
}

// databaseTable gives a table of MySQL or PostgreSQL one address, whether JDBC or change capture reaches it.
func databaseTable(options map[string]string) (address, bool) {
	host, database, table := options["hostname"], options["database-name"], options["table-name"]
	if link, ok := strings.CutPrefix(options["url"], "jdbc:"); ok {
		parsed, err := url.Parse(link)
		if err != nil || parsed.Host == "" {
			return address{}, false
		}
		host, database = parsed.Host, strings.TrimPrefix(parsed.Path, "/")
	}
	if schema := options["schema-name"]; schema != "" {
		table = schema + "." + table
	}
	name := database + "." + strings.TrimPrefix(table, "public.")
	return address{kind: "database", name: name, key: name, servers: hostsIn(host)}, database != ""
}

// hostsIn returns the hosts in a list of addresses, or nil where a variable hides them. One host is often reached at
// several ports, so those do not count.
func hostsIn(list string) (hosts []string) {
	if catalog.HasPlaceholder(list) {
		return nil
	}
	for _, item := range strings.FieldsFunc(strings.ToLower(list), func(r rune) bool { return r == ',' || r == ';' || r == ' ' }) {
		_, rest, _ := strings.Cut(item, "//")
		if parsed, err := url.Parse("//" + cmp.Or(rest, item)); err == nil && parsed.Hostname() != "" {
			hosts = append(hosts, parsed.Hostname())
		}
	}
	return hosts
}
