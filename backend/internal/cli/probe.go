package cli

import (
	"cmp"
	"context"
	"fmt"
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
		Long: "Test the server that a ref resolves to in a project or, with --platform, " +
			`a server of the platform's catalog.
The exit status is 1 if the test fails. If the server asks for a sign-in, the test offers to turn OAuth on.

The Loadout server makes the connection. With --local this host does, as a task that ran here would: a stdio
server starts here, with this host's variables, and a hosted one is reached through the gateway. That launches a task
for as long as the test takes.`,
		Example: `  loadout test github -p shop
  loadout test filesystem -p shop --local`,
		Args:              oneName,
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
		RunE: withAPI(func(cmd *cobra.Command, args []string, api *client.Client) error {
			ctx, ref := cmd.Context(), args[0]
			result, err := options.report(cmd, api, ref)
			if err == nil && result.Code == model.TestOAuthRequired && !options.local && !wantsJSON(cmd) {
				c := connector{api: api, prompt: newPrompter(cmd), place: options.place, ref: ref}
				if isOn, err := c.turnOAuthOn(ctx); !isOn {
					return failUnless(false, err)
				}
				if err := c.complete(ctx); err != nil {
					return err
				}
				result, err = options.report(cmd, api, ref)
			}
			return failUnless(err == nil && result.OK, err)
		}),
	}
	placeFlags(cmd, &options.place)
	platformFlag(cmd)
	cmd.Flags().BoolVar(&options.local, "local", false, "connect from this host")
	choiceFlag(cmd, &options.agent, "agent", "with --local, the task's agent", model.Agents...)
	return withJSON(cmd)
}

// report runs the test, and prints its result.
func (o testOptions) report(cmd *cobra.Command, api *client.Client, ref string) (*model.TestResult, error) {
	// An interrupted local test still stops its server and ends its task.
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	result, err := o.test(ctx, api, ref)
	if err != nil {
		return nil, err
	}
	return result, show(cmd, result, func(out printer) { out.testResult(ref, result) })
}

func (o testOptions) test(ctx context.Context, api *client.Client, ref string) (*model.TestResult, error) {
	if !o.local {
		result, err := api.Test(ctx, o.place, ref)
		return result, explainMissing(err, o.place, ref)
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
		p.remedy("", result.Remedy, result.Fix)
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
		about := tool.Description
		if tool.Withheld != "" {
			about = "Withheld: it " + tool.Withheld + "."
		}
		rows = append(rows, []string{shorten(tool.Name), shorten(about)})
	}
	p.linef("")
	p.table(rows...)
}
