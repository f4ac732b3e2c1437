package importer

import (
	"net/netip"
	"net/url"
	"path"
	"regexp"

	"loadout/internal/model"
)

// review notes what the user has to look at in a server that has been read and named.
func (d *draft) review(secrets *namer) {
	d.reviewPlainText("command", d.Server.Command)
	for i, arg := range d.Server.Args {
		d.reviewPlainText(model.Index("args", i), arg)
	}
	d.reviewPlainText("url", d.Server.URL)
	d.reviewCommand()
	d.reviewAddress()
	d.reviewCredentials(secrets)
	// A project takes every transport and every kind of row, so these faults hold in any scope.
	for _, fault := range d.Server.Validate(model.ProjectScope) {
		d.notef(fault.Field, noteInvalid, "Correct this before saving. %s.", fault)
	}
}

// reviewPlainText looks at a field that cannot hold a reference.
func (d *draft) reviewPlainText(field, text string) {
	if found := d.placeholders(text); len(found) > 0 {
		d.keep(field, found[0], "Replace it with its value; only env and header rows can hold a reference.")
	}
}

var commandLinePattern = regexp.MustCompile(`^[\w.-]+\s`)

func (d *draft) reviewCommand() {
	if commandLinePattern.MatchString(d.Server.Command) {
		d.notef("command", noteCheck,
			"The command holds a space, and Loadout never splits it. Move its arguments to args.")
	}
	if !isContainerRuntime(d.Server.Command) {
		return
	}
	// A client hands its whole environment to docker; Loadout hands on only the rows.
	for i := 1; i < len(d.Server.Args); i++ {
		name := d.Server.Args[i]
		_, set := d.rows[slot{model.EnvRows, name}]
		if !set && isEnvOption(d.Server.Args[i-1]) && model.IsVariable(name) {
			d.notef(model.Index("args", i), noteCheck,
				"The container expects %s, which no env row sets. Add a row with the value env:%[1]s.", name)
		}
	}
}

func isContainerRuntime(command string) bool {
	return path.Base(command) == "docker" || path.Base(command) == "podman"
}

func isEnvOption(arg string) bool { return arg == "-e" || arg == "--env" }

func (d *draft) reviewAddress() {
	parsed, err := url.Parse(d.Server.URL)
	if err != nil {
		return
	}
	address, _ := netip.ParseAddr(parsed.Hostname()) // A name gives the zero address, which is neither.
	if model.Fold(parsed.Hostname()) == "localhost" || address.IsLoopback() || address.IsUnspecified() {
		d.notef("url", noteCheck,
			"Through the gateway this address is Loadout's own host, and needs trust. "+
				"For a server beside the task, set delivery to direct.")
	}
}
