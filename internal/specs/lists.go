package specs

import (
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/fsqlc/fsqlc/catalog"
	"gopkg.in/yaml.v3"
)

const quotedText = `"(?:[^"]|"")*"|'(?:[^']|'')*'`

func unquote(text string) string {
	if text = strings.TrimSpace(text); text == "" || !strings.Contains(`"'`, text[:1]) || regexp.MustCompile(`^(?:`+quotedText+`)`).FindString(text) != text {
		return text
	}
	return strings.ReplaceAll(text[1:len(text)-1], text[:1]+text[:1], text[:1])
}

func splitList(text, separator string) (items []string) {
	for item := range strings.SplitSeq(text, separator) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// flinkListKey takes a list in either of Flink's spellings: a;b;'c;d' and [a, b].
func flinkListKey(name string) catalog.Key[[]string] {
	return catalog.NewKey(name, "", func(text string) (items []string, err error) {
		if strings.HasPrefix(strings.TrimSpace(text), "[") && yaml.Unmarshal([]byte(text), &items) == nil {
			return items, nil
		}
		if !strings.ContainsAny(text, `"'`) {
			return splitList(text, ";"), nil
		}
		for _, item := range listItems().FindAllString(text, -1) {
			if item = unquote(item); item != "" {
				items = append(items, item)
			}
		}
		return items, nil
	})
}

var listItems = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:` + quotedText + `|[^;])+`) })

func listKey(name, separator string) catalog.Key[[]string] {
	return catalog.NewKey(name, "", func(text string) ([]string, error) { return splitList(text, separator), nil })
}

// parseMap reads Flink's spellings of a map: k:v,k2:'v:2' and {k: v, k2: "v2"}.
func parseMap(text string) (map[string]string, error) {
	item, pair := regexp.MustCompile(`(?:`+quotedText+`|[^,])+`), regexp.MustCompile(`^(`+quotedText+`|[^:]+):(.*)$`)
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") {
		text = text[1 : len(text)-1]
	}
	entries := map[string]string{}
	for _, entry := range item.FindAllString(text, -1) {
		m := pair.FindStringSubmatch(unquote(entry))
		if m == nil {
			return nil, errors.New("it must read like key:value,key:value")
		}
		entries[unquote(m[1])] = unquote(m[2])
	}
	return entries, nil
}
