package cli

import (
	"cmp"
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

const connectHelp = `Sign in with OAuth to the server that a ref resolves to in a project or, with --platform, to a
server of the platform's catalog. Loadout keeps and renews the tokens, and no task ever holds one.

Connect prints a link, opens it in the program that BROWSER names or in your usual browser, and waits.
The link works in any browser in which you sign in to Loadout as the same user.

The exit status is 1 if the sign-in fails or expires, and 130 after Ctrl-C.`

func connectCommand() *cobra.Command {
	var c connector
	cmd := &cobra.Command{
		Use:   "connect REF",
		Short: "Sign in to an MCP server",
		Long:  connectHelp,
		Example: `  loadout connect tracker -p shop
  loadout connect tracker -p shop -e staging --no-browser`,
		Args:              oneName,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: withAPI(func(cmd *cobra.Command, args []string, api *client.Client) error {
			c.api, c.prompt, c.ref = api, newPrompter(cmd), args[0]
			attempt, err := c.connect(cmd.Context())
			if client.HasCode(err, "no_oauth") {
				attempt, err = c.connectIfAsked(cmd.Context(), err)
			}
			if err != nil {
				return err
			}
			if err := show(cmd, attempt, func(out printer) { out.connected(attempt) }); err != nil {
				return err
			}
			return failureOf(attempt)
		}),
	}
	placeFlags(cmd, &c.place)
	requireProject(cmd)
	platformFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("platform", "environment")
	cmd.Flags().BoolVar(&c.noBrowser, "no-browser", false, "only print the link")
	return withJSON(cmd)
}

// connectIfAsked is for a server without OAuth, which may want it all the same. Otherwise the refusal stands.
func (c connector) connectIfAsked(ctx context.Context, refusal error) (*model.ConnectAttempt, error) {
	result, err := c.api.Test(ctx, c.place, c.ref)
	switch {
	case err == nil && result.OK:
		return nil, rewordRefusal(refusal, http.StatusConflict, c.ref+" needs no sign-in: it answers as it is")
	case err != nil || result.Code != model.TestOAuthRequired:
		return nil, refusal
	}
	c.out().linef("%s asks for a sign-in, and its definition has no OAuth.", c.ref)
	if isOn, err := c.turnOAuthOn(ctx); !isOn {
		return nil, cmp.Or(err, rewordRefusal(refusal, http.StatusConflict, c.ref+" is not connected"))
	}
	return c.connect(ctx)
}
