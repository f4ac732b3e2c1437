// Package cli holds the commands of the loadout binary.
package cli

import (
	"cmp"
	"errors"
	"net/http"
	"os"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/roots"
	"loadout/internal/runner"
)

// version is set by the linker: -X loadout/internal/cli.version=v1.2.3.
var version string

// runFunc is the body of a command.
type runFunc = func(cmd *cobra.Command, args []string) error

// Execute runs the command line and returns the exit status.
func Execute() int {
	roots.UseBuiltInIfMissing()
	// Every command is concealed, so that none that comes to start a process can forget to be.
	exposed := runner.Conceal()
	root := newRoot()
	if cmd, _, err := root.Find(os.Args[1:]); exposed != nil && err == nil && startsProcesses(cmd) {
		printer{os.Stderr}.sayf("a command that this process starts may be able to read its credentials: %v", exposed)
	}
	return execute(root, os.Args[1:])
}

func startsProcesses(cmd *cobra.Command) bool {
	return slices.Contains([]string{"exec", "mcp", "test", "connect", "serve", "worker"}, cmd.Name())
}

func execute(root *cobra.Command, args []string) int {
	started := false
	// Whatever fails before a command starts is a mistake in the command line.
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		if started = err == nil; !started {
			return err
		}
		return settleProject(cmd)
	}
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	if err != nil && !started {
		err = usageError{err}
	}
	if client.HasStatus(err, http.StatusNotFound) || client.HasStatus(err, http.StatusForbidden) {
		projectFlagOf(cmd).saySource(stderr(cmd))
	}
	return report(cmd, err)
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "loadout",
		Short: "Decide which MCP servers each coding-agent task gets",
		Long: `Loadout decides which MCP servers a coding agent gets, and freezes that set for the task's life.

Commands find the server through LOADOUT_URL and LOADOUT_TOKEN, or what "loadout login" saved.

` + exitStatusHelp,
		Example: `  loadout login https://loadout.example.com
  loadout init shop
  loadout add tracker https://mcp.example.com/mcp
  loadout exec -- claude`,
		Version:       currentVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Get started", loginCommand(), logoutCommand(), initCommand(), addCommand())
	group("Run tasks", execCommand(), mcpCommand(), launchCommand(), tasksCommand(), callsCommand())
	group("Use in an editor", linkCommand(), unlinkCommand())
	group("Sign in to MCP servers", connectCommand(), connectionsCommand(), disconnectCommand())
	group("Configure", checkCommand(), testCommand(), importCommand(), packageCommand(), apiCommand())
	group("Keep configuration in git", exportCommand(), applyCommand())
	group("Manage", attentionCommand(),
		projectsCommand(), environmentsCommand(), serversCommand(), secretsCommand(), bindingsCommand(),
		usersCommand(), grantsCommand(), tokensCommand(), auditCommand())
	group("Operate", serverCommands()...)
	root.AddCommand(stdioCommand(), demoServerCommand(), versionCommand())
	return root
}

// commandGroup returns a command that only holds others. Unlike cobra's default, it refuses one that it does not know.
func commandGroup(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(commands...)
	return cmd
}

func versionCommand() *cobra.Command {
	return withJSON(&cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return show(cmd, map[string]string{"version": currentVersion()}, func(out printer) {
				out.linef("loadout version %s", currentVersion())
			})
		},
	})
}

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return cmp.Or(info.Main.Version, "(devel)")
	}
	return version
}
