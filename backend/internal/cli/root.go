// Package cli holds the commands of the loadout binary.
package cli

import "github.com/spf13/cobra"

// Execute runs the command line and returns the exit status.
func Execute() int {
	root := &cobra.Command{Use: "loadout", Short: "Decide which MCP servers each coding-agent task gets", SilenceUsage: true}
	root.AddCommand(serverCommands()...)
	if root.Execute() != nil {
		return 1
	}
	return 0
}
