package importer

import (
	"regexp"
	"slices"
	"strings"

	"loadout/internal/model"
)

// dialect is how a client reads a dollar sign.
type dialect int

const (
	// braced clients expand ${NAME} and leave $NAME alone.
	braced dialect = iota
	// gemini expands $NAME too.
	gemini
	// codex expands nothing.
	codex
	// unknown is a file that may be Gemini's.
	unknown
)

var (
	placeholderPattern = regexp.MustCompile(
		`\$\{\{[^{}]*\}\}|\$\{[^{}]*\}|\{(?:env|file):[^{}]*\}|\$[A-Za-z_]\w*|%[A-Z_]{3,}%`)

	// clientVariables look like the host's, but only the client knows their values.
	clientVariables = []string{
		"workspaceFolder", "workspaceFolderBasename", "workspaceRoot", "workspacePath", "extensionPath",
		"pathSeparator", "cwd", "file", "fileDirname", "relativeFile", "execPath", "__dirname",
		"CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "CLAUDE_PROJECT_DIR",
	}
)

// placeholder is a part of a value that a client would fill in.
type placeholder struct {
	start, end int
	// label is the placeholder without its default, which may be a credential.
	label string
	// variable is the host variable that it reads, and input the prompt; it may be neither.
	variable, input string
	hasDefault      bool
	bare            bool
}

func (d *draft) placeholders(text string) (found []placeholder) {
	if !strings.ContainsAny(text, "${%") {
		return nil
	}
	for _, match := range placeholderPattern.FindAllStringIndex(text, -1) {
		p := placeholder{start: match[0], end: match[1], label: text[match[0]:match[1]]}
		if p.bare = p.label[0] == '$' && p.label[1] != '{'; !p.bare {
			p.readBraces()
			found = append(found, p)
		} else if d.readBare(&p, text[:p.start]) {
			found = append(found, p)
		}
	}
	return found
}

// readBare reports whether $NAME is a placeholder, rather than a piece of a password such as ab$cd.
func (d *draft) readBare(p *placeholder, before string) bool {
	name := p.label[1:]
	standsAlone := before == "" || strings.ContainsAny(before[len(before)-1:], ` =:/,"'`)
	if d.dialect != gemini && (!standsAlone || name != strings.ToUpper(name)) {
		return false
	}
	if standsAlone && (d.dialect == gemini || d.dialect == unknown) {
		p.variable = name
	}
	return true
}

func (p *placeholder) readBraces() {
	_, inner, _ := strings.Cut(strings.TrimSuffix(p.label, "}"), "{")
	if inner, _, p.hasDefault = strings.Cut(inner, ":-"); p.hasDefault {
		p.label = "${" + inner + ":-…}"
	}
	name, explicit := strings.CutPrefix(inner, "env:")
	switch {
	case strings.HasPrefix(inner, "input:"):
		p.input = strings.TrimPrefix(inner, "input:")
	case inner == "userHome":
		p.variable = "HOME"
	case model.IsVariable(name) && (explicit || !slices.Contains(clientVariables, name)):
		p.variable = name
	}
}

// setRow sets a row from a client's text.
// One placeholder becomes a reference, and the text around it the prefix and suffix.
func (d *draft) setRow(list model.RowList, name, text string) {
	row, field := d.row(list, name)
	found := d.placeholders(text)
	if len(found) == 1 && found[0].variable+found[0].input != "" && !strings.Contains(text[:found[0].start], "${") {
		p := found[0]
		row.Value, row.Prefix, row.Suffix = model.HostPrefix+d.variableOf(p, field), text[:p.start], text[p.end:]
		return
	}
	row.Value = text
	switch {
	case len(found) > 1:
		d.keep(field, found[0], "A row holds one reference; put the whole value in one variable or secret.")
	case len(found) == 1:
		d.keep(field, found[0], "Replace it with its value, a host variable or a stored secret.")
	}
	if !row.IsLiteral() {
		d.notef(field, noteCheck,
			"The value of %.80s starts with env:, "+
				"which Loadout reads as a host variable and the file's client does not.", name)
	}
}

// variableOf returns the host variable for a placeholder, and notes how its meaning changes.
func (d *draft) variableOf(p placeholder, field string) string {
	variable := p.variable
	switch {
	case p.input != "":
		variable = d.file.variableFor(p.input)
		d.notef(field, noteConverted,
			"Loadout does not prompt, so %.80s now reads the host variable %s. Set it, or choose a stored secret.",
			p.label, variable)
	case p.hasDefault:
		d.notef(field, noteDropped,
			"The default in %.80s was left out: the server is not ready until %s is set.", p.label, variable)
	case d.dialect == codex, p.bare && d.dialect == unknown:
		d.notef(field, noteConverted,
			"%.80s now reads the host variable %s, though not every client would expand it.", p.label, variable)
	}
	return variable
}

// keep notes a placeholder that stays in a field as plain text.
func (d *draft) keep(field string, p placeholder, remedy string) {
	// What is only perhaps a placeholder may still be a credential, and is not to be quoted.
	if p.bare && p.variable == "" {
		d.notef(field, notePlaceholder,
			"A $ and a name were kept as typed, and Loadout expands nothing. "+
				"If they stand for a variable, use a reference in a row.")
		return
	}
	d.pending[field] = true
	d.notef(field, notePlaceholder, "%.80s was kept as typed, and Loadout does not fill it in. %s", p.label, remedy)
}
