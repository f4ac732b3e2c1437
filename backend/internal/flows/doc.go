// Package flows reads and edits the files of a package: its manifest and its flows.
//
// The files are shared with an orchestrator and with the people who write them. Reading therefore
// walks the YAML tree, which keeps positions and each scalar as it was typed, and passes over keys
// that are not about MCP. Editing never changes a parsed node: it builds a new tree that shares the
// untouched ones, so an alias keeps its meaning, and only the entries that differ are written again.
package flows
