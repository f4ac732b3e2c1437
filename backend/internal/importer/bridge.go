package importer

import (
	"regexp"
	"slices"
	"strings"

	"loadout/internal/model"
)

var (
	bridgePattern = regexp.MustCompile(`(^|[/\\])mcp-remote(@[\w.^~-]+|\.cmd)?$`)
	// launcherPattern matches the words that may stand before the bridge and do nothing but start it.
	launcherPattern = regexp.MustCompile(
		`(?i)(^|[/\\])(npx|bunx|pnpx|pnpm|yarn|cmd)(\.cmd|\.exe)?$|^(dlx|/c|-y|--yes|-q|--quiet)$`)
	bridgeVariable = regexp.MustCompile(`\$\{\w+\}`)

	bridgeTransports = map[string]model.Transport{
		"http-only": model.HTTP, "http-first": "", "sse-only": model.SSE, "sse-first": model.SSE,
	}
)

// unwrapBridge reads "npx mcp-remote URL --header …" as the remote server behind it, so that the
// gateway can keep its credentials out of the task. It reports false for any other command line.
func (d *draft) unwrapBridge(words []string, env value) bool {
	at := slices.IndexFunc(words, func(word string) bool { return !launcherPattern.MatchString(word) })
	if at < 0 || !bridgePattern.MatchString(words[at]) {
		return false
	}
	call := parseBridgeArgs(words[at+1:])
	if call.address == "" {
		return false
	}
	d.notef("transport", noteConverted,
		"mcp-remote was replaced by the remote server behind it. "+
			"If it signed in with OAuth, give the server a token in a header.")
	d.setAddress(call.address, call.transport)

	// The bridge fills ${NAME} in a header from its own environment.
	values, used := map[string]string{}, map[string]bool{}
	d.eachText(env, func(name, text string) { values[name] = text })
	for _, header := range call.headers {
		name, text, _ := strings.Cut(header, ":")
		text = bridgeVariable.ReplaceAllStringFunc(strings.TrimSpace(text), func(match string) string {
			variable := match[len("${") : len(match)-len("}")]
			if text, ok := values[variable]; ok && d.file.mayCopy(text) {
				used[variable] = true
				return text
			}
			return match
		})
		d.setHeader(strings.TrimSpace(name), text)
	}
	for _, member := range env.members() {
		if !used[member.key] {
			d.dropf("The variable "+member.key, "only mcp-remote would read it")
		}
	}
	for _, other := range call.others {
		d.dropf(other, "it is meant for mcp-remote")
	}
	if slices.Contains(call.others, "The option --ignore-tool") {
		d.disable(unfiltered + " Choose its tools after a connection test, then enable it.")
	}
	return true
}

type bridgeCall struct {
	address   string
	transport model.Transport
	headers   []string
	// others names the remaining arguments, without their values.
	others []string
}

func parseBridgeArgs(args []string) (call bridgeCall) {
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		flag, text, joined := strings.Cut(word, "=")
		if !joined && len(args) > 0 && (flag == "--header" || flag == "--transport") {
			text, args = args[0], args[1:]
		}
		switch {
		case flag == "--header" && strings.Contains(text, ":"):
			call.headers = append(call.headers, text)
		case flag == "--transport":
			call.transport = bridgeTransports[text]
		case flag == "--allow-http":
		case strings.HasPrefix(flag, "-"):
			call.others = append(call.others, "The option "+flag)
		case call.address == "" && (strings.HasPrefix(word, "http://") || strings.HasPrefix(word, "https://")):
			call.address = word
		case len(call.others) == 0:
			call.others = append(call.others, "An argument after the URL")
		}
	}
	return call
}
