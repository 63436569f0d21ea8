package finding

import (
	"maps"
	"slices"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog/settings"
)

var unknownSetting = Kind{
	Code:    "unknown-setting",
	Summary: "A `SET` names a key that the target's Flink does not have",
	Doc: "Flink accepts any key and ignores those that it does not know, so a misspelt or removed setting leaves the default in force. " +
		"The known keys are those in Flink's jars, with their older spellings, and the families of its plug-ins, such as `s3.*`. " +
		"For a table's options the compiler reports `unknown-option`, or `ignored-option` where Flink lets a format's option pass.\n\n" +
		"Correct the key. If a function or connector of your own reads it, silence the finding.",
	Example: "SET 'execution.checkpoint.interval' = '1 min';",
	Fixed:   "SET 'execution.checkpointing.interval' = '1 min';",
	Text: func(p *TextPass) {
		for _, statement := range p.Statements {
			set, ok := statement.(*ast.Set)
			if !ok || set.Option == nil || isKnownKey(p.Flink, set.Option.Key.Value) {
				continue
			}
			key := set.Option.Key
			if _, isOwn := p.Platform.Setting(key.Value); isOwn {
				continue
			}
			d := p.Report(key.At, "Flink %s has no setting '%s', so this has no effect", p.Flink, key.Value).WithHelp("delete it")
			known := slices.DeleteFunc(SettingKeys(), func(key string) bool { return !hasKey(p.Flink, key) })
			if others := slices.Sorted(maps.Keys(keyKinds()[key.Value])); others != nil {
				d.Help = "it is a setting of " + settings.FlinkList(others)
			} else if nearest, ok := source.Nearest(key.Value, known); ok {
				d.Help = "did you mean '" + nearest + "'?"
			}
		}
	},
}
