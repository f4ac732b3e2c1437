package cli

import "github.com/spf13/cobra"

// serverCommands are those that run beside the database.
func serverCommands() []*cobra.Command { return nil }
