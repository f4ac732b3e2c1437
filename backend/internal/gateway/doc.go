// Package gateway is the reverse proxy between a task and its remote or hosted MCP servers.
//
// A task sends its own token to /mcp/{task}/{ref}. The gateway swaps that token for the server's credentials, so
// that they never enter the task, holds the task to the tools that it was launched with, and logs each tool call.
//
// # Exchanges, routes and calls
//
// An exchange is one HTTP request from a client, and its reply. It admits the task, counts among that task's open
// requests so that it is cut when the task ends, and writes the reply. It knows nothing of MCP.
//
// A route is the way to one server of a snapshot, and is shared by the snapshot's tasks. It has three parts, each
// of which can be replaced without touching the others:
//
//   - Its credentials say, for each request and task, which headers to add and which values to redact.
//     They are fixed (credentials.go), or add an access token and renew it when the server refuses it (oauth.go).
//   - Its upstream is the http.RoundTripper that reaches the server or, for a hosted one, its worker (hosted.go).
//   - Its policy says which tools a task may see and call (policy.go), by its rules, pins and schemas.
//
// A call is one use of a route. It takes an *http.Request and returns an *http.Response, so it needs no connection
// to a client. It parses and checks the request (request.go), sends it (send.go), and inspects the reply (reply.go,
// stream.go) one message at a time (message.go). Whatever goes wrong becomes a JSON-RPC error (failure.go).
// Each answer and failure may also change the status of the task's server (status.go).
//
// # Memory
//
// All that requests hold is borrowed from budgets (memory.go), in the names of their user, task and upstream. A message
// takes room as it arrives (buffer.go), and loses it if it stalls while another waits. Five times a second, the gateway
// charges blocked requests for their backlog, and sheds some if the pool is short of memory (shed.go).
//
// # State
//
// The gateway never terminates MCP, so it carries every revision of the protocol. It remembers nothing that another
// replica would need: sessions, legacy endpoints and their cookies travel with the client, signed or encrypted under
// a key that the task does not know (seal.go). What it does remember is for tidying up: open requests that may be
// cancelled (cancel.go) or time out (legacytimeout.go), and sessions to close when their task ends (sessions.go).
package gateway
