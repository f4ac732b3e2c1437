package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

var identityTable = listing[model.Identity]{
	none:   "No identities.",
	header: "ID ISSUER AUDIENCE CLAIMS",
	row: func(i *model.Identity) []string {
		var claims []string
		for _, name := range slices.Sorted(maps.Keys(i.Claims)) {
			claims = append(claims, name+"="+i.Claims[name])
		}
		return []string{identityID(*i), i.Issuer, i.Audience, model.Join(claims)}
	},
}

// identityID is short enough to type. Unlike a position, it cannot come to mean another identity.
func identityID(identity model.Identity) string {
	return strings.TrimPrefix(identity.Digest(), "sha256:")[:12]
}

func identitiesCommand() *cobra.Command {
	list := userVerb(&cobra.Command{
		Use: "list EMAIL", Short: "List them", Example: "  loadout users identities list ci@example.com",
	}, func(cmd *cobra.Command, _ *client.Client, user *model.User) error {
		return identityTable.show(cmd, append([]model.Identity{}, user.Identities...))
	})
	cmd := commandGroup("identities", "List, add and remove the OIDC tokens that stand for a service user",
		list, identityAddCommand(), identityRemoveCommand())
	cmd.Example = list.Example
	return cmd
}

func identityAddCommand() *cobra.Command {
	var (
		identity model.Identity
		claims   []string
	)
	cmd := verb(&cobra.Command{
		Use: "add EMAIL", Short: "Let the OIDC tokens that have some claims stand for a service user",
		Example: "  loadout users identities add ci@example.com " +
			"--issuer https://token.actions.githubusercontent.com --claim repository=acme/shop",
		ValidArgsFunction: completeUsers,
	}, func(cmd *cobra.Command, api *client.Client, email string) error {
		identity.Audience, identity.Claims = cmp.Or(identity.Audience, api.URL()), map[string]string{}
		for _, claim := range claims {
			name, value, ok := strings.Cut(claim, "=")
			if _, isRepeated := identity.Claims[name]; !ok || isRepeated {
				return usagef("--claim takes NAME=VALUE, once for each name; for another value, add another identity")
			}
			identity.Claims[name] = value
		}
		user, err := editUser(cmd, api, email, func(user *model.User) error {
			if !slices.ContainsFunc(user.Identities, hasID(identityID(identity))) {
				user.Identities = append(user.Identities, identity)
			}
			return nil
		})
		return done(cmd, user, err, "%s has the identity %s, for the audience %s.",
			email, identityID(identity), identity.Audience)
	})
	flags := cmd.Flags()
	flags.StringVar(&identity.Issuer, "issuer", "", "the tokens' iss, a `URL`")
	flags.StringVar(&identity.Audience, "audience", "", "the tokens' aud (default: Loadout's URL)")
	flags.StringArrayVar(&claims, "claim", nil, "a claim that they must have, as `NAME=VALUE`")
	cmd.MarkFlagsOneRequired("issuer")
	cmd.MarkFlagsOneRequired("claim")
	return cmd
}

func hasID(id string) func(model.Identity) bool {
	return func(identity model.Identity) bool { return identityID(identity) == id }
}

func identityRemoveCommand() *cobra.Command {
	var id string
	cmd := verb(&cobra.Command{
		Use: "remove EMAIL --id ID", Short: "Remove one of them", ValidArgsFunction: completeUsers,
		Example: "  loadout users identities remove ci@example.com --id 9f86d081884c",
	}, func(cmd *cobra.Command, api *client.Client, email string) error {
		user, err := editUser(cmd, api, email, func(user *model.User) error {
			if !slices.ContainsFunc(user.Identities, hasID(id)) {
				return fmt.Errorf("%s has no identity %s; see %s",
					email, id, model.Command("users identities list", email))
			}
			user.Identities = slices.DeleteFunc(user.Identities, hasID(id))
			return nil
		})
		return done(cmd, user, err, "Removed the identity %s of %s.", id, email)
	})
	cmd.Flags().StringVar(&id, "id", "", `the identity's ID, from "list"`)
	cmd.MarkFlagsOneRequired("id")
	return cmd
}
