package importer

import (
	"slices"
	"strings"

	"loadout/internal/model"
)

var (
	mcpRemotePattern = lazyRegexp(`(^|[/\\])mcp-remote(@[\w.^~-]+|\.cmd)?$`)
	// launcherPattern matches the words that may stand before mcp-remote and do nothing but start it.
	launcherPattern = lazyRegexp(
		`(?i)(^|[/\\])(npx|bunx|pnpx|pnpm|yarn)(\.cmd|\.exe)?$|^(dlx|-y|--yes|-q|--quiet)$`)
	ownVariable = lazyRegexp(`\$\{\w+\}|\$[A-Z_]+\b`)

	mcpRemoteTransports = map[string]model.Transport{
		"http-only": model.HTTP, "http-first": "", "sse-only": model.SSE, "sse-first": model.SSE,
	}
)

// ownEnv is an entry's own variables. Goose and mcp-remote fill in ${NAME} from them.
type ownEnv struct {
	file   *file
	values map[string]string
	used   map[string]bool
}

func (d *draft) ownEnv(env value) ownEnv {
	e := ownEnv{d.file, map[string]string{}, map[string]bool{}}
	for _, member := range env.members() {
		e.values[member.key] = member.text
	}
	return e
}

func (e ownEnv) fill(text string) string {
	return ownVariable().ReplaceAllStringFunc(text, func(match string) string {
		name := strings.Trim(match, "${}")
		if text, ok := e.values[name]; ok && e.file.mayCopy(text) {
			e.used[name] = true
			return text
		}
		return match
	})
}

// unwrapMCPRemote reads "npx mcp-remote URL --header …" as the remote server behind it, so that the gateway can keep
// its credentials out of the task. It reports false for any other command line, and where mcp-remote does more.
func (d *draft) unwrapMCPRemote(words []string, variables value) bool {
	at := slices.IndexFunc(words, func(word string) bool { return !launcherPattern().MatchString(word) })
	if at < 0 || !mcpRemotePattern().MatchString(words[at]) {
		return false
	}
	call, env := parseMCPRemoteArgs(words[at+1:]), d.ownEnv(variables)
	address, filter := env.fill(call.address), filterOf(call.ignored)
	if !d.hasFixedOrigin(address) || filter.unenforceable {
		return false
	}
	d.notef("transport", noteConverted, "mcp-remote was replaced by the remote server behind it.")
	d.client.prefersSSE = false // It was mcp-remote that connected.
	d.setAddress(address, call.transport)
	for _, header := range call.headers {
		name, text, _ := strings.Cut(header, ":")
		d.setHeader(strings.TrimSpace(name), env.fill(strings.TrimSpace(text)))
	}
	if d.setOAuth(d.mcpRemoteOAuth(call.oauth, env)); len(call.oauth)+len(d.Server.Headers) == 0 {
		d.notef("oauth", noteCheck, "mcp-remote signs in wherever a server asks, and the file does not say whether "+
			"this one does. A connection test will tell, and offer to turn OAuth on.")
	}
	d.tools.narrow(filter)
	for _, member := range variables.members() {
		if !env.used[member.key] {
			d.dropf("The variable "+member.key, "only mcp-remote would read it")
		}
	}
	for _, other := range call.others {
		d.dropf(other, "it is meant for mcp-remote")
	}
	return true
}

type mcpRemoteArgs struct {
	address   string
	transport model.Transport
	headers   []string
	ignored   []toolRule
	oauth     []model.Pair
	// others names the remaining arguments, without their values.
	others []string
}

func parseMCPRemoteArgs(args []string) (call mcpRemoteArgs) {
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		flag, text, joined := strings.Cut(word, "=")
		takesValue, isOAuth := mcpRemoteOAuthFlags[flag]
		takesValue = takesValue || flag == "--header" || flag == "--transport" || flag == "--ignore-tool"
		if !joined && len(args) > 0 && takesValue {
			text, args = args[0], args[1:]
		}
		switch {
		case flag == "--header" && strings.Contains(text, ":"):
			call.headers = append(call.headers, text)
		case flag == "--transport":
			call.transport = mcpRemoteTransports[text]
		case flag == "--ignore-tool":
			call.ignored = append(call.ignored, toolRule{pattern: text})
		case isOAuth:
			call.oauth = append(call.oauth, model.Pair{Name: flag, Value: text})
		case flag == "--allow-http":
		case strings.HasPrefix(flag, "-"):
			call.others = append(call.others, "The option "+flag)
		case call.address == "" && (strings.Contains(word, "://") || strings.HasPrefix(word, "$")):
			call.address = word
		case len(call.others) == 0:
			call.others = append(call.others, "An argument after the URL")
		}
	}
	return call
}
