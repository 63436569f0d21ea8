package execnode

import (
	"fmt"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/relplan/props"
	"github.com/fsqlc/fsqlc/relplan/rex"
)

// Operator is what a Node does. It is a pointer to one of this package's structs, beside which stand its
// answers to these questions. The planner and the tools ask them through a Site.
type Operator interface {
	// check verifies what the other methods and the runner rely on, such as that column numbers exist.
	check(c *checker)
	class() Class
	// settings lists those that shape the operator, beside the ones that shape every expression.
	settings(s *Site) []Setting
	// changelog returns the kinds of row that it emits in a streaming job.
	changelog(s *Site) types.ChangelogMode
	// columns says where its output columns come from. Those that it leaves off the end come from no column.
	columns(s *Site) []Origin
	// keys returns the keys of its output.
	keys(s *Site, in props.InputKeys) props.Keys
	// states says what it keeps in a streaming job.
	states(s *Site) []Kept
	flow(s *Site) Flow
}

// Class says what sort of operator something is.
type Class struct {
	// Name begins the operator's description, as in GroupAggregate.
	Name   string
	Family Family
	// Noun names it as the author of the SQL knows it.
	Noun string
}

// ClassOf returns an operator's class.
func ClassOf(operator Operator) Class { return operator.class() }

// Family groups the operators that a person would take for versions of each other.
type Family string

// The families. Routers hand rows on as they are, and partial aggregates are all phases but the last.
const (
	Scans             Family = "scan"
	Constants         Family = "values"
	Sinks             Family = "sink"
	Routers           Family = "router"
	Projections       Family = "projection"
	Expansions        Family = "expansion"
	Watermarks        Family = "watermark"
	Normalizers       Family = "normalizer"
	Aggregates        Family = "aggregate"
	PartialAggregates Family = "partial aggregate"
	Windows           Family = "window"
	WindowAggregates  Family = "window aggregate"
	OverWindows       Family = "over window"
	Joins             Family = "join"
	Lookups           Family = "lookup"
	Ranks             Family = "rank"
	Sorts             Family = "sort"
	Patterns          Family = "pattern"
	Processes         Family = "process"
)

// Setting is a setting that shapes an operator.
type Setting struct {
	Name string
	// value is nil for a setting that a plan records only where the user has set it.
	value func(settings.Settings) string
}

// always returns a setting that Flink records even at its default.
func always[T any](key settings.Setting[T]) Setting {
	return Setting{key.Name, func(s settings.Settings) string { return fmt.Sprint(key.Get(s)) }}
}

func ifSet(names ...string) []Setting {
	listed := make([]Setting, len(names))
	for i, name := range names {
		listed[i].Name = name
	}
	return listed
}

func timeZone() []Setting { return []Setting{{settings.TimeZone.Name, settings.TimeZone.Text}} }

func miniBatch(more ...Setting) []Setting {
	return append(more, always(settings.MiniBatch), always(settings.MiniBatchSize))
}

func watermarking() []Setting {
	return ifSet(settings.SourceIdleTimeout.Name, settings.WatermarkInterval.Name)
}

// Flow is how an operator treats the rows that pass through it. The zero value of a field promises nothing.
type Flow struct {
	// Takes is the changes that it needs of its inputs.
	Takes Intake
	// TakesVersions says that its second input is upserts, whatever Takes says.
	TakesVersions bool
	// Usage, for an operator that TakesInserts, names its SQL in the refusal of other changes.
	Usage string
	// Rows says how the table that its changes add up to grows. For RowsByKey, Key is columns of its first input.
	Rows Growth
	Key  []int
	// Thins says that it emits far fewer rows than it gets.
	Thins bool
	// AnyOrder says that its inserts may arrive in any order, and leave the same table.
	AnyOrder bool
	// Unordered says that no reader may count on the order of its rows.
	Unordered bool
	// IgnoresWatermarks says that it needs no watermarks from its inputs.
	IgnoresWatermarks bool
	// Selective says that it reads only Reads, and the Exprs of those of its columns that are read in turn.
	Selective bool
	Reads     []rex.Expr
	// DropsLate says that a Selective operator can drop an input row as late, which the user may want whole.
	DropsLate bool
	// Dams has, in a batch job, the Dam of each input. With none, all are pipelined.
	Dams []string
}

// Intake is the changes that an operator needs.
type Intake uint8

// The intakes.
const (
	TakesInserts Intake = iota
	// TakesRetractions needs each update as -U and +U.
	TakesRetractions
	// TakesUpserts has no use for -U.
	TakesUpserts
	// TakesAsReaders needs -U where its readers do.
	TakesAsReaders
)

// Growth says how the number of an operator's rows grows.
type Growth uint8

// The ways of growing.
const (
	// RowsByTime keep coming, as windows do, for as long as the input runs.
	RowsByTime Growth = iota
	RowsAsInputs
	RowsAsFirstInput
	// RowsByKey are a few for each key.
	RowsByKey
)

// How much of an input a batch operator reads before it emits rows.
const (
	DamPipelined = "PIPELINED"
	DamEndInput  = "END_INPUT"
	DamBlocking  = "BLOCKING"
)

// rowByRow is the flow of an operator that handles each row on its own, and reads these beside its columns.
func rowByRow(reads ...rex.Expr) Flow {
	return Flow{Takes: TakesAsReaders, Rows: RowsAsInputs, AnyOrder: true, IgnoresWatermarks: true, Selective: true, Reads: reads}
}

// bounded is the flow of an operator of batch jobs.
func bounded(dams ...string) Flow { return Flow{Rows: RowsAsInputs, Dams: dams} }
