// Package upstream is the only way out to a remote MCP server.
//
// Whoever may save a server chooses where Loadout connects, so the Guard judges the address that is dialled,
// after DNS, and not the name in the URL.
package upstream
