package gateway

import (
	"net/http"
	"strings"
)

// The headers of MCP that the gateway reads, in their canonical spelling.
const (
	methodHeader  = "Mcp-Method"
	nameHeader    = "Mcp-Name"
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
	resumeHeader  = "Last-Event-Id"
)

// Values that nearly every call sends, and that nothing changes.
var (
	uncached = []string{"no-store, no-transform"}
	ofJSON   = []string{jsonType}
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
	case sessionHeader:
		return false
	}
	// CGI-style servers would read Mcp-Session_Id as the session.
	return strings.HasPrefix(name, "Mcp-Param-") || strings.HasPrefix(name, "Mcp-") && !strings.Contains(name, "_")
}

// relayedHeaders returns those of a server's headers that the client gets: only what MCP needs, and so no cookie,
// challenge or location, and none that holds a credential.
func (c *call) relayedHeaders(server http.Header) http.Header {
	header := http.Header{"Cache-Control": uncached}
	for _, name := range []string{"Allow", "Retry-After", versionHeader} {
		if values, ok := server[name]; ok && !c.auth.long.In([]byte(strings.Join(values, ", "))) {
			header[name] = values
		}
	}
	switch session := server.Get(sessionHeader); session {
	case "":
	case c.session:
		header.Set(sessionHeader, c.request.Header.Get(sessionHeader)) // It is signed already.
	default:
		c.session = session
		header.Set(sessionHeader, c.nameFor(sessionHeader, session, true))
	}
	return header
}
