package importer

import (
	"strings"
	"time"
)

// client holds the ways in which clients read the same text differently.
type client struct {
	// expandsBare is set where $NAME is a placeholder, as ${NAME} is.
	expandsBare bool
	// expandsTilde is set where ~ starts a path in the home folder, also in an argument.
	expandsTilde bool
	// runsCommands is set where $(command) stands for what the command prints.
	runsCommands bool
	// expandsNothing is set where a placeholder can only be meant for the server, or be a mistake.
	expandsNothing bool
	// prefersSSE is set where a URL with no type is a legacy sse server's.
	prefersSSE bool
	// isGuess is set where the file does not tell its client.
	isGuess bool
	// timeout is what the key of that name limits, and timeoutUnit its unit if that is known.
	timeout     phase
	timeoutUnit time.Duration
}

var (
	anyClient = client{timeout: anyRequest}
	// A pasted file may be Gemini's.
	pastedClient = client{expandsBare: true, isGuess: true, timeout: anyRequest}

	claudeCode = client{timeout: toolCall, timeoutUnit: time.Millisecond}
	cline      = client{prefersSSE: true, timeout: anyRequest}
	codex      = client{expandsNothing: true, timeout: anyRequest}
	copilot    = client{expandsBare: true, timeout: anyRequest}
	crush      = client{expandsBare: true, runsCommands: true, timeout: startup, timeoutUnit: time.Second}
	gemini     = client{expandsBare: true, timeout: anyRequest, timeoutUnit: time.Millisecond}
	goose      = client{expandsBare: true, timeout: anyRequest, timeoutUnit: time.Second}
	openCode   = client{timeout: anyRequest, timeoutUnit: time.Millisecond}
	registry   = client{expandsNothing: true}
	vsCode     = client{expandsTilde: true, timeout: anyRequest}
)

var claudeFile = lazyRegexp(`(?:^|[/\\])\.(?:mcp|claude)\.json$`)

// clientOf tells the client by the file's name, the key that holds the servers, and the entry's own keys.
func (s *search) clientOf(entry value, holder string) client {
	name := strings.ToLower(s.name)
	isLocal := entry.get("type").text == "local"
	switch holder = foldKey(holder); {
	case s.syntax == tomlSyntax:
		return codex
	case holder == "extensions":
		return goose
	case strings.Contains(name, "crush") || strings.Contains(s.schema, "crush"):
		return crush
	case holder == "mcp" || entry.get("command").kind == list || entry.get("type").text == "remote":
		return openCode
	case isLocal || entry.get("tools").kind == list || strings.Contains(name, "copilot"):
		return copilot
	case holder == "servers" || holder == "mcp.servers":
		return vsCode
	case holder != "mcpservers" && holder != "" || s.syntax == yamlSyntax:
		return anyClient
	case entry.has("httpUrl", "trust", "includeTools", "excludeTools") || strings.Contains(name, "gemini") ||
		strings.HasSuffix(name, "settings.json") && !strings.Contains(name, "mcp"):
		return gemini
	case claudeFile().MatchString(name):
		return claudeCode
	case strings.HasSuffix(name, "mcp_settings.json") || s.alwaysAllows && !strings.Contains(name, "claude"):
		return cline // Or Roo Code, which began as a copy of it.
	case strings.Contains(name, "mcp") || strings.Contains(name, "claude"):
		return anyClient
	default:
		return pastedClient
	}
}
