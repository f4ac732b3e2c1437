package importer

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"loadout/internal/model"
)

// runner is the usual way to start a package of one registry.
type runner struct {
	command string
	// options stand before the package, and trailer between it and its own arguments.
	options, trailer []string
	// pin joins the package and its version.
	pin string
	// home is the registry that the command uses unless told otherwise.
	home string
}

var runners = map[string]runner{
	"npm":   {command: "npx", options: []string{"-y"}, pin: "@", home: "https://registry.npmjs.org"},
	"pypi":  {command: "uvx", pin: "@", home: "https://pypi.org"},
	"nuget": {command: "dnx", trailer: []string{"--yes", "--"}, pin: "@", home: "https://api.nuget.org"},
	"oci":   {command: "docker", options: []string{"run", "-i", "--rm"}, pin: ":", home: "https://docker.io"},
}

func registryOf(pack value) string {
	return cmp.Or(pack.get("registryType").text, pack.get("registryName").text, "package")
}

func (l listed) readPackage(pack value) {
	identifier := cmp.Or(pack.get("identifier").text, pack.get("name").text)
	if transport := pack.get("transport"); transport.has("url") {
		l.readRemote(transport)
		l.notef("", noteDropped,
			"The package %.200s serves HTTP, and Loadout does not start it. "+
				"Run it yourself, with its arguments and variables, at this URL.", identifier)
		return
	}
	l.Server.Transport = model.Stdio
	run, known := runners[registryOf(pack)]
	if known && identifier != "" {
		l.readCommand(pack, identifier, run)
		return
	}
	l.notef("command", noteDropped,
		"Loadout cannot start the %.80s package %.200q. Install it on the task's host, and enter its command.",
		registryOf(pack), identifier)
	l.readVariables(pack)
	l.Server.Args = l.arguments(pack.get("packageArguments"), false)
}

func (l listed) readCommand(pack value, identifier string, run runner) {
	isImage := isContainerRuntime(run.command)
	l.Server.Command = run.command
	if hint := pack.get("runtimeHint").text; hint != "" && hint != run.command {
		l.notef("command", noteCheck,
			"The listing suggests %.80s; the command line was written for %s.", hint, run.command)
	}
	if home := pack.get("registryBaseUrl").text; home != "" && model.Origin(home) != run.home {
		// The same name in the usual registry may be somebody else's package.
		l.disable("The package is in the registry " + model.Origin(home) + ". " +
			"Point the command at it, then enable the server.")
	}

	options := l.arguments(pack.get("runtimeArguments"), isImage)
	if isImage && len(options) > 0 && options[0] == "run" {
		options = options[1:]
	}
	for _, option := range run.options {
		if !slices.Contains(options, option) {
			l.Server.Args = append(l.Server.Args, option)
		}
	}
	l.Server.Args = append(l.Server.Args, options...)
	for _, name := range l.readVariables(pack) {
		if isImage {
			l.Server.Args = append(l.Server.Args, "-e", name)
		}
	}
	version := pack.get("version").text
	if version != "" && (!isImage || !strings.Contains(path.Base(identifier), ":")) {
		identifier += run.pin + version
	}
	packageArgs := l.arguments(pack.get("packageArguments"), false)
	l.Server.Args = slices.Concat(l.Server.Args, []string{identifier}, run.trailer, packageArgs)
}

// readVariables returns the names of the rows that it added.
func (l listed) readVariables(pack value) (names []string) {
	for _, variable := range pack.get("environmentVariables").items() {
		if name := variable.get("name").text; l.readRow(model.EnvRows, name, variable) {
			names = append(names, name)
		}
	}
	return names
}

// arguments spells a list of arguments. For a container, "-e NAME=value" becomes a row, which can hold a reference.
func (l listed) arguments(inputs value, forContainer bool) (args []string) {
	for _, input := range inputs.items() {
		option := input.get("name").text
		if input.get("type").text == "positional" {
			option = ""
		}
		if name, text, ok := strings.Cut(input.get("value").text, "="); ok && forContainer && isEnvOption(option) {
			input.children = append(slices.Clip(input.children), value{kind: scalar, key: "value", text: text})
			l.readRow(model.EnvRows, name, input)
			args = append(args, option, name)
		} else {
			args = append(args, l.argument(option, input)...)
		}
	}
	return args
}

func (l listed) argument(option string, input value) (words []string) {
	if option != "" {
		words = []string{option}
	}
	label := cmp.Or(input.get("valueHint").text, option, "argument")
	text, given := l.givenValue(input, "")
	mayBeBoolean := !input.has("format") || input.get("format").text == "boolean"
	isSwitch := option != "" && !input.has("valueHint") && mayBeBoolean
	switch required := input.get("isRequired").isTrue(); {
	case given:
		return append(words, text)
	case !required:
		l.dropf("The argument "+label, "it is optional and has no default")
		return nil
	case isSwitch:
		l.notef("args", noteCheck, "The listing requires %.80s and gives it no value. Add one if it takes one.", option)
		return words
	default:
		return append(words, "${"+slug(label, "_")+"}")
	}
}
