package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

var serverTable = listing[model.Server]{
	none:   `No servers here. "loadout add" adds one, and --platform lists the catalog.`,
	header: "NAME SCOPE STATE TRUST DELIVERY ADDRESS",
	row: func(s *model.Server) []string {
		address := cmp.Or(s.URL, s.Command+" "+strings.Join(s.Args, " "))
		return []string{s.Name, string(s.Scope), stateOf(s), trustOf(s), string(s.Delivery), shorten(address)}
	},
}

func stateOf(server *model.Server) string { return either(server.IsEnabled(), "enabled", "disabled") }

func trustOf(server *model.Server) string {
	return either(server.Trusted, "trusted", either(server.NeedsTrust, "needed", ""))
}

// serverVerbs holds the flags that say where a server is.
type serverVerbs struct {
	place model.Place
	// template is PACKAGE@VERSION.
	template string
}

func serversCommand() *cobra.Command {
	s := &serverVerbs{}
	cmd := noun("servers", "List, review, trust and manage MCP servers", s.list,
		s.show(), s.trust(), s.distrust(), s.enabler("enable", true), s.enabler("disable", false), s.edit(),
		s.tools(), s.delete())
	cmd.Long = `List, review, trust and manage MCP servers. "loadout add" adds one.

A name is looked for among the project's servers, and then its default environment's.
--environment, --platform and --package look only there.`
	return cmd
}

func (s *serverVerbs) located(cmd *cobra.Command) *cobra.Command {
	placeFlags(cmd, &s.place)
	requireProject(cmd)
	platformFlag(cmd)
	cmd.Flags().StringVar(&s.template, "package", "", "use the templates of this `package@version`")
	noProjectIf(cmd, func() bool { return s.template != "" })
	cmd.MarkFlagsMutuallyExclusive("package", "platform", "environment")
	cmd.MarkFlagsMutuallyExclusive("package", "project")
	cmd.ValidArgsFunction = serverTable.completion(s.fetch)
	return cmd
}

// homes lists where the flags say to look, in order.
func (s *serverVerbs) homes() ([]model.Home, error) {
	environment := model.Home{
		Scope: model.EnvironmentScope, Project: s.place.Project,
		Environment: cmp.Or(s.place.Environment, model.DefaultEnvironment),
	}
	switch {
	case s.template != "":
		name, version, err := splitPackage(s.template)
		if err != nil {
			return nil, err
		}
		return []model.Home{{Scope: model.PackageScope, Package: name, Version: version}}, nil
	case s.place.Project == "":
		return []model.Home{{Scope: model.PlatformScope}}, nil
	case s.place.Environment != "":
		return []model.Home{environment}, nil
	default:
		return []model.Home{{Scope: model.ProjectScope, Project: s.place.Project}, environment}, nil
	}
}

// isHidden reports whether a thing is absent, or not the caller's to see.
func isHidden(err error) bool {
	return client.HasStatus(err, http.StatusNotFound) || isForbidden(err)
}

func (s *serverVerbs) fetch(ctx context.Context, api *client.Client) ([]model.Server, error) {
	homes, err := s.homes()
	var all []model.Server
	for _, home := range homes {
		servers, failure := client.Servers(api, home).List(ctx)
		if failure == nil {
			all = append(append([]model.Server{}, all...), servers...)
		} else if err = failure; !isHidden(err) {
			return nil, err
		}
	}
	if all != nil { // A grant may show only one of the scopes.
		return all, nil
	}
	return nil, err
}

func (s *serverVerbs) find(ctx context.Context, api *client.Client, name string) (*model.Server, error) {
	homes, err := s.homes()
	for _, home := range homes {
		server, failure := client.Servers(api, home).Get(ctx, name)
		if !isHidden(failure) {
			return server, failure
		}
		err = cmp.Or(err, failure)
	}
	if s.place.Project != "" && client.HasStatus(err, http.StatusNotFound) {
		return nil, fmt.Errorf("%w\nFor a server of another scope, pass --environment, --platform or --package", err)
	}
	return nil, err
}

// verb completes a command that acts on a server.
func (s *serverVerbs) verb(
	cmd *cobra.Command, run func(*cobra.Command, *client.Client, *model.Server) error,
) *cobra.Command {
	return s.located(verb(cmd, func(cmd *cobra.Command, api *client.Client, name string) error {
		server, err := s.find(cmd.Context(), api, name)
		if err != nil {
			return err
		}
		return run(cmd, api, server)
	}))
}

// titleOf names a server, as in "the server github of project shop".
func titleOf(server *model.Server) string {
	switch server.Scope {
	case model.PackageScope:
		return fmt.Sprintf("the template %s of %s@%s", server.Name, server.Package, server.Version)
	case model.PlatformScope:
		return "the platform server " + server.Name
	default:
		return fmt.Sprintf("the server %s of %s", server.Name, server.Place())
	}
}

func (s *serverVerbs) list() *cobra.Command {
	return s.located(serverTable.command("List them",
		"  loadout servers list -p shop\n  loadout servers list --platform", s.fetch))
}

func (s *serverVerbs) show() *cobra.Command {
	return s.verb(&cobra.Command{
		Use: "show NAME", Short: "Show a server's whole definition", Example: "  loadout servers show github -p shop",
	}, func(cmd *cobra.Command, _ *client.Client, server *model.Server) error {
		return show(cmd, server, func(out printer) { out.server(server) })
	})
}

func (p printer) server(server *model.Server) {
	trust := trustOf(server)
	if server.Trusted {
		trust = fmt.Sprintf("given by %s, %s", server.Trust.By, localTime(server.Trust.At))
	}
	p.details("Server", titleOf(server), "Description", server.Description, "State", stateOf(server),
		"Transport", string(server.Transport), "Agents", model.Join(server.Agents),
		"Projects", model.Join(server.Projects),
		"Tools", describeTools(server.Tools), "Denied tools", model.Join(server.DeniedTools),
		"Trust", trust, "Digest", server.Digest)
	p.linef("Definition:")
	p.definition(&server.Definition)
	if len(server.Unreviewed) > 0 {
		p.linef("Changed since %s trusted it:", server.Trust.By)
		p.fieldChanges(server.Unreviewed)
	}
	p.warnings(server.Warnings)
}

func (s *serverVerbs) trust() *cobra.Command {
	var request model.TrustRequest
	cmd := withYes(s.verb(&cobra.Command{
		Use: "trust NAME", Short: "Show a server's definition, and trust exactly that",
		Example: `  loadout servers trust memory -p shop
  loadout servers trust github --platform --enable
  loadout servers trust docs --package review@1.0.0 --digest sha256:9f86d0…`,
	}, func(cmd *cobra.Command, api *client.Client, server *model.Server) (err error) {
		stderr(cmd).server(server)
		title, isReviewed := titleOf(server), cmd.Flags().Changed("digest")
		if isReviewed {
			server, err = submit(cmd, client.Trust(api, server.Home, server.Name, request))
		} else {
			request.Digest = server.Digest
			write := client.Trust(api, server.Home, server.Name, request)
			server, err = submitAgreed(cmd, write, "Trust this definition?")
		}
		if err == nil && !server.IsEnabled() {
			defer stderr(cmd).linef("It is disabled. To enable it: %s",
				server.CommandOn("enable", server.Name))
		}
		return done(cmd, server, err, "Trusted %s.", title)
	}))
	cmd.Flags().BoolVar(&request.Enable, "enable", false, "also enable it")
	cmd.Flags().StringVar(&request.Digest, "digest", "", "trust it only if it has this digest, which you have reviewed")
	return cmd
}

func (s *serverVerbs) distrust() *cobra.Command {
	return withYes(s.verb(&cobra.Command{
		Use: "distrust NAME", Short: "Withdraw a server's trust", Example: "  loadout servers distrust memory -p shop",
	}, func(cmd *cobra.Command, api *client.Client, server *model.Server) error {
		nothing, err := submit(cmd, client.Distrust(api, server.Home, server.Name))
		return done(cmd, nothing, err, "Withdrew the trust of %s.", titleOf(server))
	}))
}

func (s *serverVerbs) delete() *cobra.Command {
	return withYes(s.verb(&cobra.Command{
		Use: "delete NAME", Short: "Delete a server", Example: "  loadout servers delete wiki -p shop -e staging",
	}, func(cmd *cobra.Command, api *client.Client, server *model.Server) error {
		if server.Scope == model.PackageScope {
			return errTemplate
		}
		write := client.Servers(api, server.Home).Delete(server.Name).IfUnchanged(server.Stamp)
		err := remove(cmd, write, "%s", titleOf(server))
		if out := stderr(cmd); err == nil && server.Project != "" {
			out.unmetRef(cmd.Context(), api, server.Place(), server.Name)
			out.unusedSecrets(cmd.Context(), api, server.Place(), server)
		}
		return err
	}))
}
