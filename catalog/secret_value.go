package catalog

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/fsqlc/fsqlc/ast"
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	placeholder = lazyPattern(`\$\{([\w.-]+?)(:-[^}\n]*)?\}`)
	urlStart    = lazyPattern(`(?i)([a-z0-9]*)://`)
	// A URL ends at a space, where its string ends, or where the next URL of a list starts.
	urlEnd        = lazyPattern(`\s|['"]\s*[,)}]|[,;]\w+://`)
	urlPort       = lazyPattern(`^\d+(?:$|[/?;,:'"#])`)
	urlQuery      = lazyPattern(`[?&;][\w.-]+=`)
	parameterName = lazyPattern(`(^|[?&#;:,({\s"'])([\w.-]+)(?:=|"\s*:\s*")`)
	// looseParameter matches the entries of a connection string with spaces, of a list of headers and of Flink's maps.
	looseParameter = lazyPattern(`(?:; ?([\w.-]+) += *|(?:^|[,;'] ?)([\w.-]+): ?)([^\s,;'"/}][^,;'\n}]*)`)
	jaasLogin      = lazyPattern(`(?is)^\s*[\w.$]+\s+(?:required|requisite|sufficient|optional)\b(.*?);?\s*$`)
	jaasOption     = lazyPattern(`([\w.-]+)\s*=\s*(?:\\?"([^"]*?)\\?"|'([^']*)'|([^\s;]*))`)
)

// credentialForms each have one group, which is the secret. A pattern is tried only on a text that has its mark, in any case.
var credentialForms = []struct {
	mark    string
	pattern func() *regexp.Regexp
}{
	{"jdbc:oracle:", lazyPattern(`(?i)jdbc:oracle:\w+:[^/@\s]+/("[^"]*"|[^\s']+)@`)},
	{"jdbc:teradata:", lazyPattern(`(?i)jdbc:teradata://[^/\s]+/password=([^,\s']+)`)},
	{"@", lazyPattern(`(?i)\w:([^\s']+)@(?:tcp|unix)\(`)},
	{"bearer ", lazyPattern(`(?i)\bBearer ([\w.~+/=-]{8,})`)},
	{"basic ", lazyPattern(`(?i)Authorization: ?Basic ([\w+/=]+)`)},
	{"-----begin ", lazyPattern(`(?is)(-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|$))`)},
	{"hook", lazyPattern(`(?i)(?:hooks\.slack\.com/services|discord\.com/api/webhooks|webhook\.office\.com/webhookb2|hooks\.zapier\.com/hooks/catch|open-apis/bot/v2/hook)/([\w/@-]+)`)},
	{"identified ", lazyPattern(`(?i)\bIDENTIFIED +(?:WITH +\w+ +)?BY +'([^'\n]+)`)},
	{"/bot", lazyPattern(`(?i)/bot(\d+:[\w-]{20,})`)},
	{"eyj", lazyPattern(`\b(eyJ[\w-]{8,}\.[\w-]+\.[\w-]+)`)},
	{"gh", lazyPattern(`\b(gh[pousr]_\w{30,})`)},
	{"xox", lazyPattern(`\b(xox[abp]-[\w-]{10,})`)},
}

// isSecretInQuery tells the names that are secrets in a URL's query, though not as the names of options.
func isSecretInQuery(name string) bool {
	return slices.Contains([]string{"key", "code", "signature", "x-amz-signature", "x-goog-signature"}, strings.ToLower(name))
}

// In these schemes a user's name with no password is a token. In others, such as abfss, it names a place.
var tokenSchemes = []string{"http", "https", "ws", "wss", "redis", "rediss", "nats"}

var harmlessLoginOptions = strings.Fields(`username user principal keytab usekeytab storekey servicename client debug
	useticketcache ticketcache renewticket renewtgt refreshkrb5config donotprompt isinitiator tokenauth clientid scope
	awsprofilename awsrolearn awsrolesessionname awsstsregion awsdebugcreds awsmaxretries awsmaxbackofftimems`)

// isLiteral reports whether a text has more than placeholders with no default.
func isLiteral(text string) bool {
	return ast.FillText(text, func(v ast.Variable) (string, bool) { return v.Default, true }) != ""
}

// isHarmlessLogin reports whether a text is a JAAS line whose every option is known to be no secret, or is a placeholder.
func isHarmlessLogin(text string) bool {
	m := jaasLogin().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	for _, option := range jaasOption().FindAllStringSubmatch(m[1], -1) {
		if !slices.Contains(harmlessLoginOptions, strings.ToLower(option[1])) && isLiteral(strings.Join(option[2:], "")) {
			return false
		}
	}
	return strings.TrimSpace(jaasOption().ReplaceAllString(m[1], "")) == ""
}

// credentialsIn finds the secrets in URLs, connection strings, headers and the defaults of variables.
func credentialsIn(text string) (places []place) {
	if !strings.ContainsAny(text, "@=: ") {
		return nil
	}
	plain := text
	if HasPlaceholder(text) {
		// As digits, a placeholder can be a host, a port or a password, and its default has no punctuation.
		plain = placeholder().ReplaceAllStringFunc(text, func(written string) string { return strings.Repeat("0", len(written)) })
		for _, m := range placeholder().FindAllStringSubmatchIndex(text, -1) {
			if IsSecretName(text[m[2]:m[3]]) {
				places = append(places, place{m[0], m[1]})
			}
		}
	}
	lower := strings.ToLower(plain)
	for _, form := range credentialForms {
		if strings.Contains(lower, form.mark) {
			for _, m := range form.pattern().FindAllStringSubmatchIndex(plain, -1) {
				places = append(places, place{m[2], m[3]})
			}
		}
	}
	if strings.Contains(plain, "@") {
		places = append(places, urlPasswordsIn(plain)...)
	}
	if hasKey(plain, func(name string) bool { return isSecretInQuery(name) || IsSecretName(name) }) {
		places = slices.Concat(places, secretParametersIn(plain), looseParametersIn(plain))
	}
	return merged(slices.DeleteFunc(places, func(p place) bool { return !isLiteral(strings.Trim(p.in(text), `"`)) }))
}

// hasKey reports whether a text has such a name before a quote, a colon or an equals sign. It spares most texts the slow patterns.
func hasKey(text string, wanted func(name string) bool) bool {
	start := 0
	for i, r := range text {
		if r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '.' || r == '-') {
			continue
		}
		if start < i {
			next, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text[i:], unicode.IsSpace))
			if strings.ContainsRune(":="+quotes, next) && wanted(text[start:i]) {
				return true
			}
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		start = i + size
	}
	return false
}

// urlPasswordsIn allows for what people leave unescaped: an @ in the user's name, and any punctuation in the password.
func urlPasswordsIn(text string) (places []place) {
	starts := urlStart().FindAllStringSubmatchIndex(text, -1)
	for i, m := range starts {
		rest := text[m[1]:]
		if i+1 < len(starts) {
			rest = text[m[1]:starts[i+1][1]]
		}
		if end := urlEnd().FindStringIndex(rest); end != nil {
			rest = rest[:end[0]]
		}
		end := strings.IndexAny(rest+"/", `:/?;[('"`)
		takesToken := slices.Contains(tokenSchemes, strings.ToLower(text[m[2]:m[3]]))
		after, hasColon := strings.CutPrefix(rest[end:], ":")
		switch first := strings.IndexByte(after, '@'); {
		case !hasColon || first < 0 || urlPort().MatchString(after):
			if at := strings.LastIndexByte(rest[:end], '@'); at > 0 && takesToken {
				places = append(places, place{m[1], m[1] + at})
			}
		case takesToken && (first == 0 || after[:first] == "x-oauth-basic"):
			places = append(places, place{m[1], m[1] + end})
		default:
			if query := urlQuery().FindStringIndex(after[first:]); query != nil {
				after = after[:first+query[0]]
			}
			start := m[1] + end + 1
			places = append(places, place{start, start + strings.LastIndexByte(after, '@')})
		}
	}
	return places
}

// secretParametersIn reads name=value lists and JSON. What comes before a name tells what ends its value.
func secretParametersIn(text string) (places []place) {
	for _, m := range parameterName().FindAllStringSubmatchIndex(text, -1) {
		before, name, start := text[m[2]:m[3]], text[m[4]:m[5]], m[1]
		inQuery := before == "?" || before == "&" || before == "#"
		if last := len(places) - 1; last >= 0 && start <= places[last].end ||
			!IsSecretName(name) && (!inQuery || !isSecretInQuery(name)) {
			continue
		}
		ends := ";\n"
		switch opening := text[start:min(start+1, len(text))]; {
		case text[start-1] == '"':
			ends = `"`
		case opening == `"` || opening == "'":
			start, ends = start+1, opening
		case opening == "{":
			start, ends = start+1, "}"
		case inQuery:
			ends = "& \n"
		case before == "(" || before == ",":
			ends = ",)\n"
		case strings.TrimSpace(before) == "" && before != "" && !strings.HasSuffix(strings.TrimRight(text[:m[3]], " "), ";"):
			ends = "; \n"
		}
		value := text[start:]
		if end := strings.IndexAny(value, ends); end >= 0 {
			value = value[:end]
		}
		// In SQL, the value also ends with its string.
		if end := endOfString().FindStringIndex(value); end != nil {
			value = value[:end[0]]
		}
		if value != "true" && value != "false" {
			places = append(places, place{start, start + len(value)})
		}
	}
	return places
}

func looseParametersIn(text string) (places []place) {
	for _, m := range looseParameter().FindAllStringSubmatchIndex(text, -1) {
		name, value := place{max(m[2], m[4]), max(m[3], m[5])}.in(text), place{m[6], m[7]}
		// A host may be named auth or vault-secrets.
		if IsSecretName(name) && !urlPort().MatchString(value.in(text)) && value.in(text) != "true" && value.in(text) != "false" {
			places = append(places, value)
		}
	}
	return places
}
