package credential

import (
	"net/url"
	"path"
	"strings"
)

// url judges the login and the path of a URL, given where its authority starts. It returns where its query does.
func (s scanner) url(start int) int {
	end := start
	for end < len(s.text) && isLoginByte(s.text[end]) && !strings.HasPrefix(s.text[end:], "://") {
		end++
	}
	start = s.userInfo(start, end)
	end = min(end, skip(s.text[:end], start, isNoneOf("?#;&,'\\")))
	host, _, _ := strings.Cut(s.text[start:end], "/")
	// Hosts are written in lower case, so such a label is no server's ID.
	if label, _, _ := strings.Cut(host, "."); isGenerated(label) {
		s.add("host", start, start+len(label))
	}
	before, at := "", start+len(host)+1
	for segment := range strings.SplitSeq(s.text[min(at, end):end], "/") {
		s.segment(host, before, at, at+len(segment))
		before, at = segment, at+len(segment)+1
	}
	if query, ok := strings.CutPrefix(s.text[end:], "?"); ok {
		bare := query[:skip(query, 0, isWordByte)]
		if !strings.HasPrefix(query[len(bare):], "=") && faint.accepts(bare) {
			s.add("query", end+1, end+1+len(bare))
		}
	}
	return end
}

func isLoginByte(c byte) bool { return c > ' ' && c != '"' }

// userInfo judges what stands before the host, and returns where that starts. Passwords are often left unescaped.
func (s scanner) userInfo(start, end int) int {
	text := s.text[start:end]
	first := strings.IndexByte(text, '@')
	if first < 0 {
		return start
	}
	user, password, _ := strings.Cut(text[:first], ":")
	port := skip(password, 0, isDigit)
	if strings.ContainsAny(user, "/?;") || user != "" && user[0] == '[' ||
		port > 0 && port < len(password) && isOneOf("/?;,")(password[port]) {
		return start // The @ is in the path or the query.
	}
	hostEnd := skip(text, first, isNoneOf("/?"))
	if password != "" && !strings.ContainsAny(text[first:hostEnd], ".:") { // That may not be the host yet.
		hostEnd = skip(text, first, isNoneOf("?"))
	}
	last := strings.LastIndexByte(text[:hostEnd], '@')
	user, password, _ = strings.Cut(text[:last], ":")
	if isToken(user) || faint.accepts(user) && !strings.Contains(user, "@") {
		s.add("token", start, start+len(user))
	}
	s.password(start+last-len(password), start+last)
	return start + last + 1
}

func (s scanner) password(start, end int) {
	password := s.text[start:end]
	if password == "" || isPlaceholder(password) {
		return
	}
	s.add("password", start, end)
	if decoded, err := url.PathUnescape(password); err == nil && decoded != password {
		s.addDecoded("password", start, end, decoded)
	}
}

// login judges a login that has no URL around it, as MySQL's user:password@tcp(host) and Oracle's
// user/password@host:1521 have not. It is given the first word, and returns where the host starts, or else 0.
func (s scanner) login(start, end int) int {
	const longest = 256
	if s.text[end] != ':' && (s.text[end] != '@' || !strings.Contains(s.text[start:end], "/")) {
		return 0
	}
	text := s.text[:min(len(s.text), end+longest)]
	at := skip(text, end, func(c byte) bool { return isLoginByte(c) && c != '@' && c != ',' })
	if at == len(text) || text[at] != '@' {
		return 0
	}
	hostEnd := skip(text, at+1, isWordByte)
	host, rest := text[at+1:hostEnd], text[hostEnd:]
	port := skip(rest, 1, isDigit) - 1
	hasPort := strings.HasPrefix(rest, ":") && port >= 2 && port <= 5 && !strings.HasPrefix(host, "sha")
	name, _, hasPath := strings.Cut(host, "/")
	hasDatabase := hasPath && !strings.Contains(text[start:at], "/") && (name == "" || isLower(name[0]))
	if !hasPort && !hasDatabase && !strings.HasPrefix(rest, "(") || strings.Contains(text[end:at], "://") {
		return 0
	}
	s.password(start+strings.LastIndexAny(text[start:at], ":/")+1, at)
	return at + 1
}

var (
	// collections stand before an ID in a path.
	collections = setOf(`project account tenant org organization workspace subscription team user customer app
		application database table page folder file document d drive space site zone environment deployment version
		commit tree blob raw archive release repo package runtime agent assistant gateway dataset collection id realm`)
	// idHosts have IDs and hashes anywhere in their paths.
	idHosts = []string{
		"github.com", "githubusercontent.com", "gitlab.com", "microsoftonline.com", "windows.net", "notion.so",
		"docs.google.com", "figma.com", "pythonhosted.org", "gateway.ai.cloudflare.com", "api.atlassian.com",
	}
)

// segment judges a part of a URL's path, given the one before it.
func (s scanner) segment(host, before string, start, end int) {
	if start >= end {
		return
	}
	segment, level := s.text[start:end], suspect(before)
	decoded, _ := url.PathUnescape(segment)
	switch {
	case strings.Contains(strings.TrimRight(segment, "="), "=") || isToken(segment):
		s.value("token", public, start, end)
	case collections.has(strings.ToLower(before)) || endsInAny(host, idHosts) || strings.Contains(segment, "@"):
	case level >= fair && fair.accepts(segment) && !strings.Contains(segment, "."):
		s.add(before, start, end)
	case strings.HasPrefix(decoded, "arn:") || isPublicShape(segment):
	case isHexadecimal(segment) && isRandom(segment, 16):
		*s.found = append(*s.found, finding{s.offset + start, s.offset + end, "path segment", segment, true})
	case isRandom(segment, 16) || hasRandomPart(segment):
		s.add("path segment", start, end)
		s.listed("path segment", start, end)
	}
}

// hasRandomPart is true of a key behind a prefix of words, as in acme-live-4f9a….
func hasRandomPart(segment string) bool {
	segment = strings.TrimSuffix(segment, path.Ext(segment))
	part := segment[strings.LastIndexAny(segment, "-_")+1:]
	digits := 0
	for i := range len(part) {
		if isDigit(part[i]) {
			digits++
		}
	}
	// A name that is this long and unbroken has a version or a year in it at most.
	return isRandom(part, 16) || len(part) >= 20 && isAll(part, isAlphanumeric) && digits > 4 && digits < len(part)
}
