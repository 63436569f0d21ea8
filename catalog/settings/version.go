package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fsqlc/fsqlc/ast/source"
)

// FlinkVersion is a minor release of Flink. A later one is greater, and 0 stands for DefaultFlink.
type FlinkVersion int

const minorVersions = 1000

// The versions by which something differs.
const (
	Flink120 FlinkVersion = 1*minorVersions + 20
	Flink22  FlinkVersion = 2*minorVersions + 2
	Flink23  FlinkVersion = 2*minorVersions + 3

	// DefaultFlink is the target where none is named.
	DefaultFlink = Flink22
)

// FlinkTargets returns, oldest first, the versions for which fsqlc compiles.
func FlinkTargets() []FlinkVersion { return []FlinkVersion{Flink120, Flink22, Flink23} }

// ParseFlinkVersion reads a version such as "1.20" or "2.2.0", whether or not it is a target.
func ParseFlinkVersion(text string) (FlinkVersion, error) {
	var major, minor uint16
	if _, err := fmt.Sscanf(text, "%d.%d", &major, &minor); err != nil || major == 0 || minor >= minorVersions {
		return 0, fmt.Errorf("'%s' is not a version of Flink, such as %s", text, DefaultFlink)
	}
	return FlinkVersion(major)*minorVersions + FlinkVersion(minor), nil
}

// OrDefault returns DefaultFlink for 0.
func (v FlinkVersion) OrDefault() FlinkVersion { return cmp.Or(v, DefaultFlink) }

func (v FlinkVersion) String() string {
	return fmt.Sprintf("%d.%d", v.OrDefault()/minorVersions, v.OrDefault()%minorVersions)
}

// Target returns the oldest target that loads the plans of a version, or false where all are older than it.
func (v FlinkVersion) Target() (FlinkVersion, bool) {
	targets := FlinkTargets()
	i, _ := slices.BinarySearch(targets, v.OrDefault())
	return targets[min(i, len(targets)-1)], i < len(targets)
}

// NewestTarget returns the newest target whose plans a version loads, or the oldest where it loads none.
func (v FlinkVersion) NewestTarget() FlinkVersion {
	after, _ := slices.BinarySearch(FlinkTargets(), v.OrDefault()+1)
	return FlinkTargets()[max(after-1, 0)]
}

// CheckTarget refuses a version for which fsqlc does not compile.
func (v FlinkVersion) CheckTarget() error {
	if slices.Contains(FlinkTargets(), v.OrDefault()) {
		return nil
	}
	// The plans of an older target load on a later Flink, and never the other way round.
	nearest := v.NewestTarget()
	return source.Unsupportedf(source.Span{}, "compiling for Flink %s", v).
		WithHelp("the nearest target is %s; the targets are %s", nearest, FlinkTargetList())
}

// FlinkTargetList returns the targets as a message lists them.
func FlinkTargetList() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(FlinkTargets()), "[]"), " ", ", ")
}

// FlinkRange is the versions that have a function, a rule or a reserved word. An end that is 0 is open,
// so the zero value is every version. An end is the nearest target, and need not be the release of the change.
type FlinkRange struct {
	Since, Before FlinkVersion
	// Except is a target between the ends that is left out, or 0.
	Except FlinkVersion
}

// The usual ranges.
var (
	Before22, Since22 = FlinkRange{Before: Flink22}, FlinkRange{Since: Flink22}
	Before23, Since23 = FlinkRange{Before: Flink23}, FlinkRange{Since: Flink23}
)

// Has reports whether a version is in the range.
func (r FlinkRange) Has(v FlinkVersion) bool {
	return r.Since <= v.OrDefault() && (r.Before == 0 || v.OrDefault() < r.Before) && r.Except != v.OrDefault()
}

// String says which versions those are, or is "" for all.
func (r FlinkRange) String() string {
	targets := slices.DeleteFunc(FlinkTargets(), func(v FlinkVersion) bool { return !r.Has(v) })
	if len(targets) == len(FlinkTargets()) {
		return ""
	}
	return FlinkList(targets)
}

// FlinkList names one or two versions, as in "Flink 2.2 and 2.3".
func FlinkList(versions []FlinkVersion) string {
	return "Flink " + strings.ReplaceAll(strings.Trim(fmt.Sprint(versions), "[]"), " ", " and ")
}

// CodeNewerFlink marks the use of something that only a later version of Flink has.
const CodeNewerFlink source.Code = "newer-flink"

// Feature is something that Flink has from one version on.
type Feature struct {
	Name  string
	Since FlinkVersion
	// Instead says, unless it is "", what to write for an older version.
	Instead string
}

// In reports whether a version has the feature.
func (f Feature) In(v FlinkVersion) bool { return FlinkRange{Since: f.Since}.Has(v) }

// Refusal returns the error for a use of the feature in a version that lacks it.
func (f Feature) Refusal(v FlinkVersion, at source.Span) *source.Diagnostic {
	d := source.Errorf(at, CodeNewerFlink, "Flink %s does not have %s; Flink %s does", v, f.Name, f.Since)
	return d.WithHelp("%s", cmp.Or(f.Instead, fmt.Sprintf("if the job runs on Flink %s, pass --flink %[1]s, or set flink: in fsqlc.yaml", f.Since)))
}

// laterValues are the values of settings that only some versions can read.
var laterValues = map[[2]string]Feature{
	{TypeLengthEnforcer.Name, "ERROR"}: {Name: "the value ERROR of '" + TypeLengthEnforcer.Name + "'", Since: Flink22, Instead: "set TRIM_PAD or IGNORE"},
}

// CheckFor refuses a value that only a later version of Flink can read.
func (s Settings) CheckFor(flink FlinkVersion, at source.Span) error {
	for setting, feature := range laterValues {
		if strings.EqualFold(s[setting[0]], setting[1]) && !feature.In(flink) {
			return feature.Refusal(flink, at)
		}
	}
	return nil
}

// The settings that bring back what an earlier version did.
var (
	RequireOnConflict = define(Bool("table.exec.sink.require-on-conflict", "true"))
	UnboundedOver     = define(Enum("table.exec.unbounded-over.version", "2", "1"))
)
