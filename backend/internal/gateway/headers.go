package gateway

import (
	"net/http"
	"slices"
	"strings"

	"loadout/internal/wire"
)

const resumeHeader = "Last-Event-Id"

// Values that nearly every call sends, and that nothing changes.
var (
	uncached = []string{"no-store, no-transform"}
	ofJSON   = []string{wire.JSONType}
)

// forwardedHeaders returns those of a client's headers that the server gets.
func forwardedHeaders(client http.Header) http.Header {
	header := http.Header{}
	for name, values := range client {
		if isForwarded(name) {
			header[name] = values
		}
	}
	if _, ok := header["User-Agent"]; !ok {
		header.Set("User-Agent", "") // Or net/http would add its own.
	}
	return header
}

// isForwarded lets through only what MCP and tracing need. Any other header could steer a server
// past what its managers configured, as one that selects tool sets or overrides the method would.
func isForwarded(name string) bool {
	switch name {
	case "Accept", "User-Agent", resumeHeader, "Traceparent", "Tracestate", "Baggage":
		return true
	case wire.SessionHeader:
		return false
	}
	// CGI-style servers would read Mcp-Session_Id as the session.
	return strings.HasPrefix(name, "Mcp-Param-") || strings.HasPrefix(name, "Mcp-") && !strings.Contains(name, "_")
}

// relayedHeaders returns those of a server's headers that the client gets: only what MCP needs, and so no cookie,
// challenge or location, and none that holds a sensitive value.
func (c *call) relayedHeaders(server http.Header) http.Header {
	header := http.Header{"Cache-Control": uncached}
	for _, name := range []string{"Allow", "Retry-After", wire.VersionHeader} {
		values, ok := server[name]
		if ok && (slices.Equal(values, c.request.Header[name]) || !c.redaction().hides(strings.Join(values, ", "))) {
			header[name] = values
		}
	}
	switch session := server.Get(wire.SessionHeader); session {
	case "":
		if c.request.Method == http.MethodGet && c.session == "" {
			c.cookies = c.cookies.With(server) // A legacy endpoint may follow.
		}
	case c.session:
		// Later cookies are not kept, since some clients refuse a session ID that changes.
		header[wire.SessionHeader] = c.request.Header[wire.SessionHeader][:1] // It is signed already.
	default:
		c.session, c.sessionKnown, c.cookies = session, false, c.cookies.With(server)
		header.Set(wire.SessionHeader, c.protectID(wire.SessionHeader, c.withCookies(session), true))
	}
	return header
}
