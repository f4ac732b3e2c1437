package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

var userTable = listing[model.User]{
	none:   "No users.",
	header: "EMAIL KIND STATE NAME",
	row: func(u *model.User) []string {
		return []string{u.Email, either(u.Service, "service", "person"), userState(u), shorten(u.Name)}
	},
}

func userState(user *model.User) string {
	switch {
	case user.IsDisabled():
		return "disabled"
	case user.IsSuspended():
		return "suspended"
	case user.Invitation != nil:
		return "invited"
	default:
		return "active"
	}
}

func fetchUsers(ctx context.Context, api *client.Client) ([]model.User, error) {
	return client.Users(api, "").List(ctx)
}

var (
	completeUsers = userTable.completion(fetchUsers)
	errNoUser     = errors.New("there is no user")
)

func findUser(ctx context.Context, api *client.Client, email string) (*model.User, error) {
	email = model.NormalEmail(email)
	users, err := client.Users(api, email).List(ctx)
	if at := slices.IndexFunc(users, func(user model.User) bool { return user.Email == email }); at >= 0 {
		return client.Users(api, "").Get(ctx, users[at].ID)
	}
	return nil, cmp.Or(err, fmt.Errorf("%w %s", errNoUser, email))
}

func editUser(
	cmd *cobra.Command, api *client.Client, email string, change func(*model.User) error,
) (*model.User, error) {
	return edit(cmd,
		func() (*model.User, error) { return findUser(cmd.Context(), api, email) },
		func(user *model.User) (client.Write[model.User], error) {
			err := change(user)
			return client.Users(api, "").Put(user.ID, user.UserSpec), err
		})
}

func usersCommand() *cobra.Command {
	list := func() *cobra.Command { return userTable.command("List them", "  loadout users list", fetchUsers) }
	return noun("users", "List, invite and manage people and service users", list,
		userInviteCommand(), userCreateCommand(), userShowCommand(), userAccessCommand(), userDisableCommand(),
		userEnableCommand(), userDeleteCommand(), identitiesCommand())
}

// userVerb completes a command that acts on a user.
func userVerb(cmd *cobra.Command, run func(*cobra.Command, *client.Client, *model.User) error) *cobra.Command {
	cmd.ValidArgsFunction = completeUsers
	return verb(cmd, func(cmd *cobra.Command, api *client.Client, email string) error {
		user, err := findUser(cmd.Context(), api, email)
		if err != nil {
			return err
		}
		return run(cmd, api, user)
	})
}

func userShowCommand() *cobra.Command {
	return userVerb(&cobra.Command{
		Use: "show EMAIL", Short: "Show a user", Example: "  loadout users show dev@example.com",
	}, func(cmd *cobra.Command, _ *client.Client, user *model.User) error {
		return show(cmd, user, func(out printer) {
			out.details("User", user.Email, "Name", user.Name, "ID", user.ID,
				"Kind", either(user.Service, "service", "person"), "State", userState(user),
				"Identities", either(user.Service, fmt.Sprint(len(user.Identities)), ""),
				"Updated", localTime(user.UpdatedAt))
		})
	})
}

// newcomer is a user to create, and the first role to give them, if any.
type newcomer struct {
	spec  model.UserSpec
	grant model.GrantSpec
}

func (n *newcomer) register(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&n.spec.Name, "name", "", "a new user's name")
	grantFlags(cmd, &n.grant)
	noProjectIf(cmd, func() bool { return n.grant.Role == "" })
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		hasPlace := slices.ContainsFunc([]string{"project", "environment", "installation"}, cmd.Flags().Changed)
		if hasPlace && n.grant.Role == "" {
			return usagef("a place goes with --role")
		}
		return nil
	}
	return cmd
}

// admit creates the user unless they are given, and gives them the role. If that is refused, no new user is left.
func (n *newcomer) admit(cmd *cobra.Command, api *client.Client, user *model.User) (_ *model.User, err error) {
	ctx, users, isNew := cmd.Context(), client.Users(api, ""), user == nil
	if isNew {
		if user, err = users.Create(n.spec).Send(ctx); err != nil {
			return nil, err
		}
	}
	if n.grant.User = user.Email; n.grant.Role == "" {
		return user, nil
	}
	grants := client.Grants(api, model.GrantFilter{User: user.Email})
	held, err := grants.List(ctx)
	if err == nil && !slices.ContainsFunc(held, isGrant(n.grant)) {
		_, err = grants.Create(n.grant).Send(ctx)
	}
	if err == nil {
		stderr(cmd).linef("Added %s.", describeGrant(n.grant))
	} else if isNew {
		_, failure := users.Delete(user.ID).IfUnchanged(user.Stamp).Send(ctx)
		err = errors.Join(err, failure)
	}
	return user, err
}

func userCreateCommand() *cobra.Command {
	n := newcomer{spec: model.UserSpec{Service: true}}
	return n.register(verb(&cobra.Command{
		Use: "create EMAIL", Short: "Create a service user, for a program. People are invited",
		Example: "  loadout users create ci@example.com --role launcher -p shop",
	}, func(cmd *cobra.Command, api *client.Client, email string) error {
		n.spec.Email = email
		user, err := n.admit(cmd, api, nil)
		return done(cmd, user, err, "Created the service user %s.", model.NormalEmail(email))
	}))
}

func userInviteCommand() *cobra.Command {
	var n newcomer
	return n.register(verb(&cobra.Command{
		Use: "invite EMAIL", Short: "Print a one-time link with which a person chooses their password",
		Long: "Create the person's user if need be, and print a link for you to give them. " +
			"It replaces any earlier link.\nFor someone who has a password, it resets that.",
		Example: "  loadout users invite dev@example.com --role developer -p shop",
	}, func(cmd *cobra.Command, api *client.Client, email string) error {
		n.spec.Email = email
		user, err := findUser(cmd.Context(), api, email)
		if err == nil && user.Service {
			return fmt.Errorf("%s is a service user, which has tokens and no password", user.Email)
		} else if err == nil || errors.Is(err, errNoUser) {
			user, err = n.admit(cmd, api, user)
		}
		if err != nil {
			return err
		}
		invitation, err := api.Invite(cmd.Context(), user.ID)
		if err != nil {
			return err
		}
		return show(cmd, invitation, func(out printer) {
			stderr(cmd).linef("Give this link to %s, and nobody else. It works once, until %s.",
				user.Email, localTime(invitation.ExpiresAt))
			out.linef("%s", invitation.URL)
		})
	}))
}

func userDisableCommand() *cobra.Command {
	return withYes(userVerb(&cobra.Command{
		Use: "disable EMAIL", Short: "Shut a user out, and end their sign-ins, tokens and tasks",
		Example: "  loadout users disable dev@example.com",
	}, func(cmd *cobra.Command, api *client.Client, user *model.User) error {
		held, err := api.UserAccess(cmd.Context(), user.ID)
		if err != nil {
			return err
		}
		user.Disabled = new(true)
		write := client.Users(api, "").Put(user.ID, user.UserSpec).IfUnchanged(user.Stamp)
		saved, err := submitAgreed(cmd, write, "Disable %s, and end their sign-ins, tokens and tasks for good (%s)?",
			user.Email, describeHoldings(held.Ends))
		return done(cmd, saved, err, "Disabled %s.", user.Email)
	}))
}

func userEnableCommand() *cobra.Command {
	return verb(&cobra.Command{
		Use: "enable EMAIL", Short: "Let a disabled user in again", Example: "  loadout users enable dev@example.com",
		ValidArgsFunction: completeUsers,
	}, func(cmd *cobra.Command, api *client.Client, email string) error {
		saved, err := editUser(cmd, api, email, func(user *model.User) error {
			user.Disabled = new(false)
			return nil
		})
		return done(cmd, saved, err, "Enabled %s.", email)
	})
}

func userDeleteCommand() *cobra.Command {
	return withYes(userVerb(&cobra.Command{
		Use: "delete EMAIL", Short: "Delete a user, with their grants and their own values",
		Example: "  loadout users delete dev@example.com",
	}, func(cmd *cobra.Command, api *client.Client, user *model.User) error {
		return remove(cmd, client.Users(api, "").Delete(user.ID), "the user %s", user.Email)
	}))
}
