package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

var errTemplate = errors.New(`a template never changes: publish another version, with "loadout package push"`)

// editor completes a command that changes a server, and says so with a verb in the past tense.
func (s *serverVerbs) editor(cmd *cobra.Command, did string, change func(*model.ServerSpec)) *cobra.Command {
	return withYes(s.located(verb(cmd, func(cmd *cobra.Command, api *client.Client, name string) error {
		saved, err := edit(cmd,
			func() (*model.Server, error) { return s.find(cmd.Context(), api, name) },
			func(server *model.Server) (write client.Write[model.Server], _ error) {
				if server.Scope == model.PackageScope {
					return write, errTemplate
				}
				change(&server.ServerSpec)
				return client.Servers(api, server.Home).Put(server.Name, server.ServerSpec), nil
			})
		if err != nil {
			return err
		}
		if saved.IsEnabled() && !saved.Trusted && (saved.NeedsTrust || saved.Trust != nil) {
			defer stderr(cmd).linef("It is not trusted. A global admin can review it: %s",
				saved.CommandOn("trust", saved.Name))
		}
		return done(cmd, saved, nil, "%s %s.", did, titleOf(saved))
	})))
}

func (s *serverVerbs) enabler(word string, enabled bool) *cobra.Command {
	return s.editor(&cobra.Command{
		Use: word + " NAME", Short: either(enabled, "Let new tasks get a server", "Keep a server from new tasks"),
		Example: "  loadout servers " + word + " github --platform",
	}, either(enabled, "Enabled", "Disabled"), func(spec *model.ServerSpec) { spec.Enabled = &enabled })
}

func (s *serverVerbs) edit() *cobra.Command {
	var (
		given                          model.ServerSpec
		agents, addAgents, addProjects []string
		oauth                          bool
	)
	cmd := &cobra.Command{
		Use: "edit NAME", Short: "Change a server's address, or who may have it",
		Long: `Change some of a server's settings, and keep the rest. For the others, use "loadout apply".`,
		Example: `  loadout servers edit wiki -p shop --transport http --url https://wiki.example.com/mcp
  loadout servers edit github --platform --projects web,mobile`,
	}
	s.editor(cmd, "Saved", func(spec *model.ServerSpec) {
		ifGiven(cmd, "description", &spec.Description, given.Description)
		ifGiven(cmd, "url", &spec.URL, given.URL)
		ifGiven(cmd, "transport", &spec.Transport, given.Transport)
		ifGiven(cmd, "delivery", &spec.Delivery, given.Delivery)
		ifGiven(cmd, "agents", &spec.Agents, wordsOf[model.Agent](agents))
		ifGiven(cmd, "projects", &spec.Projects, wordsOf[string](given.Projects))
		// An empty list means all, which adding to it would narrow.
		if len(spec.Agents) > 0 {
			spec.Agents = adding(spec.Agents, wordsOf[model.Agent](addAgents)...)
		}
		if len(spec.Projects) > 0 {
			spec.Projects = adding(spec.Projects, addProjects...)
		}
		if oauth {
			spec.OAuth, spec.Delivery = cmp.Or(spec.OAuth, &model.OAuth{}), model.ViaGateway
		} else {
			ifGiven(cmd, "oauth", &spec.OAuth, nil)
		}
	})
	flags := cmd.Flags()
	flags.StringVar(&given.Description, "description", "", "what the server is for")
	flags.StringVar(&given.URL, "url", "", "a remote server's address")
	choiceFlag(cmd, &given.Transport, "transport", "a remote server's transport", model.HTTP, model.SSE)
	choiceFlag(cmd, &given.Delivery, "delivery", "how tasks reach it; gateway hosts a command",
		model.ViaGateway, model.Direct)
	flags.BoolVar(&oauth, "oauth", false, "have people sign in to it, through the gateway")
	flags.StringSliceVar(&agents, "agents", nil, "offer it only to these `agents`, or with \"\" to all")
	flags.StringSliceVar(&addAgents, "add-agent", nil, "also offer it to these `agents`")
	flags.StringSliceVar(&given.Projects, "projects", nil,
		"offer a platform server only to these `projects`, or with \"\" to all")
	flags.StringSliceVar(&addProjects, "add-project", nil, "also offer it to these `projects`")
	cmd.MarkFlagsOneRequired(
		"description", "url", "transport", "delivery", "oauth", "agents", "add-agent", "projects", "add-project")
	return cmd
}
