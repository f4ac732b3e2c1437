package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
	"loadout/internal/rules"
)

// ruledTool is a tool that a server lists, with what the server's rules make of it.
type ruledTool struct {
	model.ToolVerdict
	ReadOnly bool `json:"readOnly,omitempty"`
}

var toolTable = listing[ruledTool]{
	none:   "The server lists no tools.",
	header: "TOOL READ-ONLY PINNED ALLOWED",
	row: func(t *ruledTool) []string {
		allowed := "yes"
		if !t.Allowed {
			allowed = "no: it " + t.Reason
		} else if len(t.Arguments) > 0 {
			allowed = "with " + describeArguments(t.Arguments)
		}
		return []string{shorten(t.Name), either(t.ReadOnly, "yes", ""), either(t.Pinned, "yes", ""), allowed}
	},
}

func (s *serverVerbs) tools() *cobra.Command {
	var flags toolFlags
	cmd := withYes(s.verb(&cobra.Command{
		Use: "tools NAME", Short: "List a server's tools, and allow, deny, pin or limit them",
		Long: `Connect to a server, and show what its rules make of each tool. The flags change them, for new tasks.

Read-only is the server's own word, so read what you allow. A pinned tool is withheld if the server changes it.
--pin then shows the change, and asks you to accept it.`,
		Example: `  loadout servers tools db --read-only --limit read_rows.table=orders -p shop
  loadout servers tools github --allow 'get_*,create_issue' --deny 'get_secret*' --pin`,
	}, func(cmd *cobra.Command, api *client.Client, server *model.Server) (err error) {
		listed := sync.OnceValues(func() ([]model.Tool, error) { return listTools(cmd, api, server) })
		saves := slices.ContainsFunc(toolFlagNames, cmd.Flags().Changed)
		if saves {
			if server, err = flags.save(cmd, api, server, listed); err != nil {
				return err
			}
			stderr(cmd).linef("Saved the tool rules of %s. Running tasks keep theirs.", titleOf(server))
		}
		tools, err := listed()
		if err != nil && saves { // Denying a tool must work while its server is down.
			stderr(cmd).paragraph("The names are not checked: " + err.Error())
			return nil
		} else if err != nil {
			return err
		}
		return showTools(cmd, server.Rules(), tools)
	}))
	flags.register(cmd)
	return cmd
}

func listTools(cmd *cobra.Command, api *client.Client, server *model.Server) ([]model.Tool, error) {
	result, err := api.TestServer(cmd.Context(), server.Home, server.Name, "")
	if err != nil {
		return nil, err
	}
	if !result.OK {
		return nil, fmt.Errorf("%s did not list its tools (%s): %s\n%s",
			server.Name, result.Code, result.Message, result.Remedy)
	}
	return result.Tools, nil
}

func showTools(cmd *cobra.Command, layer model.ToolRules, tools []model.Tool) error {
	policy, ruled, isListed := rules.Compile(layer), []ruledTool{}, map[string]bool{}
	for _, tool := range tools {
		ruled, isListed[tool.Name] = append(ruled, ruledTool{policy.TryListed(tool), tool.ReadOnly}), true
	}
	names := slices.Clone(layer.DeniedTools)
	for _, rule := range layer.Tools {
		names = append(names, rule.Name)
	}
	for _, name := range names {
		if !isListed[name] && !strings.HasSuffix(name, "*") {
			stderr(cmd).sayf("a rule names the tool %q, which the server does not list", name)
		}
	}
	return toolTable.show(cmd, ruled)
}

// save applies the flags to a server's rules. It asks before it accepts a change to a pinned tool.
func (f *toolFlags) save(
	cmd *cobra.Command, api *client.Client, server *model.Server, listed func() ([]model.Tool, error),
) (*model.Server, error) {
	if server.Scope == model.PackageScope {
		return nil, errors.New(`a template never changes: give its ref rules with "loadout bindings set"`)
	}
	spec := server.ServerSpec
	layer, err := f.apply(cmd, server.Rules(), listed)
	if err != nil {
		return nil, err
	}
	if f.readOnly || f.pin {
		tools, _ := listed() // They have just been pinned.
		if err := acceptChanges(cmd, api, server, layer, tools); err != nil {
			return nil, err
		}
	}
	spec.Tools, spec.DeniedTools = layer.Tools, layer.DeniedTools
	return submit(cmd, client.Servers(api, server.Home).Put(server.Name, spec).IfUnchanged(server.Stamp))
}

// acceptChanges asks about the tools whose pins hold again under the next rules. It goes by the list and not by the
// recorded changes, since the test of an untrusted server records none.
func acceptChanges(
	cmd *cobra.Command, api *client.Client, server *model.Server, next model.ToolRules, tools []model.Tool,
) error {
	drifts, err := api.ToolDrifts(cmd.Context(), server)
	if err != nil {
		return err
	}
	out, before, after, changed := stderr(cmd), rules.Compile(server.Rules()), rules.Compile(next), 0
	for _, tool := range tools {
		if !before.Try(tool.Tried()).Changed || !slices.Contains(after.Pins(tool.Name), tool.Digest) {
			continue
		}
		changed++
		out.linef("%s has changed since it was pinned:", tool.Name)
		isThis := func(drift model.ToolDrift) bool { return drift.Tool == tool.Name && drift.SeenDigest == tool.Digest }
		if at := slices.IndexFunc(drifts, isThis); at >= 0 {
			out.fieldChanges(drifts[at].Changes)
		} else {
			out.linef("  It is now %s", tool.Definition)
		}
	}
	if changed == 0 || saidYes(cmd) {
		return nil
	}
	return newPrompter(cmd).insist("Accept the changes to " + model.Plural(changed, "tool") + "?")
}
