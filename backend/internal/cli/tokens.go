package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

var tokenTable = listing[model.Token]{
	none:   "No tokens.",
	header: "ID NAME KIND CREATED EXPIRES PERMISSIONS",
	row: func(t *model.Token) []string {
		return []string{
			t.ID, shorten(t.Name), string(t.Kind), localTime(t.CreatedAt), localTime(t.ExpiresAt),
			permissionsOf(t),
		}
	},
}

func permissionsOf(token *model.Token) string {
	if token.Kind == model.LoginToken && len(token.Permissions) == 0 {
		return "view and launch"
	}
	return cmp.Or(shorten(model.Join(token.Permissions)), "its owner's")
}

// tokenVerbs holds the email of the tokens' owner, which is empty for the caller.
type tokenVerbs struct{ user string }

func tokensCommand() *cobra.Command {
	t := &tokenVerbs{}
	return noun("tokens", "List, create and revoke API tokens", t.list, t.create(), t.revoke())
}

func (t *tokenVerbs) owned(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&t.user, "user", "", "act on the tokens of the user with this `email`, and not on yours")
	complete(cmd, "user", completeUsers)
	return cmd
}

func (t *tokenVerbs) of(
	ctx context.Context, api *client.Client,
) (tokens client.Collection[model.Token, model.TokenSpec], err error) {
	owner := &model.User{}
	if t.user != "" {
		if owner, err = findUser(ctx, api, t.user); err != nil {
			return tokens, err
		}
	}
	return client.Tokens(api, owner.ID), nil
}

func (t *tokenVerbs) fetch(ctx context.Context, api *client.Client) ([]model.Token, error) {
	tokens, err := t.of(ctx, api)
	if err != nil {
		return nil, err
	}
	return tokens.List(ctx)
}

func (t *tokenVerbs) list() *cobra.Command {
	return t.owned(tokenTable.command("List them", "  loadout tokens list --user ci@example.com", t.fetch))
}

func (t *tokenVerbs) create() *cobra.Command {
	var (
		spec        model.TokenSpec
		permissions []string
	)
	cmd := t.owned(verb(&cobra.Command{
		Use: "create NAME", Short: "Create a token, and print it, this once",
		Long:    "Create an API token. Standard output gets the token and nothing else.",
		Example: "  loadout tokens create orchestrator --user ci@example.com --days 30 --permissions tasks:create",
	}, func(cmd *cobra.Command, api *client.Client, name string) error {
		tokens, err := t.of(cmd.Context(), api)
		if err != nil {
			return err
		}
		spec.Name = name
		ifGiven(cmd, "permissions", &spec.Permissions, wordsOf[model.Permission](permissions))
		token, err := tokens.Create(spec).Send(cmd.Context())
		if err != nil {
			return err
		}
		return show(cmd, token, func(out printer) {
			stderr(cmd).linef("This token is shown only now. It expires %s.", localTime(token.ExpiresAt))
			out.linef("%s", token.Token)
		})
	}))
	cmd.Flags().IntVar(&spec.ExpiresInDays, "days", model.DefaultTokenDays, "how many days it lasts")
	cmd.Flags().StringSliceVar(&permissions, "permissions", nil, "let it do no more than these `permissions`")
	return cmd
}

func (t *tokenVerbs) revoke() *cobra.Command {
	return withYes(t.owned(verb(&cobra.Command{
		Use: "revoke {ID | NAME}", Short: "Make a token stop working, at once",
		Example:           "  loadout tokens revoke orchestrator --user ci@example.com",
		ValidArgsFunction: tokenTable.completion(t.fetch),
	}, func(cmd *cobra.Command, api *client.Client, name string) error {
		tokens, err := t.fetch(cmd.Context(), api)
		if err != nil {
			return err
		}
		tokens = slices.DeleteFunc(tokens, func(t model.Token) bool { return t.ID != name && t.Name != name })
		if len(tokens) != 1 { // The argument is not quoted, since it may be the token itself.
			return fmt.Errorf("%s %s with that ID or name; give an ID from \"loadout tokens list\"",
				either(t.user == "", "you have", t.user+" has"), model.Plural(len(tokens), "token"))
		}
		write := client.Tokens(api, "").Delete(tokens[0].ID)
		nothing, err := submitAgreed(cmd, write, "Revoke the token %s?", tokens[0].Name)
		return done(cmd, nothing, err, "Revoked the token %s. Tasks that it launched go on.", tokens[0].Name)
	})))
}
