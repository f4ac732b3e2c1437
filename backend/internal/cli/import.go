package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

const importHelp = `Read the MCP servers in the configuration file of an agent or an editor, or in a registry's
server.json. FILE may be - for standard input.

Import shows what it found, then saves it where --project, --environment or --scope says. With none of them,
it saves in the project of LOADOUT_PROJECT or loadout.yaml only if you agree or pass --yes. On a terminal it
asks first. It saves all of the servers or none, replaces nothing and runs nothing, so it is safe to run again.
The environment then asks for the servers.

A credential becomes a stored secret of the environment or, in the platform's catalog, a host reference.
A variable such as ${GITHUB_TOKEN} becomes a secret that each person sets. The output ends with what is left
to do. The exit status is 1 if a server was not saved.`

type importOptions struct {
	place                    model.Place
	request                  model.ImportRequest
	skipRefused, yes, dryRun bool
	// onlyShows is set if nothing but a project that was found says to save, and nobody is there to agree.
	onlyShows bool
}

func importCommand() *cobra.Command {
	var options importOptions
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Bring in the MCP servers of an agent's or editor's configuration",
		Long:  importHelp,
		Example: `  loadout import .mcp.json
  loadout import .mcp.json -p shop --trust
  loadout import ~/.codex/config.toml --scope platform --only github,docs`,
		Args:    onePath,
		PreRunE: func(cmd *cobra.Command, _ []string) error { return options.settleDestination(cmd) },
		RunE:    withAPI(options.run),
	}
	flags, request := cmd.Flags(), &options.request
	placeFlags(cmd, &options.place)
	choiceFlag(cmd, &request.Scope, "scope",
		"where to save (default: the environment if one is named, else the project)",
		model.EnvironmentScope, model.ProjectScope, model.PlatformScope)
	platformFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("platform", "scope")
	noProjectIf(cmd, func() bool { return request.Scope == model.PlatformScope })
	flags.StringSliceVar(&request.Only, "only", nil, "import only the servers with these `names`")
	flags.BoolVar(&options.skipRefused, "skip-refused", false, "save the other servers when some are refused")
	flags.BoolVar(&request.Trust, "trust", false, "also trust the servers that are shown (takes catalog:trust)")
	flags.BoolVar(&request.OfferOnly, "offer-only", false, "do not make the environment ask for a project's servers")
	flags.BoolVar(&request.KeepLiterals, "keep-literals", false,
		"save credentials as they are, for anyone who can see the server to read")
	flags.BoolVar(&request.KeepReferences, "keep-references", false,
		"let variables stay host references, as for CI, instead of secrets that each person sets")
	flags.BoolVar(&request.NoSecrets, "no-secrets", false,
		"store no secrets: leave credentials out, and read host variables in their place")
	flags.BoolVarP(&options.yes, "yes", "y", false, "do not ask before saving")
	flags.BoolVar(&options.dryRun, "dry-run", false, "check that the servers could be saved, and save nothing")
	return withJSON(cmd)
}

func (o *importOptions) settleDestination(cmd *cobra.Command) error {
	if isPlatform, _ := cmd.Flags().GetBool("platform"); isPlatform {
		o.request.Scope = model.PlatformScope
	}
	saysWhere := o.request.Scope != "" || o.place.Environment != ""
	if isProjectFound(cmd) && !saysWhere && !o.yes && !o.dryRun && (!newPrompter(cmd).isAttended() || wantsJSON(cmd)) {
		o.onlyShows = true
		return nil
	}
	o.request.Project, o.request.Environment = o.place.Project, o.place.Environment
	switch isPlatform := o.request.Scope == model.PlatformScope; {
	case isPlatform && o.place != model.Installation:
		return usagef("the platform's catalog belongs to no project or environment")
	case !isPlatform && o.request.HasDestination() && o.place.Project == "":
		return usagef("name the project with --project")
	}
	return nil
}

func (o *importOptions) run(cmd *cobra.Command, args []string, api *client.Client) error {
	content, err := readNamed(cmd, args[0], model.MaxBodyBytes)
	if err != nil {
		return err
	}
	o.request.Filename, o.request.Content = filepath.Base(args[0]), content
	if !o.request.HasDestination() {
		preview, err := api.PreviewImport(cmd.Context(), o.request)
		if err != nil {
			return err
		}
		shown := masked(preview.Servers)
		return show(cmd, shown, func(out printer) {
			out.foundServers(shown.Servers)
			if o.onlyShows {
				out.linef("Nothing was saved. Pass --yes to save in the project %s.", o.place.Project)
			} else {
				out.linef("Nothing was saved. Say where with --project or --scope platform.")
			}
		})
	}
	outcomes, err := o.bring(cmd, api)
	if errors.Is(err, errDeclined) {
		return failUnless(false, nil)
	} else if err != nil {
		return err
	}
	ok := !slices.ContainsFunc(outcomes, (*importOutcome).isRefused)
	return failUnless(ok, show(cmd, map[string]any{"servers": outcomes}, func(printer) {}))
}

// bring shows the servers of the file that has been read, and saves them.
func (o *importOptions) bring(cmd *cobra.Command, api *client.Client) ([]*importOutcome, error) {
	preview, err := api.PreviewImport(cmd.Context(), o.request)
	if err != nil {
		return nil, err
	}
	out, outcomes := narrator(cmd), outcomesOf(preview)
	out.plannedServers(outcomes)
	chosen := slices.DeleteFunc(slices.Clone(outcomes), (*importOutcome).isRefused)
	ok := len(chosen) == len(outcomes)
	if !ok {
		out.refusedServers(outcomes, o.skipRefused)
	}
	if len(chosen) > 0 && (ok || o.skipRefused) {
		if !ok {
			err = o.narrow(cmd, api, chosen)
		}
		if err == nil {
			err = o.save(cmd, api, out, chosen)
		}
	}
	return outcomes, err
}

// narrow leaves out all but some servers, and plans those again, since their secrets may now get other names.
func (o *importOptions) narrow(cmd *cobra.Command, api *client.Client, chosen []*importOutcome) error {
	o.request.Only = namesOf(chosen)
	preview, err := api.PreviewImport(cmd.Context(), o.request)
	if err != nil {
		return err
	}
	for i, planned := range preview.Plan {
		chosen[i].set(planned)
	}
	return nil
}

// save imports the chosen servers, and brings their outcomes up to date.
func (o *importOptions) save(cmd *cobra.Command, api *client.Client, out printer, chosen []*importOutcome) error {
	if o.request.Trust {
		out.serversToTrust(chosen)
		o.request.Digests = digestsOf(chosen)
	}
	prompt := newPrompter(cmd)
	asks := !o.yes && !o.dryRun && prompt.terminal != nil
	if asks {
		for _, outcome := range chosen {
			out.importValues(outcome.Name+": ", outcome)
		}
		verb := "Save"
		if o.request.Trust {
			verb = "Save and trust"
		}
		question := fmt.Sprintf("%s %s in the %s?",
			verb, model.Plural(len(chosen), "server"), o.request.Home(model.HTTP).Scope)
		if err := prompt.agree(question); err != nil {
			return err
		}
	}

	result, err := api.Import(cmd.Context(), o.request, o.dryRun)
	if errors.Is(err, client.ErrUnreachable) && !o.dryRun {
		return fmt.Errorf("%w\nAll of the servers were saved or none. It is safe to run the same command again", err)
	} else if err != nil {
		return err
	}
	for i, saved := range result.Servers {
		chosen[i].set(saved)
		chosen[i].Saved = !o.dryRun
		out.savedServer(chosen[i], !asks)
	}
	if !o.dryRun {
		out.stepsLeft(o.request.Place(), chosen)
	}
	return nil
}
