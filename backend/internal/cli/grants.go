package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

var grantTable = listing[model.Grant]{
	none:   "No grants.",
	header: "WHO ROLE PLACE UPDATED",
	row: func(g *model.Grant) []string {
		return []string{holderOf(g.GrantSpec), g.Role, pathOf(g.Place), localTime(g.UpdatedAt)}
	},
}

const teamPrefix = "team:"

func holderOf(grant model.GrantSpec) string { return cmp.Or(grant.User, teamPrefix+grant.Team) }

func grantsCommand() *cobra.Command {
	return noun("grants", "List, add and remove the roles of users and teams", grantListCommand,
		grantAddCommand(), grantRemoveCommand())
}

func grantListCommand() *cobra.Command {
	var filter model.GrantFilter
	cmd := grantTable.command("List them", "  loadout grants list -p shop",
		func(ctx context.Context, api *client.Client) ([]model.Grant, error) {
			return client.Grants(api, filter).List(ctx)
		})
	addProjectFlag(cmd, &filter.Project)
	noProjectFlag(cmd, "all-projects", "list those of every place")
	cmd.Flags().StringVar(&filter.User, "user", "", "only those of the user with this `email`")
	cmd.Flags().StringVar(&filter.Team, "team", "", "only those of this team")
	cmd.Flags().StringVar(&filter.Holder, "holder", "", "only those of the user with this `email` and of their teams")
	return cmd
}

// grantFlags adds --role and its place. A role on the whole installation has to be asked for by name.
func grantFlags(cmd *cobra.Command, grant *model.GrantSpec) {
	cmd.Flags().StringVar(&grant.Role, "role", "", "the role, such as developer")
	roles := listing[model.Role]{row: func(role *model.Role) []string { return []string{role.Name} }}
	complete(cmd, "role", roles.completion(func(ctx context.Context, api *client.Client) ([]model.Role, error) {
		return client.Roles(api).List(ctx)
	}))
	placeFlags(cmd, &grant.Place)
	requireProject(cmd)
	noProjectFlag(cmd, "installation", "on the whole installation, and so in every project")
	cmd.MarkFlagsMutuallyExclusive("installation", "environment")
}

// grantVerb completes a command whose argument and flags describe a grant.
func grantVerb(cmd *cobra.Command, run func(*cobra.Command, *client.Client, model.GrantSpec) error) *cobra.Command {
	var grant model.GrantSpec
	verb(cmd, func(cmd *cobra.Command, api *client.Client, holder string) error {
		if team, isTeam := strings.CutPrefix(holder, teamPrefix); isTeam {
			grant.Team = team
		} else {
			grant.User = model.NormalEmail(holder)
		}
		return run(cmd, api, grant)
	})
	grantFlags(cmd, &grant)
	cmd.MarkFlagsOneRequired("role")
	return cmd
}

func describeGrant(grant model.GrantSpec) string {
	return fmt.Sprintf("the role %s of %s on %s", grant.Role, holderOf(grant), grant.Place)
}

func isGrant(spec model.GrantSpec) func(model.Grant) bool {
	return func(grant model.Grant) bool {
		return strings.EqualFold(describeGrant(grant.GrantSpec), describeGrant(spec))
	}
}

func grantAddCommand() *cobra.Command {
	return grantVerb(&cobra.Command{
		Use: "add {EMAIL | team:NAME} --role ROLE", Short: "Give a user or a team a role",
		Example: `  loadout grants add dev@example.com --role developer -p shop
  loadout grants add team:platform --role admin --installation`,
	}, func(cmd *cobra.Command, api *client.Client, spec model.GrantSpec) error {
		grant, err := client.Grants(api, model.GrantFilter{}).Create(spec).Send(cmd.Context())
		return done(cmd, grant, err, "Added %s.", describeGrant(spec))
	})
}

func grantRemoveCommand() *cobra.Command {
	return withYes(grantVerb(&cobra.Command{
		Use: "remove {EMAIL | team:NAME} --role ROLE", Short: "Take a role away, and revoke the tasks that needed it",
		Example: "  loadout grants remove dev@example.com --role developer -p shop",
	}, func(cmd *cobra.Command, api *client.Client, spec model.GrantSpec) error {
		grants := client.Grants(api, model.GrantFilter{Project: spec.Project, User: spec.User, Team: spec.Team})
		held, err := grants.List(cmd.Context())
		if err != nil {
			return err
		}
		at := slices.IndexFunc(held, isGrant(spec))
		if at < 0 {
			return fmt.Errorf("no grant gives %s", describeGrant(spec))
		}
		return remove(cmd, grants.Delete(held[at].ID).IfUnchanged(held[at].Stamp), "%s", describeGrant(spec))
	}))
}
