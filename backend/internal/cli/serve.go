package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"loadout/internal/demo"
	"loadout/internal/server"
)

// serverCommands are those that run beside the database.
func serverCommands() []*cobra.Command { return []*cobra.Command{serveCommand(), adminCommand()} }

func serveCommand() *cobra.Command {
	var asDemo bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the API, the dashboard and the gateway",
		Long: `Run the API, the dashboard and the gateway.

With no settings it listens on 127.0.0.1:8080, keeps its data in SQLite in your data folder, and
prints a one-time link that creates the first admin. Settings are LOADOUT_* variables: see
docs/settings.md.`,
		Example: `  loadout serve
  loadout serve --demo
  LOADOUT_LISTEN=:8080 LOADOUT_DATABASE_URL=postgres://loadout@db/loadout loadout serve`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			// A second signal then ends the process at once.
			context.AfterFunc(ctx, stop)
			server.ConfigureGC()
			if asDemo {
				return demo.Run(ctx, os.Environ(), command.OutOrStdout(), command.ErrOrStderr())
			}
			settings, err := server.LoadSettings(os.Environ())
			if err != nil {
				return err
			}
			listening, err := server.Listen(ctx, settings, command.ErrOrStderr())
			if err != nil {
				return err
			}
			return listening.Serve(ctx)
		},
	}
	cmd.Flags().BoolVar(&asDemo, "demo", false, "run a throwaway installation with sample data, on this machine only")
	return cmd
}
