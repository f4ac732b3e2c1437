// Package upstream is the only way out to an MCP server: guarded HTTP transports, and child processes.
//
// Whoever may save a server chooses where Loadout connects, so the Guard judges the address that is dialled,
// after DNS, and not the name in the URL.
package upstream
