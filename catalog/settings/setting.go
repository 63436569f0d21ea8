package settings

import (
	"maps"
	"slices"
)

// Setting is a key of SET and -D. Only this package makes one, and Check knows each that it makes. So a
// value has been checked, where it was set, before Get reads it.
type Setting[T any] struct {
	Name string
	key  Key[T]
	// former are the names that older Flink scripts use.
	former []string
}

// checks has an entry for each name of each setting.
var checks = map[string]func(text string) error{}

func define[T any](key Key[T], former ...string) Setting[T] {
	for _, name := range append([]string{key.Name}, former...) {
		checks[name] = func(text string) error {
			_, err := Key[T]{Name: name, Parse: key.Parse}.Read(Settings{name: text})
			return err
		}
	}
	return Setting[T]{key.Name, key, former}
}

// Check returns why a value does not suit a setting. A key that fsqlc never reads takes any value.
func Check(name, value string) error {
	if check, known := checks[name]; known {
		return check(value)
	}
	return nil
}

// CheckAll is Check for each value, in the order of their keys.
func (s Settings) CheckAll() error {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if err := Check(name, s[name]); err != nil {
			return err
		}
	}
	return nil
}

// Names returns the sorted names, present and former, of all settings that fsqlc reads.
func Names() []string { return slices.Sorted(maps.Keys(checks)) }

// Names returns the present name and the former ones.
func (k Setting[T]) Names() []string { return append([]string{k.Name}, k.former...) }

// spelledIn returns the key under the name that s has for it. As in Flink, the present name overrides a former one.
func (k Setting[T]) spelledIn(s Settings) Key[T] {
	key := k.key
	for _, name := range k.former {
		if !key.IsSet(s) {
			key.Name = name
		}
	}
	return key
}

// Get returns the value, or the default.
func (k Setting[T]) Get(s Settings) T {
	value, _ := k.spelledIn(s).Read(s)
	return value
}

// Text returns the value as written, or the default.
func (k Setting[T]) Text(s Settings) string { return k.spelledIn(s).Text(s) }

// IsSet reports whether the user gave the setting a value.
func (k Setting[T]) IsSet(s Settings) bool { return k.spelledIn(s).IsSet(s) }
