package credential

import (
	"regexp"
	"slices"
	"strings"
)

// Likelihood is how much a value looks like a credential.
type Likelihood int

const (
	// Unlikely is ordinary text.
	Unlikely Likelihood = iota
	// Possible is a plain value under a name such as SORT_KEY. It is worth a question, as import asks, but no
	// warning, and hiding it would garble more than it protects.
	Possible
	// Likely has a credential's name or shape, or has a part that does. It is warned of, masked and redacted.
	Likely
)

// Detect judges a value by its shape, and by the name of its header, variable, parameter or flag if it has one.
func Detect(name, value string) Likelihood {
	switch {
	case len(find(name, value)) > 0:
		return Likely
	case possibleName.MatchString(name) && !isPath(value) && !isSwitch(value):
		return Possible
	default:
		return Unlikely
	}
}

var possibleName = regexp.MustCompile(`(?i)[_-](key|pass|pwd)$`)

// suspicion is what a name says of its value. The higher it is, the less the value need look like a credential.
type suspicion int

const (
	// public names, such as COMMIT and CLIENT_ID, have values that are random and yet no secret.
	public suspicion = iota
	// neutral names say nothing, so the value must be long, random, and neither a hash nor a UUID.
	neutral
	// faint names, such as code and SESSION, need a random value.
	faint
	// fair names, such as STRIPE_KEY, need a value that is not plain words.
	fair
	// strong names, such as DB_PASSWORD, hold a credential however it looks.
	strong
)

// accepts reports whether a value as a whole is a credential, under a name that raises this much suspicion.
func (s suspicion) accepts(value string) bool {
	if s < faint {
		return false
	}
	value = strings.TrimSpace(value)
	value = value[len(SchemeOf(value)):]
	switch {
	case value == "" || strings.EqualFold(value, "bearer") || isSwitch(value) || isPlaceholder(value) || isPath(value):
		return false
	case s == strong:
		return true
	case strings.Contains(value, "://") || strings.ContainsAny(value, " \n{") || isPublicShape(value):
		return false // Its parts are judged by themselves.
	case s == fair:
		return isUnlikeWords(value)
	default:
		return isRandom(value, 16)
	}
}

// schemes are the words that stand before a credential in an Authorization header.
var schemes = []string{"bearer", "basic", "token", "apikey"}

// SchemeOf returns the start of a header's value that is no part of its credential, such as "Bearer ", or "".
func SchemeOf(value string) string {
	word, rest, isSpaced := strings.Cut(value, " ")
	if !isSpaced || !isScheme(word) {
		return ""
	}
	return value[:len(value)-len(strings.TrimLeft(rest, " "))]
}

func isScheme(word string) bool {
	return slices.ContainsFunc(schemes, func(scheme string) bool { return strings.EqualFold(scheme, word) })
}
