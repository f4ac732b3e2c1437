package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

var bindingTable = listing[model.Binding]{
	none:   "No bindings: each ref goes to the server of its name.",
	header: "REF STATE SERVER OVERLAID TOOLS",
	row: func(b *model.Binding) []string {
		return []string{
			b.Ref, either(b.IsEnabled(), "enabled", "opted out"), targetOf(b),
			shorten(model.Join(b.Overlay.Slots())), shorten(describeTools(b.Tools)),
		}
	},
}

func targetOf(binding *model.Binding) string {
	switch target := binding.Target; {
	case target == nil:
		return ""
	case target.Package != "":
		return fmt.Sprintf("%s (package %s)", target.Name, target.Package)
	default:
		return fmt.Sprintf("%s (%s)", target.Name, target.Scope)
	}
}

type bindingVerbs struct{ project string }

func bindingsCommand() *cobra.Command {
	b := &bindingVerbs{}
	return noun("bindings", "List and choose which server a project's refs stand for", b.list,
		b.set(), b.show(), b.delete())
}

func (b *bindingVerbs) fetch(ctx context.Context, api *client.Client) ([]model.Binding, error) {
	return client.Bindings(api, b.project).List(ctx)
}

func (b *bindingVerbs) inProject(cmd *cobra.Command) *cobra.Command {
	cmd.ValidArgsFunction = bindingTable.completion(b.fetch)
	return inProject(cmd, &b.project)
}

func (b *bindingVerbs) list() *cobra.Command {
	return b.inProject(bindingTable.command("List them", "  loadout bindings list -p shop", b.fetch))
}

func (b *bindingVerbs) show() *cobra.Command {
	return b.inProject(verb(&cobra.Command{
		Use: "show REF", Short: "Show a binding, with its overlay", Example: "  loadout bindings show github -p shop",
	}, func(cmd *cobra.Command, api *client.Client, ref string) error {
		binding, err := client.Bindings(api, b.project).Get(cmd.Context(), ref)
		if err != nil {
			return err
		}
		return show(cmd, binding, func(out printer) {
			out.details("Ref", binding.Ref, "State", either(binding.IsEnabled(), "enabled", "opted out"),
				"Server", targetOf(binding), "Tools", describeTools(binding.Tools),
				"Denied tools", model.Join(binding.DeniedTools), "Updated", localTime(binding.UpdatedAt))
			if !binding.Overlay.IsEmpty() {
				out.linef("Overlay:")
				out.rows(binding.Overlay.Definition())
			}
			out.warnings(binding.Warnings)
		})
	}))
}

func (b *bindingVerbs) set() *cobra.Command {
	var flags bindingFlags
	cmd := withYes(b.inProject(verb(&cobra.Command{
		Use: "set REF", Short: "Bind a ref to a server, overlay its values, or opt out",
		Long: `Create or change a binding. What you leave out is kept.

In an overlay's VALUE, {secret:NAME} stands for a stored secret, and {env:NAME} for a host variable.
Anything else is a literal, which everyone in the project can read.`,
		Example: `  loadout bindings set github --server github-enterprise -p shop
  loadout bindings set github -H 'Authorization: Bearer {secret:github_token}' -H 'X-Org: shop'
  loadout bindings set monitoring --opt-out`,
	}, func(cmd *cobra.Command, api *client.Client, ref string) error {
		bindings := client.Bindings(api, b.project)
		saved, err := edit(cmd,
			func() (*model.Binding, error) {
				current, err := bindings.Get(cmd.Context(), ref)
				return cmp.Or(current, &model.Binding{Ref: ref}), unlessNew(err, true)
			},
			func(binding *model.Binding) (client.Write[model.Binding], error) {
				err := flags.apply(cmd, binding)
				if err == nil && binding.Target != nil && binding.Target.Scope == "" {
					binding.Target.Scope, err = b.scopeOf(cmd.Context(), api, binding.Target.Name)
				}
				return bindings.Put(ref, binding.BindingSpec), err
			})
		if err != nil || !saved.IsEnabled() {
			return done(cmd, saved, err, "The project %s has opted out of %s.", b.project, ref)
		}
		return done(cmd, saved, nil, "In the project %s, %s is bound to %s.", b.project, ref, targetOf(saved))
	})))
	flags.register(cmd)
	return cmd
}

// scopeOf looks for a server in the project, and then in the platform's catalog.
func (b *bindingVerbs) scopeOf(ctx context.Context, api *client.Client, name string) (model.Scope, error) {
	for _, home := range []model.Home{{Scope: model.ProjectScope, Project: b.project}, {Scope: model.PlatformScope}} {
		if _, err := client.Servers(api, home).Get(ctx, name); !isHidden(err) {
			return home.Scope, err
		}
	}
	return "", usagef("neither %s nor the platform has a server %s: name one with --server or --package",
		b.project, name)
}

func (b *bindingVerbs) delete() *cobra.Command {
	return withYes(b.inProject(verb(&cobra.Command{
		Use: "delete REF", Short: "Delete a binding, so that the ref goes to the server of its name",
		Example: "  loadout bindings delete github -p shop",
	}, func(cmd *cobra.Command, api *client.Client, ref string) error {
		return remove(cmd, client.Bindings(api, b.project).Delete(ref), "the binding of %s in %s", ref, b.project)
	})))
}
