// Package worker runs hosted stdio servers and the commands of connection tests, each in a sandbox.
//
// A Worker has the processes of one host. It serves each as a server of streamable HTTP would, so that the gateway
// treats it like any other (serve.go). A process belongs to one MCP session, or to the sessionless clients of one task.
// All of its streams share its pipes, so requests are renumbered on the way in (input.go), and what it says is sorted
// back to them (output.go).
//
// A command's first process waits for its package to be downloaded, and each gets a copy (packages.go, copies.go).
// Once a command has worked, a spare process is started for its next session (spares.go).
//
// A Pool is a replica's way to its workers: the one that is built in, or separate ones (remote.go, handler.go).
// A worker knows no database. It is told each command with its secrets filled in, and which tasks have ended
// and which secret versions are destroyed.
package worker
