package importer

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"loadout/internal/credential"
	"loadout/internal/model"
)

// part is a credential or an example within a text.
type part struct {
	credential.Span
	source model.ImportSource
}

func (p part) isLiteral() bool { return p.source == model.FromLiteral }

// anyPlaceholder matches Loadout's own too.
var anyPlaceholder = lazyRegexp(unfilled().String() + `|\{\w+\}`)

// partsOf lists the credentials and the examples in a field, in order.
func (e *extraction) partsOf(field, text string) (parts []part) {
	var examples []part
	for _, span := range examplesIn(text) {
		if model.IndexOfRow(e.spec.Variables, strings.Trim(span.Name, "{}")) < 0 || span.Name[0] != '{' {
			examples = append(examples, part{span, model.FromExample})
		}
	}
	for _, span := range e.spans[field] {
		span.Start += len(credential.SchemeOf(text[span.Start:span.End]))
		switch value := text[span.Start:span.End]; {
		case model.HasPlaceholder(value, e.spec.Variables...):
			parts = append(parts, aroundPlaceholders(text, span, span.Name)...)
		case unfilled().MatchString(value) && (field == e.script || isOnlyPlaceholders(value)):
			parts = append(parts, aroundPlaceholders(text, span, "")...)
		case isExample(value):
			parts = append(parts, part{span, model.FromExample})
		default:
			parts = append(parts, part{span, model.FromLiteral})
		}
	}
	return withoutOverlaps(append(parts, examples...))
}

// isOnlyPlaceholders is true of ${USER}:${PASSWORD}, and false of a password that happens to hold ${…}.
func isOnlyPlaceholders(value string) bool {
	return !strings.Contains(value, ":-") && strings.Trim(unfilled().ReplaceAllString(value, ""), joiners) == ""
}

// joiners are what people put between placeholders.
const joiners = " :;,._/-"

// aroundPlaceholders returns the pieces of a span that are credentials, by their shape or under a name.
func aroundPlaceholders(text string, span credential.Span, name string) (parts []part) {
	value, piece := text[span.Start:span.End], span
	for _, gap := range append(anyPlaceholder().FindAllStringIndex(value, -1), []int{len(value), 0}) {
		piece.End = span.Start + gap[0]
		typed := text[piece.Start:piece.End]
		if strings.Trim(typed, joiners) != "" && credential.Detect(name, typed) == credential.Likely {
			parts = append(parts, part{piece, model.FromLiteral})
		}
		piece.Start = span.Start + gap[1]
	}
	return parts
}

// withoutOverlaps sorts parts and joins those that overlap. The result is an example if one covers the others.
func withoutOverlaps(parts []part) (joined []part) {
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	for _, next := range parts {
		if last := len(joined) - 1; last < 0 || next.Start >= joined[last].End {
			joined = append(joined, next)
		} else if next.End > joined[last].End {
			joined[last].End, joined[last].source = next.End, model.FromLiteral
		}
	}
	return joined
}

// fromTexts gives a variable to each credential and example in the fields that are no rows.
func (e *extraction) fromTexts() {
	e.refuse("command", e.partsOf("command", e.spec.Command),
		"no reference can stand in the command; pass it in an env row or an argument instead")
	e.fromArgs()
	e.spec.Cwd = e.substitute("cwd", e.spec.Cwd, e.partsOf("cwd", e.spec.Cwd), asTyped)
	e.fromURL()
}

func (e *extraction) fromArgs() {
	args := slices.Grow([]string(nil), len(e.spec.Args))
	for i, arg := range e.spec.Args {
		field := model.Index("args", i)
		parts := e.partsOf(field, arg)
		if field == e.script {
			args = append(args, e.fromScript(field, arg, parts))
			continue
		}
		text := e.substitute(field, arg, e.widened(arg, parts), asTyped)
		// No variable may start an argument with a dash, so a key that has one is joined to its flag.
		if last := len(args) - 1; strings.HasPrefix(arg, "-") && text[0] == '{' && last >= 0 &&
			strings.HasPrefix(args[last], "--") && model.AwaitsValue(args[last]) {
			args[last] += "=" + text
		} else {
			args = append(args, text)
		}
	}
	e.spec.Args = args
}

func (e *extraction) refuse(field string, parts []part, obstacle string) {
	if at := slices.IndexFunc(parts, part.isLiteral); at >= 0 {
		e.cannotTake(field, parts[at].Name, obstacle)
	}
}

// connectionString matches an argument that is a database's address, perhaps after --flag= or NAME=.
var connectionString = lazyRegexp(`^(?:-{0,2}([\w.-]+)=)?((?:jdbc:)?([a-z][a-z0-9+]*)://\S+)$`)

// widened makes a whole connection string the credential, so that each person can have a database of their own.
// A web address may say where code comes from, which trust must cover, so only its credential is taken.
func (e *extraction) widened(arg string, parts []part) []part {
	if len(parts) == 0 || slices.ContainsFunc(parts, func(p part) bool { return !p.isLiteral() }) {
		return parts
	}
	match := connectionString().FindStringSubmatch(arg)
	if match == nil || anyPlaceholder().MatchString(arg) ||
		strings.Contains(match[3], "http") || strings.Contains(match[3], "git") {
		return parts
	}
	whole := credential.Span{Start: len(arg) - len(match[2]), End: len(arg), Name: cmp.Or(match[1], "connection")}
	if parts[0].Start < whole.Start {
		return parts
	}
	return []part{{whole, model.FromLiteral}}
}

// asTyped reads a part of an argument, into which a variable is filled raw.
func asTyped(text string, p part) string { return text[p.Start:p.End] }

// substitute puts a new variable in the place of each part. read gives the value that the part stands for.
func (e *extraction) substitute(field, text string, parts []part, read func(string, part) string) string {
	return replaceParts(text, parts, func(p part) (string, bool) {
		name, taken := e.takePart(field, p, read(text, p), model.VariableRows)
		return "{" + name + "}", taken
	})
}

func replaceParts(text string, parts []part, replacement func(part) (string, bool)) string {
	var replaced strings.Builder
	done := 0
	// One row past the limit is enough to have the server refused.
	for _, p := range parts[:min(len(parts), model.MaxRows+1)] {
		if with, ok := replacement(p); ok {
			replaced.WriteString(text[done:p.Start] + with)
			done = p.End
		}
	}
	return replaced.String() + text[done:]
}

// takePart moves a part to a new row, which is called after it.
func (e *extraction) takePart(field string, p part, text string, list model.RowList) (name string, taken bool) {
	if len(*e.spec.List(list)) > model.MaxRows {
		return "", false
	}
	name = e.rowNames().distinct(safeVariable(strings.TrimPrefix(strings.ToUpper(slug(p.Name, "_")), "YOUR_")))
	value := extracted{ImportValue: model.ImportValue{Field: field, Name: name, Source: p.source}}
	if p.isLiteral() {
		value.text = text
	}
	return name, e.takeIntoRow(value, list, model.Row{Name: name})
}

// scriptPrefix starts the names of the env rows that are made for a script.
const scriptPrefix = "MCP_"

var mention = lazyRegexp(`\{\w+\}|` + scriptPrefix + `\w+`)

// rowNames hands out the names of new rows. They avoid what the server mentions: an undeclared {x} must stay text.
func (e *extraction) rowNames() *namer {
	if e.names != nil {
		return e.names
	}
	e.names = newNamer("_")
	for _, row := range e.spec.Rows() {
		e.names.claim(row.Name)
	}
	for _, text := range append([]string{e.spec.Command, e.spec.Cwd, e.spec.URL}, e.spec.Args...) {
		for _, name := range mention().FindAllString(text, -1) {
			e.names.claim(strings.Trim(name, "{}"))
		}
	}
	return e.names
}

// fromScript moves the credentials of a shell's script to env rows, which the script then reads.
// A variable cannot stand there, since its value would be run as code.
func (e *extraction) fromScript(field, script string, parts []part) string {
	parts = slices.DeleteFunc(parts, func(p part) bool {
		return !p.isLiteral() || isExpanded(script[:p.Start], script[p.Start:p.End])
	})
	isSyntax := func(p part) bool { return strings.ContainsAny(script[p.Start:p.End], "$`\\\"' \t\n;&|<>()") }
	// Quotes are followed, but not what nests them.
	isNested := strings.Contains(script, "`") || strings.Contains(script, "$(") || strings.Contains(script, "<<")
	if shellScript(e.spec.Command, e.spec.Args) < 0 || isNested || slices.ContainsFunc(parts, isSyntax) {
		e.refuse(field, parts, "no reference can stand in a script; let the script read it from an env row")
		return script
	}
	return replaceParts(script, parts, func(p part) (string, bool) {
		p.Name = scriptPrefix + p.Name
		name, taken := e.takePart(field, p, asTyped(script, p), model.EnvRows)
		switch openQuote(script[:p.Start]) {
		case '"':
			return "${" + name + "}", taken
		case '\'':
			return `'"${` + name + `}"'`, taken
		default:
			return `"${` + name + `}"`, taken
		}
	})
}

func (e *extraction) fromURL() {
	address := model.SplitURL(e.spec.URL)
	pathStart := len(address.Origin)
	queryStart := pathStart + len(address.Path)
	var inOrigin, sent, inFragment []part
	for _, p := range e.partsOf("url", e.spec.URL) {
		switch {
		case p.Start < pathStart:
			inOrigin = append(inOrigin, p)
		case p.End > queryStart+len(address.Query):
			inFragment = append(inFragment, p)
		default:
			sent = append(sent, betweenDelimiters(e.spec.URL, p, p.Start < queryStart)...)
		}
	}
	// A variable is encoded as it is filled into a URL, so it holds what the server would decode.
	e.spec.URL = e.substitute("url", e.spec.URL, sent, func(text string, p part) string {
		decode := url.QueryUnescape
		if p.Start < queryStart {
			decode = url.PathUnescape
		}
		decoded, _ := decode(asTyped(text, p))
		return cmp.Or(decoded, asTyped(text, p))
	})
	e.refuse("url", inFragment, "no reference can stand after #, which is never sent; remove that part")
	if !e.fromLogin(address.Origin, inOrigin) {
		e.refuse("url", inOrigin, "no reference can stand in the host; send it in a header if the server allows that")
	}
}

// betweenDelimiters splits a part at the marks that give a URL its structure, which a variable would encode.
func betweenDelimiters(address string, p part, inPath bool) (pieces []part) {
	delimiters := "&"
	if inPath {
		delimiters = "/?"
	}
	for end := p.End; p.Start < end; p.Start = p.End + 1 {
		p.End = end
		if at := strings.IndexAny(address[p.Start:end], delimiters); at >= 0 {
			p.End = p.Start + at
		}
		if p.Start < p.End {
			pieces = append(pieces, p)
		}
	}
	return pieces
}

// fromLogin turns the user and password of a URL into the header that a client sends for them, if they are all
// that is in its origin.
func (e *extraction) fromLogin(origin string, parts []part) bool {
	parsed, err := url.Parse(origin)
	host := strings.LastIndexByte(origin, '@') + 1
	if err != nil || parsed.User == nil || len(parts) > 0 && parts[len(parts)-1].End > host ||
		slices.ContainsFunc(e.spec.SentHeaders(), func(row model.Row) bool {
			return strings.EqualFold(row.Name, "Authorization")
		}) {
		return false
	}
	password, _ := parsed.User.Password()
	value := extracted{
		ImportValue: model.ImportValue{Field: "url", Name: "Authorization", Source: model.FromLiteral},
		text:        base64.StdEncoding.EncodeToString([]byte(parsed.User.Username() + ":" + password)),
	}
	if isExample(password) {
		value.Source, value.text, value.description = model.FromExample, "", "It is user:password, in base64"
	}
	if e.takeIntoRow(value, model.HeaderRows, model.Row{Name: "Authorization", Prefix: "Basic "}) {
		e.spec.URL = parsed.Scheme + "://" + e.spec.URL[host:]
	}
	return true
}
