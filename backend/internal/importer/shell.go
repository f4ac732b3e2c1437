package importer

import (
	"path"
	"slices"
	"strings"

	"loadout/internal/model"
)

var (
	shellPattern = lazyRegexp(`^(?:ba|da|z|k|a)?sh$`)
	// shellOptions matches the words before a shell's own script, and not a file that it runs.
	shellOptions = lazyRegexp(`^(?:(?:[-+][a-z]*[oO] \w+|[-+]\S+)(?: |$))+$`)
	shellRead    = lazyRegexp(`\$\{?([A-Z][A-Z0-9_]*)\b`)
	// shellUse matches where a script reads a variable or, with what it is set to, sets one.
	shellUse      = lazyRegexp(shellRead().String() + `|\b([A-Z][A-Z0-9_]*)=(?:"[^"]*"|[^\s;]*)`)
	changesFolder = lazyRegexp(`\b(?:cd|pushd)\b`)
	// notShells matches the placeholders of editors that are not also a shell's own syntax.
	notShells = lazyRegexp(`^\$\{(?:\{|config:|command:|workspace)`)
	// shellOwn are the variables that a shell sets itself or that any server inherits, beside those that steer.
	shellOwn = []string{"PWD", "OLDPWD", "USER", "UID", "PPID", "RANDOM", "OSTYPE", "HOSTNAME", "LANG", "DISPLAY"}

	doubleQuoted = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`")
)

// shellScript returns the index of the argument that the command runs as a shell's script, or -1.
// A shell in a container or on another host would not get the server's env rows.
func shellScript(command string, args []string) int {
	start := 0
	if path.Base(command) == "env" {
		start = 1 + slices.IndexFunc(args, func(arg string) bool { return !strings.Contains(arg, "=") })
		if start > 0 {
			command = args[start-1]
		}
	}
	script := model.ScriptArg(command, args[start:])
	if !shellPattern().MatchString(path.Base(command)) || script < 0 ||
		!shellOptions().MatchString(strings.Join(args[start:start+script], " ")) {
		return -1
	}
	return start + script
}

// leaveToShell has a script read from env rows what its client would have written into it, or handed down.
func (d *draft) leaveToShell(script string) string {
	moves := changesFolder().MatchString(script)
	script = d.find(separators.Replace(script)).replace(func(before string, p placeholder, _ string) (string, bool) {
		isShells := p.bare || strings.HasPrefix(p.label, "${"+p.variable) && p.variable != ""
		switch {
		case isShells && (p.bare || d.client.expandsNothing || openQuote(before) != '\''):
			return "", false
		case !p.isKnown():
			if !p.bare && notShells().MatchString(p.label) {
				d.keep("args", p, "Replace it with its value.")
			}
			return "", false
		case openQuote(before) == '\'':
			return `'"` + d.shellReference(p, moves) + `"'`, true
		default:
			return d.shellReference(p, moves), true
		}
	})
	d.passWhatIsRead(script)
	return script
}

// passWhatIsRead hands on the host's variables that a script reads before it sets them.
// They are optional, since the script may test for them or get them from a file.
func (d *draft) passWhatIsRead(script string) {
	set := map[string]bool{}
	for _, use := range shellUse().FindAllStringSubmatch(script, -1) {
		for _, read := range shellRead().FindAllStringSubmatch(use[0], -1) {
			if name := read[1]; !set[name] && !isInherited(name) {
				d.passIfSet(name)
			}
		}
		set[use[2]] = true
	}
}

func isInherited(name string) bool {
	return model.IsSteeringVariable(name) || slices.Contains(shellOwn, name)
}

// openQuote returns the quote that is still open at the end of a script, or 0.
func openQuote(script string) (quote byte) {
	for i := 0; i < len(script); i++ {
		switch c := script[i]; {
		case c == '\\' && quote != '\'':
			i++
		case c == '#' && quote == 0 && (i == 0 || strings.IndexByte(" \t\n;", script[i-1]) >= 0):
			comment, _, _ := strings.Cut(script[i:], "\n")
			i += len(comment)
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		}
	}
	return quote
}

// isExpanded reports whether a word of a script starts with a variable or a command's output, and so is no literal.
func isExpanded(before, word string) bool {
	word = strings.TrimPrefix(word, `"`)
	return (strings.HasPrefix(word, "$") || strings.HasPrefix(word, "`")) && openQuote(before) != '\''
}

// knowsItself reports whether a shell has a placeholder's value without a row. moves says that it changes folder.
func (d *draft) knowsItself(p placeholder, moves bool) bool {
	return p.variable == homeVariable || p.variable == "PATH" ||
		p.variable == model.WorkspaceVariable && d.Server.Cwd == "" && !moves
}

// shellReference returns the ${NAME} by which a script reads a placeholder's value, and adds the row for it.
func (d *draft) shellReference(p placeholder, moves bool) string {
	if d.knowsItself(p, moves) {
		return "${" + p.variable + "}"
	}
	row := d.reference(p, "env")
	name, _ := row.HostVariable()
	if name == model.WorkspaceVariable {
		name = "WORKSPACE_FOLDER"
	}
	if own, set := d.envRow(name); set && own.Value != row.Value {
		name = "HOST_" + name // The server's own row of that name holds something else.
	}
	d.pass(name, row)
	return "${" + name + "}"
}

// composeRows has sh put together the rows that read several variables, and then become the server.
// Values reach it only as variables in double quotes, so none is run as code.
func (d *draft) composeRows() {
	// A shell would hide from saving and from overlays that a variable chooses what runs.
	hidesChoice := len(d.Server.Variables) > model.MaxRows || len(d.placeholders(d.Server.Command)) > 0 ||
		slices.ContainsFunc(d.Server.Variables, func(row model.Row) bool { return d.Server.ChoosesProgram(row.Name) })
	isOverlaid := func(p placeholder) bool { return !d.knowsItself(p, false) && !model.IsSteeringVariable(p.variable) }
	var exports []string
	for _, composed := range d.composed {
		t := d.find(composed.Value)
		if hidesChoice || model.IsSteeringVariable(composed.Name) && slices.ContainsFunc(t.found, isOverlaid) {
			row, field := d.row(model.EnvRows, composed.Name)
			row.Value = composed.Value
			d.reviewPlainText(field, row.Value)
			continue
		}
		for i, p := range t.found {
			// A row that adds to its own variable, such as a search path, does without it.
			t.found[i].optional = p.optional || p.variable == composed.Name && p.fallback == ""
		}
		exports = append(exports, composed.Name+"="+d.shellWord(t))
	}
	if len(exports) == 0 {
		return
	}
	// They are one command, so that no row reads another's new value.
	script := "export " + strings.Join(exports, " ") + `; exec "$@"`
	d.Server.Command, d.Server.Args = "sh", append([]string{"-c", script, "sh", d.Server.Command}, d.Server.Args...)
	d.notef("command", noteConverted,
		"A row holds one reference, so sh starts the server, and joins the values for it.")
}

func (d *draft) shellWord(t template) string {
	var word strings.Builder
	rest := 0
	for _, p := range t.found {
		word.WriteString(doubleQuoted.Replace(t.text[rest:p.start]) + d.shellReference(p, false))
		rest = p.end
	}
	return `"` + word.String() + doubleQuoted.Replace(t.text[rest:]) + `"`
}
