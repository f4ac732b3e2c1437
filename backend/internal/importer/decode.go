package importer

import (
	"cmp"
	"path"
	"strings"
	"unicode/utf8"

	"loadout/internal/jsonc"
	"loadout/internal/model"
)

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

type syntax int

const (
	jsonSyntax syntax = iota + 1
	tomlSyntax
	yamlSyntax
)

// syntaxes holds those that a file's extension or a fence's language names.
var syntaxes = map[string]syntax{
	"json": jsonSyntax, "jsonc": jsonSyntax, "json5": jsonSyntax, "code-workspace": jsonSyntax,
	"toml": tomlSyntax, "yaml": yamlSyntax, "yml": yamlSyntax,
}

// block is a stretch of a file in one syntax: the whole of it, or what a Markdown fence holds.
type block struct {
	file   *file
	start  int
	text   string
	syntax syntax
}

// document is a decoded block.
type document struct {
	value
	syntax syntax
}

func (f *file) decode() ([]document, error) {
	if len(f.content) > model.MaxBodyBytes {
		return nil, tooLarge("is %d bytes long; the limit is %d", len(f.content), model.MaxBodyBytes)
	}
	if jsonc.HasTooManyBrackets(f.content) {
		return nil, tooLarge("opens more than the limit of %d brackets", jsonc.MaxBrackets)
	}
	f.content = lineBreaks.Replace(strings.TrimPrefix(f.content, "\uFEFF"))
	if !model.IsText(f.content) {
		at := strings.IndexFunc(f.content, func(r rune) bool { return r == 0 || r == utf8.RuneError })
		return nil, f.faultAt(at, "the file must be UTF-8 text; save it as UTF-8")
	}
	if strings.TrimSpace(f.content) == "" {
		return nil, f.faultAt(0, "the file is empty")
	}
	extension := strings.TrimPrefix(strings.ToLower(path.Ext(f.name)), ".")
	if isMarkdown(extension, f.content) {
		return f.decodeMarkdown()
	}
	return block{file: f, text: f.content, syntax: syntaxes[extension]}.decode()
}

func (b block) decode() ([]document, error) {
	b.syntax = cmp.Or(b.syntax, syntaxOf(b.text))
	var root value
	var err error
	switch b.syntax {
	case jsonSyntax:
		root, err = b.decodeJSON()
	case tomlSyntax:
		root, err = b.decodeTOML()
	case yamlSyntax:
		return b.decodeYAML()
	default:
		return nil, b.faultAt(0, "this is not JSON, TOML or YAML, nor Markdown with one of them in a fence")
	}
	return []document{{root, b.syntax}}, err
}

var (
	tomlStart = lazyRegexp(`^(?:\[\[?[\w"' .-][^\]]*\]\]?\s*(?:#.*)?$|[\w."'-]+\s*=)`)
	yamlStart = lazyRegexp(`^(?:---|%YAML|- |[\w.$-]+:(?:\s|$))`)
)

// syntaxOf goes by the first line that is no comment. It returns 0 for what is none of the three.
func syntaxOf(text string) syntax {
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case tomlStart().MatchString(line):
			return tomlSyntax
		case strings.ContainsAny(line[:1], `{/"`):
			return jsonSyntax
		case yamlStart().MatchString(line):
			return yamlSyntax
		default:
			return 0
		}
	}
	return tomlSyntax // Comments alone are an empty table.
}

func (b block) faultAt(offset int, message string) error {
	// Text that is copied from a page brings these along, and a parser may notice only on the next line.
	at := min(max(offset, 0), len(b.text))
	lineEnd := at + strings.IndexByte(b.text[at:]+"\n", '\n')
	lineAbove := strings.LastIndexByte(b.text[:max(strings.LastIndexByte(b.text[:at], '\n'), 0)], '\n') + 1
	if strings.Contains(b.text[lineAbove:lineEnd], "\u00A0") {
		message += "; this line or the one above holds a no-break space"
	}
	return b.file.faultAt(b.start+offset, message)
}

// faultAt reports a fault with its line, and its column in characters.
func (f *file) faultAt(offset int, message string) error {
	before := f.content[:min(max(offset, 0), len(f.content))]
	return model.Faults{{
		Field:   "content",
		Message: message,
		File:    cmp.Or(f.name, "content"),
		Line:    1 + strings.Count(before, "\n"),
		Column:  1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]),
	}}.Err()
}
