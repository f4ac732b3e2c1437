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

var environmentTable = listing[model.Environment]{
	none:   "You can see no environments here.",
	header: "NAME AGENT REQUIRED ADDITIONAL DESCRIPTION",
	row: func(e *model.Environment) []string {
		return []string{
			e.Name, string(e.DefaultAgent), shorten(model.Join(e.Required)), shorten(model.Join(e.Additional)),
			shorten(e.Description),
		}
	},
}

// environmentVerbs holds the flags that the verbs share.
type environmentVerbs struct {
	place model.Place
	spec  model.EnvironmentSpec
}

func environmentsCommand() *cobra.Command {
	e := &environmentVerbs{}
	return noun("environments", "List and manage a project's environments, and the refs that they ask for", e.list,
		e.show(), e.create(), e.edit(), e.ask(), e.drop(), e.delete())
}

func (e *environmentVerbs) of(api *client.Client) client.Collection[model.Environment, model.EnvironmentSpec] {
	return client.Environments(api, e.place.Project)
}

func (e *environmentVerbs) fetch(ctx context.Context, api *client.Client) ([]model.Environment, error) {
	return e.of(api).List(ctx)
}

// inProject completes a command whose argument, if it has one, is an environment.
func (e *environmentVerbs) inProject(cmd *cobra.Command) *cobra.Command {
	cmd.ValidArgsFunction = environmentTable.completion(e.fetch)
	return inProject(cmd, &e.place.Project)
}

func (e *environmentVerbs) withSettings(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&e.spec.Description, "description", "", "what the environment is for")
	choiceFlag(cmd, &e.spec.DefaultAgent, "agent", "the agent of a launch that names none", model.Agents...)
	return e.inProject(cmd)
}

func (e *environmentVerbs) list() *cobra.Command {
	return e.inProject(environmentTable.command("List them", "  loadout environments list -p shop", e.fetch))
}

func (e *environmentVerbs) show() *cobra.Command {
	return e.inProject(verb(&cobra.Command{
		Use: "show NAME", Short: "Show an environment", Example: "  loadout environments show staging -p shop",
	}, func(cmd *cobra.Command, api *client.Client, name string) error {
		found, err := e.of(api).Get(cmd.Context(), name)
		if err != nil {
			return err
		}
		return show(cmd, found, func(out printer) {
			out.details("Environment", found.Project+"/"+found.Name, "Description", found.Description,
				"Agent", string(found.DefaultAgent), "Required", model.Join(found.Required),
				"Additional", model.Join(found.Additional), "Updated", localTime(found.UpdatedAt))
		})
	}))
}

func (e *environmentVerbs) create() *cobra.Command {
	cmd := e.withSettings(verb(&cobra.Command{
		Use: "create NAME", Short: "Create an environment",
		Example: "  loadout environments create staging -p shop --agent claude --require github",
	}, func(cmd *cobra.Command, api *client.Client, name string) error {
		e.spec.Name = name
		created, err := submit(cmd, e.of(api).Create(e.spec))
		return done(cmd, created, err, "Created the environment %s/%s.", e.place.Project, name)
	}))
	cmd.Flags().StringSliceVar(&e.spec.Required, "require", nil, "refuse a launch without these `refs`")
	cmd.Flags().StringSliceVar(&e.spec.Additional, "additional", nil, "add these `refs` if they are ready")
	return withYes(cmd)
}

func (e *environmentVerbs) edit() *cobra.Command {
	cmd := e.withSettings(verb(&cobra.Command{
		Use: "edit NAME", Short: "Change an environment's description or agent",
		Example: "  loadout environments edit default -p shop --agent codex",
	}, func(cmd *cobra.Command, api *client.Client, name string) error {
		saved, err := editSpec(cmd, e.of(api), name, func(current *model.Environment) model.EnvironmentSpec {
			ifGiven(cmd, "description", &current.Description, e.spec.Description)
			ifGiven(cmd, "agent", &current.DefaultAgent, e.spec.DefaultAgent)
			return current.EnvironmentSpec
		})
		return done(cmd, saved, err, "Saved the environment %s/%s.", e.place.Project, name)
	}))
	cmd.MarkFlagsOneRequired("description", "agent")
	return withYes(cmd)
}

func (e *environmentVerbs) ask() *cobra.Command {
	var required bool
	cmd := e.refVerb(&cobra.Command{
		Use: "ask REF", Short: "Have an environment's tasks get a ref, if it is ready",
		Example: `  loadout environments ask docs -p shop
  loadout environments ask github --required -p shop -e staging`,
	}, func(refs *model.Refs, ref string) (string, error) {
		if required {
			refs.Required, refs.Additional = adding(refs.Required, ref), dropping(refs.Additional, ref)
			return "requires", nil
		}
		refs.Required, refs.Additional = dropping(refs.Required, ref), adding(refs.Additional, ref)
		return "asks for the additional ref", nil
	})
	cmd.Flags().BoolVar(&required, "required", false, "refuse a launch without it")
	return cmd
}

func (e *environmentVerbs) drop() *cobra.Command {
	return e.refVerb(&cobra.Command{
		Use: "drop REF", Short: "Stop an environment from asking for a ref",
		Example: "  loadout environments drop docs -p shop",
	}, func(refs *model.Refs, ref string) (string, error) {
		if !slices.ContainsFunc(slices.Concat(refs.Required, refs.Additional), isNamed(ref)) {
			return "", fmt.Errorf("the environment does not ask for %s itself; %s shows what does",
				ref, e.place.CommandOn("check", "", "--json"))
		}
		refs.Required, refs.Additional = dropping(refs.Required, ref), dropping(refs.Additional, ref)
		return "no longer asks for", nil
	})
}

// refVerb completes a command that changes an environment's refs. change says what the environment then does.
func (e *environmentVerbs) refVerb(
	cmd *cobra.Command, change func(refs *model.Refs, ref string) (string, error),
) *cobra.Command {
	verb(cmd, func(cmd *cobra.Command, api *client.Client, ref string) error {
		name, outcome := cmp.Or(e.place.Environment, model.DefaultEnvironment), ""
		saved, err := edit(cmd,
			func() (*model.Environment, error) { return e.of(api).Get(cmd.Context(), name) },
			func(current *model.Environment) (_ client.Write[model.Environment], err error) {
				outcome, err = change(&current.Refs, ref)
				return e.of(api).Put(name, current.EnvironmentSpec), err
			})
		return done(cmd, saved, err, "The environment %s/%s %s %s.", e.place.Project, name, outcome, ref)
	})
	placeFlags(cmd, &e.place)
	requireProject(cmd)
	return withYes(cmd)
}

func (e *environmentVerbs) delete() *cobra.Command {
	return withYes(e.inProject(verb(&cobra.Command{
		Use: "delete NAME", Short: "Delete an environment, with its servers and secrets",
		Example: "  loadout environments delete staging -p shop",
	}, func(cmd *cobra.Command, api *client.Client, name string) error {
		return remove(cmd, e.of(api).Delete(name),
			"the environment %s/%s, with its servers and secrets", e.place.Project, name)
	})))
}
