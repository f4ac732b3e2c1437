package importer

import (
	"net/url"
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

func transportWord(word string) string {
	return spelling(strings.ReplaceAll(strings.TrimSpace(word), "-", ""))
}

func (d *draft) readTransport(e *entry) {
	word := d.optional(e.take("type", "transport", "transportType"))
	transport, known := transports[transportWord(word)]
	if !known {
		d.notef("transport", noteCheck, "Loadout has no transport %.80q, so it went by the entry's other keys.", word)
	}
	hasAddress := e.get("httpUrl").text+e.get("url").text+e.get("serverUrl").text != ""
	if transport == model.Stdio || transport == "" && !hasAddress && e.has("command") {
		d.readStdio(e)
	} else {
		d.readRemote(e, transport)
	}
}

func (d *draft) readStdio(e *entry) {
	var words []string
	if command := e.take("command"); command.kind == list && !command.isEmpty() {
		words = d.texts(command)
	} else {
		words = []string{d.optional(command)}
	}
	words = append(words, d.texts(e.take("args"))...)
	env := e.take("env", "environment")
	if d.unwrapBridge(words, env) {
		return
	}
	d.Server.Transport = model.Stdio
	if len(words) > 0 {
		d.Server.Command, d.Server.Args = words[0], words[1:]
	}
	d.readPassedVariables(e.take("env_vars"))
	d.eachText(env, func(name, text string) { d.setRow(model.EnvRows, name, text) })
}

// readPassedVariables reads Codex's list of host variables to hand on: names, or tables that have one.
func (d *draft) readPassedVariables(names value) {
	for i, item := range names.items() {
		if item.has("name") {
			names.children[i] = item.get("name")
		}
	}
	for _, name := range d.texts(names) {
		d.setReference(model.EnvRows, name, name)
	}
}

func (d *draft) readRemote(e *entry, transport model.Transport) {
	address := e.take("httpUrl", "url", "serverUrl")
	if transport == "" && (d.dialect == codex || spelling(address.key) == "httpurl") {
		transport = model.HTTP
	}
	d.setAddress(d.optional(address), transport)
	d.eachText(e.take("headers", "http_headers"), d.setHeader)
	d.eachText(e.take("env_http_headers"), func(name, variable string) {
		d.setReference(model.HeaderRows, name, variable)
	})
	if token := d.optional(e.take("bearer_token")); token != "" {
		d.setHeader("Authorization", "Bearer "+token)
	}
	if variable := d.optional(e.take("bearer_token_env_var")); variable != "" {
		d.Server.BearerTokenEnv = model.HostPrefix + variable
	}
}

// setAddress makes the server a remote one. With no transport, it goes by the custom of ending an sse URL in /sse.
func (d *draft) setAddress(address string, transport model.Transport) {
	d.Server.URL, d.Server.Transport = strings.TrimSpace(address), transport
	if transport != "" {
		return
	}
	d.Server.Transport = model.HTTP
	parsed, err := url.Parse(d.Server.URL)
	if err == nil && strings.HasSuffix(strings.TrimSuffix(parsed.Path, "/"), "/sse") {
		d.Server.Transport = model.SSE
		d.notef("transport", noteCheck,
			"The file names no transport; sse was chosen because the URL ends in /sse. A connection test will tell.")
	}
}

func (d *draft) setHeader(name, text string) {
	if model.IsReservedHeader(name) {
		d.dropf("The header "+name, "HTTP or MCP itself sets it")
		return
	}
	d.setRow(model.HeaderRows, name, text)
}
