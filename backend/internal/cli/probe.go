package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
	"loadout/internal/runner"
)

type testOptions struct {
	place model.Place
	agent model.Agent
	local bool
}

func testCommand() *cobra.Command {
	var options testOptions
	cmd := &cobra.Command{
		Use:   "test REF",
		Short: "Connect to an MCP server, and list its tools",
		Long: "Test the server that a ref resolves to in a project or, without --project, " +
			`a server of the platform's catalog.
The exit status is 1 if the test fails.

The Loadout server makes the connection. With --local this host does, as a task that ran here would: a stdio
server starts here, with this host's variables. That launches a task for as long as the test takes.`,
		Example: `  loadout test github -p shop
  loadout test filesystem -p shop --local`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		PreRunE: func(*cobra.Command, []string) error {
			switch {
			case options.place.Project == "" && (options.local || options.place.Environment != ""):
				return usagef("--local and --environment need --project")
			case options.agent != "" && !options.local:
				return usagef("--agent needs --local")
			}
			return nil
		},
		RunE: connected(func(cmd *cobra.Command, args []string, api *client.Client) error {
			// An interrupted local test still stops its server and ends its task.
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			result, err := options.test(ctx, api, args[0])
			if err != nil {
				return err
			}
			return failUnless(result.OK, show(cmd, result, func(out printer) { out.testResult(args[0], result) }))
		}),
	}
	placeFlags(cmd, &options.place)
	cmd.Flags().BoolVar(&options.local, "local", false, "connect from this host")
	choiceFlag(cmd, &options.agent, "agent", "with --local, the task's agent", model.Agents...)
	return withJSON(cmd)
}

func (o testOptions) test(ctx context.Context, api *client.Client, ref string) (*model.TestResult, error) {
	switch {
	case o.place.Project == "":
		result, err := api.TestServer(ctx, model.Home{Scope: model.PlatformScope}, ref)
		missing := fmt.Sprintf("the platform's catalog has no server %q: for a project's, pass --project", ref)
		return result, rewordRefusal(err, http.StatusNotFound, missing)
	case !o.local:
		return api.TestRef(ctx, o.place, ref)
	}
	environment, err := api.Environment(ctx, o.place)
	if err != nil {
		return nil, err
	}
	return runner.TestLocally(ctx, api, o.place, cmp.Or(o.agent, environment.DefaultAgent, model.Claude), ref)
}

func (p printer) testResult(ref string, result *model.TestResult) {
	if result.Partial {
		p.linef("%s is not trusted, so it was tested without its references.", ref)
	}
	if !result.OK {
		p.paragraph(fmt.Sprintf("%s failed (%s): %s", ref, result.Code, result.Message))
		p.linef("%s", result.Remedy)
		return
	}
	info := cmp.Or(result.ServerInfo, &model.ServerInfo{})
	p.linef("%s answered in %d ms.", ref, result.LatencyMs)
	if result.Message != "" {
		p.paragraph(result.Message)
	}
	p.table(
		[]string{"Server", shorten(info.Name + " " + info.Version)},
		[]string{"Protocol", result.ProtocolVersion},
		[]string{"Capabilities", strings.Join(result.Capabilities, ", ")},
		[]string{"Tools", fmt.Sprint(result.ToolCount)},
	)
	if len(result.Tools) == 0 {
		return
	}
	rows := [][]string{{"TOOL", "DESCRIPTION"}}
	for _, tool := range result.Tools {
		rows = append(rows, []string{shorten(tool.Name), shorten(tool.Description)})
	}
	p.linef("")
	p.table(rows...)
}
