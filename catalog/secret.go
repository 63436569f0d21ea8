package catalog

import (
	"slices"
	"strconv"
	"strings"
)

// Hidden is shown in the place of a secret.
const Hidden = "******"

// SecretKeys lists the options that specs call secret. One that ends in * stands for all that start so. Its
// methods add what the names and the values of options tell, so the nil list is of use too.
type SecretKeys []string

// SecretKeys returns those of a connector and of all formats, or of every connector where the name is empty.
func (s Specs) SecretKeys(connector string) SecretKeys {
	if s.secretKeys == nil {
		return s.findSecretKeys(connector)
	}
	keys, known := s.secretKeys.Load(connector)
	if !known {
		keys, _ = s.secretKeys.LoadOrStore(connector, slices.Clip(s.findSecretKeys(connector)))
	}
	return keys.(SecretKeys)
}

func (s Specs) findSecretKeys(connector string) (keys SecretKeys) {
	formats := slices.DeleteFunc(slices.Clone(s.Formats), func(f *Format) bool { return f.Options.secretNames("") == nil })
	for _, c := range s.Connectors {
		if connector != "" && c.Name != connector {
			continue
		}
		keys = append(keys, c.Options.secretNames("")...)
		for _, formatOption := range c.Formats {
			for _, f := range formats {
				keys = append(keys, f.Options.secretNames(FormatPrefix(formatOption, f.Name))...)
			}
		}
	}
	return keys
}

func (l OptionList) secretNames(prefix string) (names []string) {
	for i := range l {
		if l[i].Secret {
			for _, name := range l[i].Names() {
				names = append(names, prefix+name)
			}
		}
	}
	return names
}

func (k SecretKeys) has(key string) bool {
	return IsSecretName(key) || slices.ContainsFunc(k, func(name string) bool {
		start, wild := strings.CutSuffix(name, "*")
		return name == key || wild && strings.HasPrefix(key, start)
	})
}

// IsWhole reports whether all of an option's value is a secret, and not only a part such as a URL's password.
func (k SecretKeys) IsWhole(key, value string) bool {
	switch {
	case !isLiteral(value) || strings.EqualFold(value, "true") || strings.EqualFold(value, "false"):
		return false
	case strings.HasSuffix(key, "jaas.config"):
		return !isHarmlessLogin(value)
	}
	return k.has(key)
}

func (k SecretKeys) placesIn(key, value string) []place {
	if k.IsWhole(key, value) {
		return []place{{0, len(value)}}
	}
	return credentialsIn(value)
}

// Secrets returns those in an option: its value, or the credentials within it. A placeholder such as
// ${PASSWORD} is no secret.
func (k SecretKeys) Secrets(key, value string) (secrets []string) {
	for _, p := range k.placesIn(key, value) {
		secrets = append(secrets, p.in(value))
	}
	return secrets
}

// Shown returns an option's value as it may be printed.
func (k SecretKeys) Shown(key, value string) string {
	return replaced(value, k.placesIn(key, value), func(string) string { return Hidden })
}

// Extract puts a placeholder, named after an object and its option, in the place of each secret, and adds the
// secret to secrets under that name. The rest of a URL stays, so that a change of host or database shows.
func (k SecretKeys) Extract(object, key, value string, secrets map[string]string) string {
	places := k.placesIn(key, value)
	if len(places) == 0 {
		return value
	}
	base := variableName(object + "_" + key)
	if !k.IsWhole(key, value) {
		base += "_SECRET"
	}
	return replaced(value, places, func(secret string) string {
		name := base
		for n := 2; secrets[name] != "" && secrets[name] != secret; n++ {
			name = base + "_" + strconv.Itoa(n)
		}
		secrets[name] = secret
		return "${" + name + "}"
	})
}

// IsSecret reports whether a setting, or an option with no spec, holds a secret.
func IsSecret(key, value string) bool { return SecretKeys{}.placesIn(key, value) != nil }

// Shown returns the value of a setting, or of an option with no spec, as it may be printed.
func Shown(key, value string) string { return SecretKeys{}.Shown(key, value) }

// Without returns a text with Hidden in the place of each of some secrets. It leaves a very short one, which
// would match words of the text, and so give itself away.
func Without(text string, secrets []string) string {
	const shortest = 4
	var pairs []string
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) }) {
		if len(secret) >= shortest {
			pairs = append(pairs, secret, Hidden)
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func variableName(text string) string {
	name := strings.Map(func(r rune) rune {
		if r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToUpper(text))
	if name[0] <= '9' {
		return "_" + name
	}
	return name
}

// place is a range of bytes in a text.
type place struct{ start, end int }

func (p place) in(text string) string { return text[p.start:p.end] }

// merged returns the places in order, with those that overlap joined.
func merged(places []place) (apart []place) {
	slices.SortFunc(places, func(a, b place) int { return a.start - b.start })
	for _, p := range places {
		if last := len(apart) - 1; last >= 0 && p.start <= apart[last].end {
			apart[last].end = max(apart[last].end, p.end)
		} else {
			apart = append(apart, p)
		}
	}
	return apart
}

// replaced rewrites the places of a text, which are in order and apart.
func replaced(text string, places []place, with func(secret string) string) string {
	var out strings.Builder
	from := 0
	for _, p := range places {
		out.WriteString(text[from:p.start] + with(p.in(text)))
		from = p.end
	}
	return out.String() + text[from:]
}
