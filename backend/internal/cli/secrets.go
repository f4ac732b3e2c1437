package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

var secretTable = listing[model.Secret]{
	none:   `No secrets here. "loadout secrets set" adds one.`,
	header: "NAME TYPE FOR VALUES DESTINATIONS WAITING",
	row: func(s *model.Secret) []string {
		var values []string
		if s.HasValue {
			values = append(values, "shared")
		}
		if s.Personal != nil || s.ForAllProjects != nil {
			values = append(values, "yours")
		}
		return []string{
			s.Name, string(s.Type), model.Join(s.AvailableFor), model.Join(values),
			shorten(model.Join(s.Destinations)), shorten(model.Join(s.PendingDestinations)),
		}
	},
}

var ownValueTable = listing[model.PersonalValue]{
	none:   "You have no values of your own.",
	header: "NAME FOR DESTINATIONS UPDATED",
	row: func(v *model.PersonalValue) []string {
		where := either(v.Project == "", "all projects", v.Project+"/"+v.Environment)
		return []string{v.Name, where, shorten(model.Join(v.Destinations)), localTime(v.UpdatedAt)}
	},
}

// secretVerbs holds the flags that say which value of a secret is meant.
type secretVerbs struct {
	place    model.Place
	personal bool
}

func secretsCommand() *cobra.Command {
	s := &secretVerbs{}
	return noun("secrets", "List, set and approve secrets, shared or your own", s.list,
		s.set(), s.show(), s.edit(), s.approve(), s.delete())
}

func (s *secretVerbs) forAllProjects() bool { return s.place.Project == "" }

func (s *secretVerbs) fetch(ctx context.Context, api *client.Client) ([]model.Secret, error) {
	return client.Secrets(api, s.place).List(ctx)
}

func (s *secretVerbs) located(cmd *cobra.Command) *cobra.Command {
	placeFlags(cmd, &s.place)
	requireProject(cmd)
	cmd.ValidArgsFunction = secretTable.completion(s.fetch)
	return cmd
}

// owned completes a command that can also act on the caller's own value.
func (s *secretVerbs) owned(cmd *cobra.Command) *cobra.Command {
	s.located(cmd).Flags().BoolVar(&s.personal, "personal", false, "your own value, for this environment")
	noProjectFlag(cmd, "all-projects", "your own value, for all projects")
	cmd.MarkFlagsMutuallyExclusive("all-projects", "environment")
	return withYes(cmd)
}

// title names the value that the flags mean.
func (s *secretVerbs) title(name string) string {
	if s.forAllProjects() {
		return "your value of " + name + " for all projects"
	}
	return fmt.Sprintf("%s %s in %s/%s", either(s.personal, "your value of", "the secret"),
		name, s.place.Project, cmp.Or(s.place.Environment, model.DefaultEnvironment))
}

func (s *secretVerbs) list() *cobra.Command {
	cmd := s.located(secretTable.command("List an environment's secrets, or all of your own values",
		"  loadout secrets list -p shop\n  loadout secrets list --mine", s.fetch))
	noProjectFlag(cmd, "mine", "list your own values, everywhere")
	inEnvironment := cmd.RunE
	mine := withAPI(func(cmd *cobra.Command, _ []string, api *client.Client) error {
		values, err := client.OwnValues(api).List(cmd.Context())
		if err != nil {
			return err
		}
		return ownValueTable.show(cmd, values)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if s.forAllProjects() {
			return mine(cmd, args)
		}
		return inEnvironment(cmd, args)
	}
	return cmd
}

func (s *secretVerbs) show() *cobra.Command {
	return s.located(verb(&cobra.Command{
		Use: "show NAME", Short: "Show a secret's settings and uses, and never its value",
		Example: "  loadout secrets show github_token -p shop",
	}, func(cmd *cobra.Command, api *client.Client, name string) error {
		secret, err := client.Secrets(api, s.place).Get(cmd.Context(), name)
		if err != nil {
			return err
		}
		return show(cmd, secret, func(out printer) { out.secret(s.place, secret) })
	}))
}

func (p printer) secret(place model.Place, secret *model.Secret) {
	var uses []string
	for _, use := range secret.UsedBy {
		uses = append(uses, use.Name+" ("+use.Kind+")")
	}
	describe := func(own *model.PersonalSecret) string {
		if own == nil {
			return ""
		}
		return fmt.Sprintf("version %d, for %s", own.Version, cmp.Or(model.Join(own.Destinations), "no destination"))
	}
	p.details("Secret", secret.Name, "Description", secret.Description, "Type", string(secret.Type),
		"Available for", model.Join(secret.AvailableFor), "Exposed as", secret.ExposeAs,
		"Shared value", either(secret.HasValue, fmt.Sprint("version ", secret.Version), "none"),
		"Destinations", model.Join(secret.Destinations), "Waiting for approval", model.Join(secret.PendingDestinations),
		"Your value here", describe(secret.Personal), "Yours for all projects", describe(secret.ForAllProjects),
		"Used by", model.Join(uses), "Updated", localTime(secret.UpdatedAt))
	p.warnings(secret.Warnings)
	if len(secret.PendingDestinations) > 0 {
		p.linef("To approve what waits: %s", place.CommandOn("secrets approve", secret.Name))
	}
}

func (s *secretVerbs) delete() *cobra.Command {
	return s.owned(verb(&cobra.Command{
		Use: "delete NAME", Short: "Delete a secret, or only your own value",
		Example: "  loadout secrets delete github_token -p shop --personal",
	}, func(cmd *cobra.Command, api *client.Client, name string) error {
		write := client.Secrets(api, s.place).Delete(name)
		if s.forAllProjects() {
			write = client.OwnValues(api).Delete(name)
		} else if s.personal {
			write = client.DeletePersonal(api, s.place, name)
		}
		return remove(cmd, write, "%s", s.title(name))
	}))
}
