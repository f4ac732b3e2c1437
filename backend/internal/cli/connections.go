package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

func connectionsCommand() *cobra.Command {
	var (
		place model.Place
		user  string
	)
	cmd := &cobra.Command{
		Use:   "connections",
		Short: "List sign-ins to MCP servers",
		Long: "List your own connections, and the shared ones of the environments whose secrets you manage.\n" +
			"With --project, list only the shared ones there.",
		Example: `  loadout connections
  loadout connections -p shop --json`,
		Args: cobra.NoArgs,
		RunE: withAPI(func(cmd *cobra.Command, _ []string, api *client.Client) error {
			filter := model.ConnectionFilter{Project: place.Project, Environment: place.Environment, User: user}
			connections, err := api.Connections(cmd.Context(), filter)
			if err != nil {
				return err
			}
			return show(cmd, model.Page[model.OAuthConnection]{Items: connections}, func(out printer) {
				table := connectionTable
				if place.Project != "" {
					table.none = "You manage no shared connections there. For your own, leave out --project."
				}
				table.print(cmd, out, connections)
				out.reconnections(connections)
			})
		}),
		PreRunE: needsProjectForEnvironment(&place),
	}
	placeFlags(cmd, &place)
	onlyNamedProject(cmd, "list only the shared connections of this project")
	cmd.Flags().StringVar(&user, "user", "", "list those of the user with this `email` (takes users:manage)")
	cmd.MarkFlagsMutuallyExclusive("project", "user")
	return withJSON(cmd)
}

var connectionTable = listing[model.OAuthConnection]{
	none:   "No connections.",
	header: "ID NAME ACCOUNT SERVER STATUS CONNECTED",
	row: func(c *model.OAuthConnection) []string {
		status := string(c.Status)
		if c.Status != model.ConnectionExpired && !c.Renewable && c.ExpiresAt != nil {
			status += " until " + localTime(*c.ExpiresAt)
		}
		return []string{c.ID, c.Name, accountOf(c), shorten(c.URL), status, localTime(c.ConnectedAt)}
	},
}

// reconnections says what is wrong with each connection that needs a new sign-in.
func (p printer) reconnections(connections []model.OAuthConnection) {
	for _, c := range connections {
		if c.Message != "" {
			p.linef("")
			p.linef("%s: %s", c.Name, c.Message)
			p.linef("  %s", model.Place{Project: c.Project, Environment: c.Environment}.CommandOn("connect", c.Name))
		}
	}
}

func accountOf(connection *model.OAuthConnection) string {
	if connection.Account == model.SharedAccount {
		return fmt.Sprintf("shared in %s/%s", connection.Project, connection.Environment)
	}
	return string(connection.Account)
}

func disconnectCommand() *cobra.Command {
	var place model.Place
	cmd := &cobra.Command{
		Use:   "disconnect REF|ID",
		Short: "End a sign-in to an MCP server",
		Long: `Destroy a connection's tokens, and have its provider revoke them. Running tasks lose the server at once.

Name the connection by its ID, by a ref of the project in --project, or by the name under which
"loadout connections" lists one of your own.`,
		Example: `  loadout disconnect tracker
  loadout disconnect tracker -p shop -e staging`,
		Args:              oneName,
		ValidArgsFunction: cobra.NoFileCompletions,
		PreRunE:           needsProjectForEnvironment(&place),
		RunE: withAPI(func(cmd *cobra.Command, args []string, api *client.Client) error {
			connection, err := findConnection(cmd.Context(), api, place, args[0])
			if err != nil {
				return err
			}
			if err := api.Disconnect(cmd.Context(), connection.ID); err != nil {
				return err
			}
			return show(cmd, connection, func(out printer) {
				out.linef("%s (%s) is disconnected from %s.", connection.Name, accountOf(connection), connection.URL)
			})
		}),
	}
	placeFlags(cmd, &place)
	// A whole environment would lose a shared connection, so its project is never implied.
	onlyNamedProject(cmd, "the project whose ref this is")
	return withJSON(cmd)
}

// findConnection takes no shared connection by its name alone, since a whole environment would lose it.
func findConnection(
	ctx context.Context, api *client.Client, place model.Place, name string,
) (*model.OAuthConnection, error) {
	if model.IsConnectionID(name) {
		return api.Connection(ctx, name)
	}
	if place.Project != "" {
		entry, err := api.Ref(ctx, place, name)
		if err != nil {
			return nil, err
		}
		if entry == nil || entry.Connection == nil {
			return nil, fmt.Errorf(`%s has no connection in %s: "loadout connections" lists them all`, name, place)
		}
		return entry.Connection, nil
	}
	found, err := api.Connections(ctx, model.ConnectionFilter{})
	found = slices.DeleteFunc(found, func(connection model.OAuthConnection) bool {
		return connection.Account == model.SharedAccount || !strings.EqualFold(connection.Name, name)
	})
	const remedy = `pass --project, or an ID from "loadout connections"`
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0:
		return nil, fmt.Errorf("you have no connection called %s: %s", name, remedy)
	case len(found) > 1:
		return nil, fmt.Errorf("you have %d connections called %s: %s", len(found), name, remedy)
	default:
		return &found[0], nil
	}
}
