package credential

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"
)

// finding is a credential in a text.
type finding struct {
	// start and end say where it is written. Findings may overlap.
	start, end int
	// name is its header, variable, parameter or flag, or else its kind.
	name string
	// value is what a server would repeat, which is not what is written if that is encoded.
	value string
	// mayBeID says that it is a UUID or a hash in a URL's path, which is a key for some servers and an ID for others.
	mayBeID bool
}

// maxDepth limits how far values within values are followed. Each level reads a text once, so the time is linear.
const maxDepth = 5

// scanner looks for credentials in one text. It knows no format, but the marks that URLs, JSON, YAML, connection
// strings and command lines have in common, since values mix them and are often malformed.
type scanner struct {
	text string
	// offset is where the text starts in the one that findings refer to.
	offset, depth int
	// around is the suspicion of the name that the whole text has, and most caps that of the names within it.
	around, most suspicion
	found        *[]finding
}

// find returns the credentials in the value of a header or a variable, or in a text with no name.
func find(name, value string) []finding {
	if value == "" { // As most rows' defaults and affixes are, and judging the name is the larger cost.
		return nil
	}
	return findUnder(name, suspect(name), value)
}

func findUnder(name string, level suspicion, value string) (found []finding) {
	scanner{text: value, most: strong, found: &found}.value(name, level, 0, len(value))
	return found
}

// findInProse is for a description, in which "token: ask the team" gives nothing away.
func findInProse(text string) (found []finding) {
	scanner{text: text, around: neutral, most: fair, found: &found}.scan()
	return found
}

func (s scanner) add(name string, start, end int) { s.addDecoded(name, start, end, s.text[start:end]) }

func (s scanner) addDecoded(name string, start, end int, value string) {
	*s.found = append(*s.found, finding{start: s.offset + start, end: s.offset + end, name: name, value: value})
}

// value judges a part of the text that has a name: as a whole, and then for what it holds.
func (s scanner) value(name string, level suspicion, start, end int) {
	text := s.text[start:end]
	if level = min(level, s.most); level.accepts(text) {
		s.add(name, start, end)
		if strings.Contains(text, `\`) {
			s.addDecoded(name, start, end, unescapeJSON(text))
		}
		s.listed(name, start, end)
	}
	if at := strings.IndexAny(text, ":/"); at > 0 && s.most == strong && isLogin(name, text[:at], text[at+1:]) {
		s.password(start+at+1, end)
	}
	if s.depth < maxDepth {
		scanner{text, s.offset + start, s.depth + 1, level, s.most, s.found}.scan()
	}
}

// isLogin is true of the two parts of NEO4J_AUTH=user/password and of LOGIN=user:password.
func isLogin(name, user, password string) bool {
	if !isAll(user, isWordByte) || !endsInAny(strings.ToLower(name), []string{"auth", "login"}) {
		return false
	}
	return user == "neo4j" || !strings.ContainsAny(password, ` /\`) && !isPath(password) && isUnlikeWords(password)
}

// listed adds the parts of a credential that is user:password, or a list of keys.
func (s scanner) listed(name string, start, end int) {
	const shortest = 6
	text := s.text[start:end]
	if user, password, _ := strings.Cut(text, ":"); len(password) >= shortest && isAll(user, isWordByte) {
		s.add(name, end-len(password), end)
	}
	for part := range strings.SplitSeq(text, ",") {
		if len(part) >= shortest && len(part) < len(text) && isAll(part, isWordByte) {
			s.add(name, start, start+len(part))
		}
		start += len(part) + 1
	}
}

func (s scanner) scan() {
	if s.most == strong && strings.Contains(s.text, " ") {
		s.passwords()
	}
	for at := 0; at < len(s.text); {
		switch rest := s.text[at:]; {
		case strings.HasPrefix(rest, pemStart):
			length, isPrivate := pemBlock(rest)
			if isPrivate {
				s.add("private key", at, at+length)
			}
			at += length
		case strings.HasPrefix(rest, "://"):
			at = s.url(at + len("://"))
		case isWordByte(rest[0]):
			end := skip(s.text, at, isWordByte)
			s.word(at, end)
			at = s.after(at, end)
		default:
			at++
		}
	}
}

// isWordByte is true of what names, tokens, base64 and percent-encoded text are made of.
func isWordByte(c byte) bool { return isAlphanumeric(c) || strings.IndexByte("_-.+/~%", c) >= 0 }

// word judges a word by its shape.
func (s scanner) word(start, end int) {
	word := strings.TrimRight(s.text[start:end], ".")
	end = start + len(word)
	if padded := skip(s.text, end, is('=')); padded-end <= 2 && skip(s.text, padded, isWordByte) == padded {
		end = padded
	}
	switch {
	case isToken(word):
		s.add("token", start, end)
	case s.encoded(start, end):
	case s.around >= faint && faint.accepts(word), s.around != public && isGenerated(word):
		s.add("token", start, end)
	default:
		for part := range strings.SplitSeq(word, "/") {
			if len(part) < len(word) && isToken(part) {
				s.add("token", start, start+len(part))
			}
			start += len(part) + 1
		}
	}
}

// encoded looks into a word if it is percent-encoded, or JSON in base64, and reports whether it is either.
func (s scanner) encoded(start, end int) bool {
	word, decoded := s.text[start:end], ""
	if strings.Contains(word, "%") {
		decoded, _ = url.PathUnescape(word)
	} else if strings.HasPrefix(word, "eyJ") {
		decoded = decodeBase64(word)
	}
	if decoded == "" || s.depth >= maxDepth {
		return false
	}
	var within []finding
	scanner{decoded, 0, s.depth + 1, s.around, s.most, &within}.scan()
	if len(within) > 0 {
		s.add(within[0].name, start, end)
	}
	for _, inner := range within {
		s.addDecoded(inner.name, start, end, inner.value)
	}
	return true
}

// decodeBase64 reads either alphabet, padded or not. It returns "" for anything else.
func decodeBase64(text string) string {
	text = strings.TrimRight(text, "=")
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(text, "-_") {
		encoding = base64.RawURLEncoding
	}
	decoded, err := encoding.DecodeString(text)
	if err != nil {
		return ""
	}
	return string(decoded)
}

// unescapeJSON returns the content of a JSON string, or the text itself if it is not that.
func unescapeJSON(text string) string {
	var plain string
	_ = json.Unmarshal([]byte(`"`+text+`"`), &plain)
	return cmp.Or(plain, text)
}

func is(wanted byte) func(byte) bool { return func(c byte) bool { return c == wanted } }

func isOneOf(set string) func(byte) bool {
	return func(c byte) bool { return strings.IndexByte(set, c) >= 0 }
}

func isNoneOf(set string) func(byte) bool {
	return func(c byte) bool { return strings.IndexByte(set, c) < 0 }
}
