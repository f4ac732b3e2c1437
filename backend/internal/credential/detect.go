package credential

import (
	"regexp"
	"strings"
)

// Likelihood is how much a value looks like a credential.
type Likelihood int

const (
	// Unlikely is ordinary text.
	Unlikely Likelihood = iota
	// Possible has a name that ordinary settings have too, such as SORT_KEY. It is worth a question, as import
	// asks, but no warning, and hiding it would garble more than it protects.
	Possible
	// Likely has a credential's name or shape. It is warned of, masked and redacted.
	Likely
)

// Detect judges a value by its shape, and by the name of its header, variable, parameter or flag if it has one.
func Detect(name, value string) Likelihood {
	switch {
	case len(findIn(name, value)) > 0:
		return Likely
	case possibleName.MatchString(name):
		return Possible
	default:
		return Unlikely
	}
}

// findIn returns the parts of a value that are likely to be credentials, without their Field.
func findIn(name, value string) []Literal {
	if value != "" && IsName(name) {
		return []Literal{{Name: name, Value: value}}
	}
	return findShapes(value)
}

var possibleName = regexp.MustCompile(`(?i)[_-](key|pass|pwd)$`)

// IsName reports whether a header, variable, parameter or flag of this name usually holds a credential.
func IsName(name string) bool {
	name = strings.ToUpper(name)
	if name == "AUTHORIZATION" || name == "PROXY-AUTHORIZATION" || name == "COOKIE" {
		return true
	}
	previous := ""
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' || r == '-' }) {
		switch part {
		case "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PAT", "APIKEY":
			return true
		case "KEY":
			if previous == "API" || previous == "PRIVATE" || previous == "ACCESS" {
				return true
			}
		}
		previous = part
	}
	return false
}

var (
	// tokenShape matches the start of a well-known provider's token, or of a JWT.
	tokenShape = regexp.MustCompile(
		`^(?:(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_live_|xox[abp]-)[\w-]{16}|eyJ[\w-]+\.eyJ)`)
	bearerShape = regexp.MustCompile(`^(?i:bearer) +\S{8}`)
	// userInfoShape captures the user and the password of a URL anywhere in a text.
	userInfoShape = regexp.MustCompile(`://([^/:@\s]*):([^/\s]+)@`)
)

// findShapes returns the parts of a text that look like credentials under any name.
func findShapes(text string) []Literal {
	if tokenShape.MatchString(text) {
		return []Literal{{Name: "token", Value: text}}
	}
	if bearerShape.MatchString(text) {
		return []Literal{{Name: "token", Value: text[len(SchemeOf(text)):]}}
	}
	var found []Literal
	for _, match := range userInfoShape.FindAllStringSubmatch(text, -1) {
		user, password := match[1], match[2]
		found = append(found, Literal{Name: "password", Value: password})
		if tokenShape.MatchString(user) {
			found = append(found, Literal{Name: "token", Value: user})
		}
	}
	return found
}

// schemes are the words that stand before a credential in an Authorization header.
var schemes = []string{"bearer", "basic", "token"}

var schemePrefix = regexp.MustCompile(`(?i)^(` + strings.Join(schemes, "|") + `) +`)

// SchemeOf returns the start of a header's value that is no part of its credential, such as "Bearer ", or "".
func SchemeOf(value string) string { return schemePrefix.FindString(value) }
