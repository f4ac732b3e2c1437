package cli

import (
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"loadout/internal/bridge"
	"loadout/internal/client"
	"loadout/internal/runner"
)

const mcpHelp = `Serve a task's MCP servers as one, over standard input and output. An editor starts this, once
"loadout link" has added it to the editor's settings.

It launches a task for the agent "editor", and ends it when its input closes. Tools and prompts are named
REF_NAME. With a REF, it offers that server alone, and renames nothing.

It starts whatever is wrong. Until that is mended, the tool loadout_status says what to do.`

type mcpOptions struct {
	launchFlags
	dir         string
	strictNames bool
	// release is set once admitAgent has succeeded.
	release func()
}

func mcpCommand() *cobra.Command {
	var options mcpOptions
	cmd := &cobra.Command{
		Use:   "mcp [REF]",
		Short: "Serve a task's MCP servers to an editor",
		Long:  mcpHelp,
		Example: `  loadout mcp
  loadout mcp github --project shop`,
		Args: cobra.MaximumNArgs(1),
		RunE: options.run,
	}
	options.registerButAgent(cmd)
	noProjectIf(cmd, func() bool { return true }) // It is looked for at each attempt.
	cmd.Flags().StringVar(&options.dir, "dir", "",
		"the workspace, where "+projectFileName+" is looked for and commands start (default: the working folder)")
	cmd.Flags().BoolVar(&options.strictNames, "strict-names", false,
		"without a REF, use only letters, digits and '_' in names, and describe every tool, as Kiro requires")
	return cmd
}

func (o *mcpOptions) run(cmd *cobra.Command, args []string) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // An editor that has gone must not skip the cleanups.

	log := stderr(cmd)
	logf := func(format string, args ...any) { log.paragraph("loadout: " + fmt.Sprintf(format, args...)) }
	editor := &runner.Editor{
		Find: o.finder(cmd), Request: o.launchRequest(), Logf: logf,
		Explain: func(err error) string { return explainToEditor(cmd, err) },
	}
	if len(args) > 0 {
		editor.Only = args[0]
	}
	server := &bridge.Bridge{
		Source: editor, IsSingle: editor.Only != "", StrictNames: o.strictNames,
		Version: currentVersion(), Logf: logf, Stderr: cmd.ErrOrStderr(),
	}
	if newPrompter(cmd).terminal != nil {
		log.sayf(`this waits for an editor to speak MCP. "loadout link" sets one up, and Ctrl-C ends this.`)
	}
	err := server.Serve(ctx, cmd.InOrStdin(), cmd.OutOrStdout())
	if o.release != nil {
		o.release()
	}
	return err
}

// finder returns the editor's Find, which settles on the first project that it finds.
func (o *mcpOptions) finder(cmd *cobra.Command) func() (*client.Client, string, error) {
	var noWorkspace error
	if o.dir != "" {
		if err := os.Chdir(o.dir); err != nil {
			noWorkspace = fmt.Errorf("the workspace, from --dir, cannot be entered: %w", err)
		}
	}
	return func() (_ *client.Client, _ string, err error) {
		if o.release == nil { // The editor's agent runs whether or not a task is launched.
			if o.release, err = admitAgent(cmd.Context()); err != nil {
				return nil, "", err
			}
		}
		if noWorkspace != nil {
			return nil, "", noWorkspace
		}
		if o.place.Project == "" {
			if err := projectFlagOf(cmd).find(stderr(cmd)); err != nil {
				return nil, "", err
			}
		}
		if o.place.Project == "" {
			dir, _ := os.Getwd() // Without it, the rest still holds.
			return nil, "", fmt.Errorf(`there is no %s in or above %s: run "loadout init" there, `+
				"or add --project NAME to this MCP server's arguments", projectFileName, dir)
		}
		api, err := apiClient(cmd)
		return api, o.place.Project, err
	}
}

// explainToEditor words a failure as a terminal would show it.
func explainToEditor(cmd *cobra.Command, err error) string {
	var text strings.Builder
	printer{&text}.explain(cmd, rewordRefusal(err, http.StatusUnauthorized, tokenRefused))
	return "No task could be launched: " + strings.TrimSpace(strings.TrimPrefix(text.String(), "loadout: "))
}
