package importer

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"

	"loadout/internal/model"
)

// isListing reports whether v is an MCP registry's server.json, alone or as the registry's API wraps it.
func isListing(v value) bool {
	if v.get("server").has("name") {
		v = v.get("server")
	}
	return v.has("name") && (v.get("remotes").kind == list || v.get("packages").kind == list ||
		strings.HasSuffix(v.get("$schema").text, "server.schema.json"))
}

// readListing makes a server of each way to reach the one that is listed. Remote ways come first:
// they run nothing, and keep credentials out of the task.
func (f *file) readListing(listing value) {
	if listing.get("server").has("name") {
		listing = listing.get("server")
	}
	// Each way repeats these, so their length is bounded.
	source := fmt.Sprintf("%.256s", listing.get("name").text)
	description := listing.get("description").text
	remotes, packages := listing.get("remotes").items(), listing.get("packages").items()
	ways, first := len(remotes)+len(packages), len(f.drafts)
	add := func(kind string) listed {
		stem := listedName(source)
		d := f.add(source, stem)
		if len(f.drafts) > first+1 {
			d.Server.Name += "-" + kind
		}
		if f.mayCopy(description) {
			d.Server.Description = description
		} else {
			d.dropf("description", "it is too long")
		}
		if ways > 1 {
			d.notef("", noteAlternative,
				"This is one of %d ways to reach %s. Save only the one that you want.", ways, source)
		}
		return listed{d, stem}
	}
	for _, remote := range remotes[:min(len(remotes), maxServers+1)] {
		add(cmp.Or(string(transports[transportWord(remote.get("type").text)]), "remote")).readRemote(remote)
	}
	for _, pack := range packages[:min(len(packages), maxServers+1)] {
		add(registryOf(pack)).readPackage(pack)
	}
	if ways == 0 {
		add("").notef("", noteCheck,
			"The listing has no remotes and no packages, so it does not say how to reach the server.")
	}
}

// listedName shortens io.github.acme/docs to docs, and com.acme/mcp, which says nothing, to acme.
func listedName(source string) string {
	namespace, name := path.Split(source)
	owner := strings.TrimPrefix(path.Ext(strings.TrimSuffix(namespace, "/")), ".")
	if owner != "" && (name == "mcp" || name == "mcp-server" || name == "server") {
		return owner
	}
	return name
}

// listed is a draft that is read from a registry listing.
type listed struct {
	*draft
	// stem starts the names of its variables.
	stem string
}

func (l listed) readRemote(remote value) {
	word := cmp.Or(remote.get("type").text, remote.get("transportType").text)
	transport := transports[transportWord(word)]
	if transport == "" || transport == model.Stdio {
		l.notef("transport", noteCheck, "Loadout has no remote transport %.80q, so it went by the URL.", word)
		transport = ""
	}
	l.setAddress(l.fill(remote.get("url").text, remote.get("variables"), ""), transport)
	for _, header := range remote.get("headers").items() {
		l.readRow(model.HeaderRows, header.get("name").text, header)
	}
}

// readRow reads a header or a variable, and reports whether it became a row.
func (l listed) readRow(list model.RowList, name string, input value) bool {
	variable, set := name, func(name, text string) { l.setRow(list, name, text) }
	if list == model.HeaderRows {
		variable, set = l.file.variableFor(l.stem+"_"+name), l.setHeader
	}
	text, given := l.givenValue(input, variable)
	required := input.get("isRequired").isTrue()
	if !given && !required && !input.get("isSecret").isTrue() {
		l.dropf(name, "it is optional and has no default")
		return false
	}
	if !given {
		text = "${env:" + variable + "}"
	}
	set(name, text)
	if found := l.placeholders(text); len(found) == 1 && found[0].variable != "" {
		advice := "Set it, or choose a stored secret"
		if !required {
			advice += "; the listing does not require it, so you may remove the row instead"
		}
		field := model.RowField{List: list, Index: l.rows[slot{list, list.Slot(name)}]}.String() + ".value"
		l.notef(field, noteConverted,
			"%.80s reads the host variable %s. %s. %.300s",
			name, found[0].variable, advice, input.get("description").text)
	}
	return true
}

// givenValue returns the value or default of an input. A secret's default is only an example.
func (l listed) givenValue(input value, variable string) (string, bool) {
	if text := input.get("value"); text.kind == scalar {
		return l.fill(text.text, input.get("variables"), variable), true
	}
	text := input.get("default")
	return text.text, text.kind == scalar && !input.get("isSecret").isTrue()
}

var listedVariable = regexp.MustCompile(`\$?\{[\w.-]+\}`)

// fill replaces each {variable} with its default, or else with a placeholder for a host variable.
// That one is named whole, if there is such a name and the variable is the whole text.
func (l listed) fill(text string, variables value, whole string) string {
	defaults := map[string]string{}
	for _, variable := range variables.members() {
		if !variable.get("isSecret").isTrue() {
			defaults[variable.key] = cmp.Or(variable.get("value").text, variable.get("default").text)
		}
	}
	return listedVariable.ReplaceAllStringFunc(text, func(match string) string {
		name := strings.Trim(match, "${}")
		switch given := defaults[name]; {
		case given != "" && l.file.mayCopy(given):
			return given
		case match[0] == '$':
			return match
		case match == text && whole != "":
			return "${env:" + whole + "}"
		default:
			return "${env:" + l.file.variableFor(l.stem+"_"+name) + "}"
		}
	})
}
