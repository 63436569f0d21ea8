package catalog

import (
	"slices"
	"strings"
	"unicode"
)

var (
	// secretStems count anywhere in a name, whatever parts their words.
	secretStems = strings.Fields(`password passwd passphrase passcode secret credential authorization authparams basicauth
		jaasconfig httpheaders apikey accesskey accountkey privatekey servicekey keystorekey authkey appkey licensekey
		encryptionkey decryptionkey hmackey aeskey signingkey masterkey sharedkey subscriptionkey clientkey saskey azuresas sharedaccesssignature serviceaccountjson
		keypem keytabbase keytabcontent keytabdata`)
	// misspeltPassword keeps a value out of the message that says its option is unknown.
	misspeltPassword = lazyPattern(`pa?s+(?:word|wrod|owrd|wrd|wod|wort|wor$)`)
	// secretEndings count only as the end of a word, so that a tokenizer is no token.
	secretEndings = []string{"token", "pwd", "pswd", "psw", "passw", "creds"}
	// secretLastWords count only as a name's whole last word.
	secretLastWords = strings.Fields("pass pw pat auth cookie cookies jwt bearer sas sig sk salt")
	// harmlessEndings end the names of what tells of a secret without holding one.
	harmlessEndings = strings.Fields(`credentialssource provider url uri endpoint file path location dir class enabled enable name type mode
		method mechanism algorithm encoding timeout interval ttl seconds length limit count column field fields table topic
		tokenid tokenaddress tokensymbol`)
)

// IsSecretName reports whether the name of an option, a setting, a URL's parameter or a variable is that of a secret.
func IsSecretName(name string) bool {
	// What follows "fields." is the name of a column.
	if rest, ok := strings.CutPrefix(name, "fields."); ok {
		name = rest[strings.LastIndexByte(rest, '.')+1:]
	}
	words := wordsOf(name)
	plain := strings.Join(words, "")
	endsWith := func(text string, endings []string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(text, ending) })
	}
	return words != nil && !endsWith(plain, harmlessEndings) && (slices.Contains(secretLastWords, words[len(words)-1]) ||
		strings.Contains(plain, "w") && misspeltPassword().MatchString(plain) ||
		slices.ContainsFunc(secretStems, func(stem string) bool { return strings.Contains(plain, stem) }) ||
		slices.ContainsFunc(words, func(word string) bool { return endsWith(word, secretEndings) }))
}

// wordsOf splits a name at all but letters, and where a capital follows a small letter. The words are in lower case.
func wordsOf(name string) (words []string) {
	start, previous := 0, ' '
	for i, r := range name + " " {
		if !unicode.IsLetter(r) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			if unicode.IsLetter(previous) {
				words = append(words, strings.ToLower(name[start:i]))
			}
			start = i
		} else if !unicode.IsLetter(previous) {
			start = i
		}
		previous = r
	}
	return words
}
