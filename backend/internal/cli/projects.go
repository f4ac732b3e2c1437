package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

var projectTable = listing[model.Project]{
	none:   `You can see no projects. "loadout init" creates one.`,
	header: "NAME UPDATED DESCRIPTION",
	row: func(p *model.Project) []string {
		return []string{p.Name, localTime(p.UpdatedAt), shorten(p.Description)}
	},
}

func fetchProjects(ctx context.Context, api *client.Client) ([]model.Project, error) {
	return client.Projects(api).List(ctx)
}

var completeProjects = projectTable.completion(fetchProjects)

func projectsCommand() *cobra.Command {
	list := func() *cobra.Command {
		return projectTable.command("List the projects that you can see", "  loadout projects list", fetchProjects)
	}
	return noun("projects", "List and manage projects", list,
		projectShowCommand(), projectCreateCommand(), projectEditCommand(), projectDelegateCommand(),
		projectDeleteCommand())
}

// projectVerb completes a command whose argument is a project. Without one, it is found as for --project.
func projectVerb(cmd *cobra.Command, run func(*cobra.Command, *client.Client, string) error) *cobra.Command {
	var project string
	cmd.ValidArgsFunction = completeProjects
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) == 0:
			return nil
		case cmd.Flags().Changed("project"):
			return usagef("name the project once: as the argument, or with --project")
		default:
			return cmp.Or(oneName(cmd, args), cmd.Flags().Set("project", args[0]))
		}
	}
	cmd.RunE = withAPI(func(cmd *cobra.Command, _ []string, api *client.Client) error { return run(cmd, api, project) })
	return withJSON(inProject(cmd, &project))
}

func projectShowCommand() *cobra.Command {
	return projectVerb(&cobra.Command{
		Use: "show [NAME]", Short: "Show a project", Example: "  loadout projects show shop",
	}, func(cmd *cobra.Command, api *client.Client, name string) error {
		project, err := client.Projects(api).Get(cmd.Context(), name)
		if err != nil {
			return err
		}
		return show(cmd, project, func(out printer) {
			out.details("Project", project.Name, "Description", project.Description,
				"Allowed host variables", model.Join(project.AllowedHostEnv), "Updated", localTime(project.UpdatedAt))
		})
	})
}

func projectCreateCommand() *cobra.Command {
	var spec model.ProjectSpec
	cmd := verb(&cobra.Command{
		Use: "create NAME", Short: "Create a project, with the environment default",
		Example: "  loadout projects create shop --description Storefront",
	}, func(cmd *cobra.Command, api *client.Client, name string) error {
		spec.Name = name
		project, err := client.Projects(api).Create(spec).Send(cmd.Context())
		return done(cmd, project, err, "Created the project %s.", name)
	})
	cmd.Flags().StringVar(&spec.Description, "description", "", "what the project is")
	return cmd
}

func projectEditCommand() *cobra.Command {
	var (
		description     string
		allow, disallow []string
	)
	cmd := projectVerb(&cobra.Command{
		Use: "edit [NAME]", Short: "Change a project's description, or the host variables that it may read",
		Example: "  loadout projects edit shop --allow-host-env 'SHOP_*'",
	}, func(cmd *cobra.Command, api *client.Client, name string) error {
		project, err := editSpec(cmd, client.Projects(api), name, func(p *model.Project) model.ProjectSpec {
			ifGiven(cmd, "description", &p.Description, description)
			for _, variable := range allow { // Letter case counts in a variable's name.
				if !slices.Contains(p.AllowedHostEnv, variable) {
					p.AllowedHostEnv = append(p.AllowedHostEnv, variable)
				}
			}
			p.AllowedHostEnv = slices.DeleteFunc(p.AllowedHostEnv, func(variable string) bool {
				return slices.Contains(disallow, variable)
			})
			return p.ProjectSpec
		})
		return done(cmd, project, err, "Saved the project %s.", name)
	})
	flags := cmd.Flags()
	flags.StringVar(&description, "description", "", "what the project is")
	flags.StringSliceVar(&allow, "allow-host-env", nil, "let overlays read these `variables`, or a prefix and *")
	flags.StringSliceVar(&disallow, "disallow-host-env", nil, "take these `variables` off that list")
	cmd.MarkFlagsOneRequired("description", "allow-host-env", "disallow-host-env")
	return withYes(cmd)
}

func projectDelegateCommand() *cobra.Command {
	var withdraw bool
	cmd := projectVerb(&cobra.Command{
		Use:     "delegate [NAME]",
		Short:   "Let launches on your behalf there use your connections, and your values for all projects",
		Example: "  loadout projects delegate shop",
	}, func(cmd *cobra.Command, api *client.Client, name string) error {
		if withdraw {
			nothing, err := submit(cmd, client.Delegations(api).Delete(name))
			return done(cmd, nothing, err, "Launches on your behalf in %s no longer act as you.", name)
		}
		delegation, err := submitAgreed(cmd, client.Delegations(api).Put(name, nil),
			"Let everyone who may launch for others in %s call its servers as you?", name)
		return done(cmd, delegation, err, "Launches on your behalf in %s now act as you.", name)
	})
	cmd.Flags().BoolVar(&withdraw, "withdraw", false, "take that back")
	return withYes(cmd)
}

func projectDeleteCommand() *cobra.Command {
	return withYes(verb(&cobra.Command{
		Use: "delete NAME", Short: "Delete a project, with all that it holds",
		Example: "  loadout projects delete shop", ValidArgsFunction: completeProjects,
	}, func(cmd *cobra.Command, api *client.Client, name string) error {
		return remove(cmd, client.Projects(api).Delete(name), "the project %s, with its servers and secrets", name)
	}))
}
