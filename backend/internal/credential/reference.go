package credential

import (
	"regexp"
	"slices"

	"loadout/internal/model"
)

// judgeReference judges the value that a row's reference stood for.
func judgeReference(row model.Row, value string) Likelihood {
	variable, isHost := row.HostVariable()
	switch {
	case row.IsLiteral(), variable == model.WorkspaceVariable:
		return Unlikely
	case !isHost:
		return Likely
	default:
		return judgeHostValue(row.Name, variable, row.Prefix, value)
	}
}

// judgeHostValue is more wary than Detect, since keeping a value out of a definition is itself a sign of a credential.
// Only plain words, under names that suggest nothing, pass for a setting.
func judgeHostValue(name, variable, prefix, value string) Likelihood {
	level := max(suspect(name), suspect(variable))
	hinted, opaque := level >= faint, !plainWords.MatchString(value)
	switch {
	case SchemeOf(prefix) != "", hinted && opaque && !isPath(value),
		Detect(name, value) == Likely, Detect(variable, value) == Likely:
		return Likely
	case hinted, opaque:
		return Possible
	default:
		return Unlikely
	}
}

const (
	// word is in lower case, in upper case or capitalized, and may end in a digit as v2 does. Or it is a small number.
	word = `(?:(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,15})\d?|\d{1,5})`
	gap  = `(?:[-_,./ ]|://)`
)

// plainWords matches the likes of "issues,repos", "eu-west-1" and a URL with no query.
var plainWords = regexp.MustCompile(`^` + gap + `*` + word + `(?:` + gap + `+` + word + `)*` + gap + `*$`)

var (
	// connectionName matches the variables that hold a database's address, which usually has its password.
	connectionName = regexp.MustCompile(`(?i)(?:^|_)(?:conn(?:ection)?_?str(?:ing)?|` +
		`(?:database|db|postgres|postgresql|pg|mysql|mongo|mongodb|redis)_ur[il])$`)
	// pathName matches those that hold a path, though some are called after what the file holds.
	pathName = regexp.MustCompile(`(?i)(?:file|_(?:path|dir|folder|home|root|sock|application_credentials))$`)
)

// IsSuggestedBy reports whether a host reference seems to read a credential, going by its names and its prefix.
func IsSuggestedBy(row model.Row) bool {
	variable, _ := row.HostVariable()
	names := []string{variable, row.Name}
	if slices.ContainsFunc(names, pathName.MatchString) {
		return false
	}
	return SchemeOf(row.Prefix) != "" || slices.ContainsFunc(names, func(name string) bool {
		return suspect(name) >= fair || connectionName.MatchString(name)
	})
}
