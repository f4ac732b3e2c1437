package importer

import (
	"cmp"
	"slices"
	"strings"

	"loadout/internal/model"
)

// transports maps the clients' words to ours. An empty transport is left to the entry's other keys.
var transports = map[string]model.Transport{
	"": "", "remote": "",
	"stdio": model.Stdio, "local": model.Stdio,
	"http": model.HTTP, "streamablehttp": model.HTTP,
	"sse": model.SSE,
}

var (
	commandKeys = []string{"command", "cmd"}
	addressKeys = []string{"httpUrl", "url", "serverUrl", "uri"}
)

func transportWord(word string) string { return foldKey(strings.TrimSpace(word)) }

// isBuiltIn reports whether a type is that of an extension which is a part of Goose.
func isBuiltIn(word string) bool {
	return word == "builtin" || word == "platform" || word == "frontend"
}

// flatten lifts to an entry the keys that Zed nests under command, and Continue under transport and requestOptions.
func flatten(entry value) value {
	var flat []value
	for _, member := range entry.children {
		holder := foldKey(member.key)
		if member.kind != object || holder != "command" && holder != "transport" && holder != "requestoptions" {
			flat = append(flat, member)
			continue
		}
		for _, inner := range member.children {
			if holder == "command" && inner.key == "path" {
				inner.key = holder
			}
			flat = append(flat, inner)
		}
	}
	entry.children = flat
	return entry
}

func (d *draft) readTransport(e *entry) {
	word := d.optional(e.take("type", "transport", "transportType"))
	if !isServer(e.value) && (isBuiltIn(word) || e.has("settings")) {
		d.readBuiltIn(e, word)
		return
	}
	transport, known := transports[transportWord(word)]
	hasAddress := slices.ContainsFunc(addressKeys, func(key string) bool { return e.get(key).text != "" })
	if !known {
		d.notef("transport", noteCheck, "Loadout has no transport %.80q, so it went by the entry's other keys.", word)
	}
	if transport == model.Stdio || transport == "" && !hasAddress && e.has(commandKeys...) {
		d.readStdio(e)
	} else {
		d.readRemote(e, transport)
	}
}

// readBuiltIn reads a server that comes with its client, or with one of Zed's extensions.
func (d *draft) readBuiltIn(e *entry, word string) {
	d.Server.Transport = model.Stdio
	name := cmp.Or(e.take("name").text, d.SourceName)
	e.take("bundled")
	e.take("display_name")
	if word != "builtin" || !model.IsName(name) {
		d.notef("command", noteDropped, "This comes with its client, so the file does not say how to start it.")
		return
	}
	d.Server.Command, d.Server.Args = "goose", []string{"mcp", name}
	d.notef("command", noteConverted, "This server comes with Goose, so the task's host needs a Goose that has it.")
}

func (d *draft) readStdio(e *entry) {
	var words []string
	if command := e.take(commandKeys...); command.kind == list && !command.isEmpty() {
		words = d.texts(command)
	} else {
		words = []string{d.optional(command)}
	}
	if words = append(words, d.texts(e.take("args"))...); len(words) == 0 {
		words = []string{""}
	}
	words = d.plainWords(words)
	env := e.take("env", "environment", "envs")
	if d.unwrapMCPRemote(words, env) {
		return
	}
	d.eachText(env, func(name, text string) { d.setRow(model.EnvRows, name, text) })
	// Codex hands on those that are set.
	for _, name := range d.passedNames(e.take("env_vars")) {
		d.passIfSet(name)
	}
	// Goose keeps these in the user's keyring.
	for _, name := range d.texts(e.take("env_keys")) {
		d.pass(name, model.Row{Value: model.HostPrefix + d.ask(input{variable: name, secret: true}, "env")})
	}
	d.setCommand(words[0], words[1:], d.optional(e.take("cwd", "working_directory", "workingDir")))
}

// passedNames reads a list of names, or of tables that have one.
func (d *draft) passedNames(names value) []string {
	names.children = slices.Clone(names.children)
	for i, item := range names.items() {
		if item.has("name") {
			names.children[i] = item.get("name")
		}
	}
	return d.texts(names)
}

func (d *draft) readRemote(e *entry, transport model.Transport) {
	address := e.take(addressKeys...)
	if transport == "" && (d.client == codex || foldKey(address.key) == "httpurl") {
		transport = model.HTTP
	}
	// Goose fills in a remote server's placeholders from these.
	env := d.ownEnv(e.take("envs"))
	e.take("env_keys")
	d.setAddress(env.fill(d.optional(address)), transport)
	d.eachText(e.take("headers", "http_headers"), func(name, text string) { d.setHeader(name, env.fill(text)) })
	d.eachText(e.take("env_http_headers"), func(name, variable string) {
		row, _ := d.row(model.HeaderRows, name)
		row.Value, row.Optional = model.HostPrefix+variable, true // Codex leaves it out while it is unset.
	})
	if token := d.optional(e.take("bearer_token", "apiKey")); token != "" {
		d.setHeader("Authorization", "Bearer "+token)
	}
	if variable := d.optional(e.take("bearer_token_env_var")); variable != "" {
		d.Server.BearerTokenEnv = model.HostPrefix + variable
	}
	d.readOAuth(e, env)
}
