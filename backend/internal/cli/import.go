package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

const importHelp = `Read the MCP servers in a file of Claude Code, Claude Desktop, Bob, Cursor, Windsurf,
VS Code, Gemini CLI, Codex or OpenCode, or in a registry's server.json. FILE may be - for standard input.

Import shows what it found, then saves it where --project, --environment or --scope says. With none of them,
it only shows. On a terminal it asks first. It replaces nothing, trusts nothing and runs nothing.

A literal credential in a header or variable becomes a stored secret of the environment or, in the platform's
catalog, a host reference. The exit status is 1 if a server was not saved.`

type importOptions struct {
	place                     model.Place
	scope                     model.Scope
	only                      []string
	keepLiterals, yes, dryRun bool
}

func importCommand() *cobra.Command {
	var options importOptions
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Bring in the MCP servers of an agent's or editor's configuration",
		Long:  importHelp,
		Example: `  loadout import .mcp.json
  loadout import .mcp.json -p shop
  loadout import ~/.codex/config.toml --scope platform --only github,docs`,
		Args:    cobra.ExactArgs(1),
		PreRunE: func(*cobra.Command, []string) error { return options.settleScope() },
		RunE:    connected(options.run),
	}
	placeFlags(cmd, &options.place)
	choiceFlag(cmd, &options.scope, "scope",
		"where to save (default: the environment if one is named, else the project)",
		model.EnvironmentScope, model.ProjectScope, model.PlatformScope)
	flags := cmd.Flags()
	flags.StringSliceVar(&options.only, "only", nil, "import only the servers with these `names`")
	flags.BoolVar(&options.keepLiterals, "keep-literals", false,
		"save credentials as they are, for anyone who can see the server to read")
	flags.BoolVarP(&options.yes, "yes", "y", false, "do not ask before saving")
	flags.BoolVar(&options.dryRun, "dry-run", false, "check that each server could be saved, and save nothing")
	return withJSON(cmd)
}

func (o *importOptions) settleScope() error {
	switch {
	case o.scope == model.PlatformScope && o.place != model.Place{}:
		return usagef("the platform's catalog belongs to no project or environment")
	case o.scope == model.PlatformScope:
	case o.place.Project == "" && (o.scope != "" || o.place.Environment != ""):
		return usagef("name the project with --project")
	case o.scope == "" && o.place.Environment != "":
		o.scope = model.EnvironmentScope
	case o.scope == "" && o.place.Project != "":
		o.scope = model.ProjectScope
	}
	return nil
}

func (o *importOptions) run(cmd *cobra.Command, args []string, api *client.Client) error {
	found, err := o.preview(cmd, api, args[0])
	if err != nil {
		return err
	}
	shown := masked(found)
	if o.scope == "" {
		return show(cmd, shown, func(out printer) {
			out.importPreview(shown)
			out.linef("Nothing was saved. Say where with --project or --scope platform.")
		})
	}

	out := printer{cmd.OutOrStdout()}
	if wantsJSON(cmd) {
		out = printer{cmd.ErrOrStderr()}
	}
	out.importPreview(shown)
	if !o.yes && !o.dryRun && len(found) > 0 {
		question := fmt.Sprintf("Save them in the %s?", o.scope)
		hasCredentials := func(s model.ImportedServer) bool { return len(s.Credentials) > 0 }
		if !o.keepLiterals && slices.ContainsFunc(found, hasCredentials) {
			question = fmt.Sprintf("Save them in the %s, with references in place of their credentials?", o.scope)
		}
		if agreed, err := newPrompter(cmd).confirm(question); !agreed || err != nil {
			return failUnless(false, err)
		}
	}

	outcomes, ok := make([]importOutcome, len(found)), true
	for i, server := range found {
		if outcomes[i], err = o.save(cmd.Context(), api, server); err != nil {
			return err
		}
		out.importOutcome(outcomes[i], cmp.Or(o.place.Environment, model.DefaultEnvironment))
		ok = ok && outcomes[i].Problem == nil
	}
	out.importNextStep(o.scope, o.place.Project, outcomes)
	return failUnless(ok, show(cmd, map[string]any{"servers": outcomes}, func(printer) {}))
}

// preview has the server read the file, and returns the servers that the user asked for.
func (o *importOptions) preview(cmd *cobra.Command, api *client.Client, name string) ([]model.ImportedServer, error) {
	source := cmd.InOrStdin()
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	content, err := readText(source, model.MaxBodyBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if !model.IsText(content) {
		return nil, fmt.Errorf("%s is not UTF-8 text: save it as UTF-8 and try again", name)
	}
	request := model.ImportRequest{Filename: filepath.Base(name), Content: content}
	preview, err := api.PreviewImport(cmd.Context(), request)
	if err != nil || o.only == nil {
		return cmp.Or(preview, &model.ImportPreview{}).Servers, err
	}
	var chosen []model.ImportedServer
	for _, wanted := range model.SortedSet(o.only) {
		isWanted := func(s model.ImportedServer) bool { return s.Server.Name == wanted || s.SourceName == wanted }
		i := slices.IndexFunc(preview.Servers, isWanted)
		if i < 0 {
			return nil, fmt.Errorf("%s has no server called %q", name, wanted)
		}
		chosen = append(chosen, preview.Servers[i])
	}
	return chosen, nil
}
