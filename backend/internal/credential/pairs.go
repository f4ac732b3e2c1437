package credential

import (
	"strings"
	"unicode"

	"loadout/internal/model"
)

const (
	spaces = " \t\r\n"
	quotes = "\"'`"
)

// after reads the value that a word introduces, if it does: NAME=value, "name": "value", --flag value or Bearer value.
// It returns where to go on.
func (s scanner) after(start, end int) int {
	word := s.text[start:end]
	mark := skip(s.text, skip(s.text, end, isOneOf(`\]`+quotes)), is(' '))
	if mark == len(s.text) || strings.HasPrefix(s.text[mark:], "://") {
		return end
	}
	if host := s.login(start, end); host > end {
		return host
	}
	switch next := s.text[mark]; {
	case next == '=', next == ':' && !s.isCompoundName(start, end):
		name := word[strings.LastIndexByte(word, '/')+1:]
		if level := suspect(name); level != neutral {
			return s.named(name, level, start, mark)
		}
	case next == '>' && strings.HasSuffix(s.text[:start], "<") && word[0] != '/':
		if level := suspect(word); level != neutral {
			closing := skip(s.text, mark, isNoneOf("<"))
			s.value(word, level, mark+1, closing)
			return closing
		}
	case next == ',' && isOneOf(`\`+quotes)(s.text[end]):
		return s.nextInJSON(word, start, end, mark)
	case s.text[end] != ' ':
	case isScheme(word):
		return s.afterScheme(word, mark)
	case word[0] == '-' && next != '-':
		if level := suspectFlag(word, s.text[mark:skip(s.text, mark, isLoginByte)]); level != neutral {
			return s.named(word, level, start, mark-1)
		}
	}
	return end
}

// nextInJSON reads the value in ["--token", "…"] and in {"name": "X-Api-Key", "value": "…"}, given the comma.
func (s scanner) nextInJSON(word string, start, end, comma int) int {
	isFiller := isOneOf(`\` + spaces + quotes)
	mark, next := comma, skip(s.text, comma+1, isFiller)
	if strings.HasPrefix(s.text[next:], "value") {
		if mark = skip(s.text, next+len("value"), isFiller); !strings.HasPrefix(s.text[mark:], ":") {
			return end
		}
	} else if word[0] != '-' || strings.HasPrefix(s.text[next:], "-") {
		return end
	}
	if level := suspect(word); level != neutral {
		return s.named(word, level, start, mark)
	}
	return end
}

// isCompoundName reports whether the colon after a word only joins the parts of an ARN, a volume or an image's name.
func (s scanner) isCompoundName(start, end int) bool {
	rest, isJoined := strings.CutPrefix(s.text[end:], ":")
	if !isJoined || strings.HasPrefix(rest, " ") {
		return false
	}
	tag := rest[:skip(rest, 0, isWordByte)]
	isVersion := tag == "latest" || strings.Contains(tag, ".") && strings.Trim(tag, "v0123456789.") == ""
	hasPath := strings.Contains(s.text[start+1:end], "/") || strings.HasPrefix(tag, "/")
	return isVersion || hasPath || strings.HasSuffix(s.text[:start], ":")
}

// named judges the value after the mark that follows a name.
func (s scanner) named(name string, level suspicion, nameStart, mark int) int {
	start := mark + 1
	if s.text[mark] != '=' || s.text[mark-1] == ' ' { // "NAME= command" sets nothing.
		start = skip(s.text, start, is(' '))
	}
	opening := s.text[start:min(len(s.text), skip(s.text, start, is('\\'))+1)]
	var end int
	switch {
	case opening == "":
		return start
	case strings.ContainsAny(opening, quotes):
		start += len(opening)
		end = s.closing(start, opening)
	case opening == "[" || opening == "{":
		end = start + bracketed(s.text[start:])
		if strings.ContainsAny(s.text[start:end], quotes) { // It is JSON, whose members speak for themselves.
			s.value(name, min(level, fair), start, end)
			return end
		}
		end = s.unquoted(nameStart, mark, end)
	default:
		end = s.unquoted(nameStart, mark, start+len(SchemeOf(s.text[start:min(len(s.text), start+16)])))
	}
	s.value(name, level, start, end)
	return end
}

// closing finds the end of a quoted value. The quote may be escaped, as it is in JSON within JSON.
func (s scanner) closing(from int, quote string) int {
	for at := from; at < len(s.text); at++ {
		after := skip(s.text, at, is('\\'))
		if after < len(s.text) && s.text[after] == quote[len(quote)-1] && (after-at+1-len(quote))%(2*len(quote)) == 0 {
			return after + 1 - len(quote)
		}
		at = after
	}
	return len(s.text)
}

// bracketed measures the text up to the bracket that closes its first.
func bracketed(text string) int {
	open := 0
	for i := range len(text) {
		switch text[i] {
		case '[', '{':
			open++
		case ']', '}':
			if open--; open == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

// unquoted finds the end of a value with no quotes. What stands before its name tells which kind of list it is in,
// and so which marks the value itself may hold.
func (s scanner) unquoted(nameStart, mark, from int) int {
	before := strings.TrimRight(s.text[max(0, nameStart-16):nameStart], " ")
	isHeader := s.text[mark] == ':'
	var ends string
	switch {
	case nameStart == 0 && s.text[0] == '-' && s.text[mark] == '=' && !strings.Contains(s.text[from:], " -"):
		return len(s.text) // The whole of an argument.
	case strings.HasSuffix(strings.TrimRightFunc(before, unicode.IsLetter), ";"): // Also ";Proxy Password=".
		ends = ";\r\n\""
	case strings.HasSuffix(before, "?") || strings.HasSuffix(before, "&"):
		ends = "&#" + spaces + quotes
	case strings.HasSuffix(before, ",") || strings.HasSuffix(before, "{") || isOneOf(quotes)(s.text[mark-1]):
		ends = ",}" + spaces + quotes
	case isHeader && nameStart == 0:
		ends = "\r\n"
	case isHeader && before != "" && strings.ContainsAny(before[len(before)-1:], quotes):
		ends = "\r\n" + before[len(before)-1:]
	default:
		ends = spaces + quotes
	}
	for at, isPlain := from, isNoneOf(ends+";&,"); ; at++ {
		at = skip(s.text, at, isPlain)
		if at == len(s.text) || strings.IndexByte(ends, s.text[at]) >= 0 || !isHeader && s.startsPair(at+1) {
			return from + len(strings.TrimRight(s.text[from:at], `\ `))
		}
	}
}

// startsPair reports whether the text ends here, or goes on with another name=.
func (s scanner) startsPair(at int) bool {
	end := skip(s.text, at, func(c byte) bool { return isAlphanumeric(c) || c == ' ' || c == '_' || c == '-' })
	return at == len(s.text) || end > at && end < len(s.text) && s.text[end] == '='
}

// afterScheme judges what follows Bearer, Basic or Token, all of which are words of English too.
func (s scanner) afterScheme(scheme string, start int) int {
	end := skip(s.text, start, isNoneOf(spaces+quotes+`\,}`))
	token := s.text[start:end]
	login := decodeBase64(token)
	_, password, isLogin := strings.Cut(login, ":")
	switch {
	case strings.HasPrefix(token, "$") || strings.HasPrefix(token, "{") || strings.HasPrefix(token, "["):
		return start
	case strings.EqualFold(scheme, "basic") && isLogin && model.IsPrintableASCII(login):
		s.add("password", start, end)
		if password != "" {
			s.addDecoded("password", start, end, password)
		}
	case strings.EqualFold(scheme, "bearer") && len(token) >= 8 && (s.most == strong || fair.accepts(token)),
		faint.accepts(token):
		s.add("token", start, end)
	default:
		s.value("token", neutral, start, end)
	}
	return end
}

// suspectFlag judges a flag, and for some, the start of its value.
func suspectFlag(flag, value string) suspicion {
	user, password, _ := strings.Cut(value, ":")
	switch flag {
	case "-u", "--user", "--proxy-user":
		// For docker, these are a user and a group.
		if password != "" && password != user && !isAll(password, isDigit) && !strings.ContainsAny(password[:1], "/$") {
			return strong
		}
	case "-k", "-t", "-p", "-a":
		return faint
	}
	return suspect(flag)
}
