// Package bridge offers many MCP servers to an editor as one, over stdio.
//
// It joins them message by message, on go-sdk's transports, and changes only what must be unique among servers: the
// names of tools and prompts, and where need be URIs and IDs. go-sdk's typed sessions would drop every field that they
// do not know, and sort the fields of a form.
//
// The editor is spoken to in the last revision that has sessions, since only there can a server ask it for something
// at any time. A server that knows only the stateless revision is translated (stateless.go).
//
//   - bridge.go keeps to the servers that a Source offers, and server.go keeps each of them connected.
//   - requests.go takes what the editor sends, and callbacks.go what a server sends.
//   - queue.go keeps the order of both.
//   - lists.go joins the lists, with the names of names.go and the URIs of uris.go.
//
// One mutex, the bridge's, guards the state of the bridge and of its servers. It is never held during I/O.
package bridge
