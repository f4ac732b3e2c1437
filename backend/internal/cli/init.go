package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/editors"
	"loadout/internal/importer"
	"loadout/internal/model"
)

const initHelp = `Tie this folder to a project: create it, or join it if it exists, and write loadout.yaml, so that
commands here and below need no --project. NAME defaults to that of a loadout.yaml here, else to the folder's.

It then offers to import the servers in the files that agents and editors keep in this folder, such as .mcp.json.
Without a terminal it imports them only with --yes. It overwrites nothing, and is safe to run again.`

// clientFiles are where agents and editors keep a repository's servers.
var clientFiles = slices.Concat([]string{".mcp.json", "mcp.json"}, editors.RepositoryFiles(), []string{
	".vscode/settings.json", ".github/mcp.json", ".codex/config.toml", ".gemini/settings.json", "opencode.json",
	"opencode.jsonc", ".bob/mcp.json", ".roo/mcp.json", ".amazonq/mcp.json", ".junie/mcp/mcp.json",
})

// separators are usual in the name of a folder, and not allowed in that of a project.
var separators = strings.NewReplacer(".", "-", " ", "-")

type initOptions struct{ yes, trust, noImport bool }

// initResult is what --json prints.
type initResult struct {
	Project string `json:"project"`
	Created bool   `json:"created"`
	// Imports has the servers of each file that was offered. It is empty for one that was not imported.
	Imports map[string][]*importOutcome `json:"imports"`
}

func initCommand() *cobra.Command {
	var options initOptions
	cmd := &cobra.Command{
		Use:   "init [NAME]",
		Short: "Create or join a project, and tie this folder to it",
		Long:  initHelp,
		Example: `  loadout init shop
  loadout init --yes --trust`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeProjects,
		RunE:              withAPI(options.run),
	}
	flags := cmd.Flags()
	flags.BoolVarP(&options.yes, "yes", "y", false, "import the files that are found, without asking")
	flags.BoolVar(&options.trust, "trust", false, "also trust the imported servers (takes catalog:trust)")
	flags.BoolVar(&options.noImport, "no-import", false, "import nothing")
	cmd.MarkFlagsMutuallyExclusive("no-import", "trust")
	return withJSON(cmd)
}

func (o *initOptions) run(cmd *cobra.Command, args []string, api *client.Client) error {
	name, hasFile, err := o.chooseName(cmd, args)
	if err != nil {
		return err
	}
	out := narrator(cmd)
	result, err := createOrJoin(cmd.Context(), api, name)
	if err != nil {
		return err
	}
	if result.Created {
		out.linef("Created the project %s.", result.Project)
	} else {
		out.linef("Using the project %s, which already exists.", result.Project)
	}
	if hasFile {
		out.linef("%s already names it, and stays as it is.", projectFileName)
	} else if err := writeProjectFile(result.Project); err != nil {
		return err
	} else {
		out.linef("Wrote %s. Commit it: it holds no secret.", projectFileName)
	}
	if other := os.Getenv(projectVariable); other != "" && !strings.EqualFold(other, name) {
		out.linef("warning: %s is set to %s, and comes before that file.", projectVariable, other)
	}
	ok := true
	if !o.noImport {
		if ok, err = o.offerFiles(cmd, api, result); err != nil {
			return err
		}
	}
	return failUnless(ok, show(cmd, result, func(out printer) {
		first := either(result.Created, `Add a server with "loadout add"`, `See its servers with "loadout check"`)
		out.linef(`%s, and run an agent with "loadout exec -- claude".`, first)
	}))
}

// chooseName also reports whether this folder already has the file.
func (o *initOptions) chooseName(cmd *cobra.Command, args []string) (name string, hasFile bool, err error) {
	if len(args) > 0 {
		name = args[0]
	}
	if file := nearestProjectFile(); file != nil && file.isHere {
		named, err := file.project()
		if err == nil && name != "" && !strings.EqualFold(name, named) {
			err = fmt.Errorf("%s already names the project %s: edit or delete it first", file.path, named)
		}
		return named, true, err
	}
	if name == "" {
		dir, err := os.Getwd()
		if err != nil {
			return "", false, err
		}
		name = cmp.Or(os.Getenv(projectVariable), separators.Replace(filepath.Base(dir)))
		if prompt := newPrompter(cmd); !o.yes && prompt.isAttended() {
			answer, err := prompt.ask(fmt.Sprintf("Name of the project [%s]:", name))
			if err != nil {
				return "", false, err
			}
			name = cmp.Or(strings.TrimSpace(answer), name)
		}
	}
	if !model.IsName(name) {
		return "", false, usagef("%q cannot name a project: give a NAME of up to %d letters, digits, '-' or '_'",
			name, model.MaxNameBytes)
	}
	return name, false, nil
}

// createOrJoin looks first, since joining takes no permission to manage.
func createOrJoin(ctx context.Context, api *client.Client, name string) (*initResult, error) {
	project, err := client.Projects(api).Get(ctx, name)
	isNew := client.HasStatus(err, http.StatusNotFound)
	if isNew {
		project, err = client.Projects(api).Create(model.ProjectSpec{Name: name}).Send(ctx)
	}
	switch {
	case err == nil:
		return &initResult{Project: project.Name, Created: isNew, Imports: map[string][]*importOutcome{}}, nil
	case isNew && (isForbidden(err) || client.HasStatus(err, http.StatusConflict)):
		return nil, fmt.Errorf("you can see no project %s, and cannot create it: %w\n"+
			"An admin can create it, or give you a role in it", name, err)
	default:
		return nil, err
	}
}

// offerFiles imports what the user agrees to, and reports whether all of that was saved.
func (o *initOptions) offerFiles(cmd *cobra.Command, api *client.Client, result *initResult) (ok bool, err error) {
	// A clone's link to a file of the user's own would share their credentials with the project.
	folder, err := os.OpenRoot(".")
	if err != nil {
		return false, err
	}
	defer folder.Close()
	ok, out, place := true, narrator(cmd), model.Place{Project: result.Project}
	for _, name := range clientFiles {
		content, count, err := readClientFile(folder, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			out.linef("Passing over %s: %v", name, err)
		}
		if count == 0 {
			continue
		}
		result.Imports[name] = []*importOutcome{}
		out.linef("%s has %s.", name, model.Plural(count, "MCP server"))
		if !o.yes && !newPrompter(cmd).isAttended() {
			out.linef("  To import it: %s", place.CommandOn("import", name))
			continue
		}
		options := importOptions{yes: o.yes, skipRefused: true, request: model.ImportRequest{
			Project: result.Project, Filename: name, Content: content, Trust: o.trust,
		}}
		switch outcomes, err := options.bring(cmd, api); {
		case errors.Is(err, errDeclined):
		case isForbidden(err) && !o.yes && !o.trust:
			out.linef("  An admin of the project can import it: %s", place.CommandOn("import", name))
		case err != nil:
			return false, err
		default:
			result.Imports[name] = outcomes
			ok = ok && !slices.ContainsFunc(outcomes, (*importOutcome).isRefused)
		}
	}
	return ok, nil
}

// readClientFile counts the servers here, so that no file leaves this machine before it is offered.
func readClientFile(folder *os.Root, name string) (content string, servers int, err error) {
	if _, err := folder.Stat(name); err != nil {
		return "", 0, err
	}
	if content, err = readRegularFile(name, model.MaxBodyBytes); err != nil {
		return "", 0, err
	}
	found, err := importer.Parse(name, content)
	return content, len(found.Servers), err
}
