package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"loadout/internal/editors"
	"loadout/internal/model"
)

const linkHelp = `Add an entry named loadout to an editor's MCP servers. It starts "loadout mcp", which gives the editor
the project's servers. The rest of the file stays as it is, comments included.

The file is the repository's. The entry can be committed: it holds no secret, and is the same on every machine.
With --global, and for claude-desktop and windsurf, it is your own, and the entry names this binary and this folder.

The flags of a launch are kept in the entry. To change them, link again. Keys that you have added to it stay.`

type linkOptions struct {
	launchFlags
	global, force bool
}

// linkResult is what --json prints.
type linkResult struct {
	File    string `json:"file"`
	Changed bool   `json:"changed"`
	// Command is the entry's program and arguments.
	Command editors.Command `json:"command,omitempty"`
}

func linkCommand() *cobra.Command {
	var options linkOptions
	cmd := options.editorCommand(&cobra.Command{
		Use:   "link EDITOR",
		Short: "Give an editor the project's MCP servers",
		Long:  linkHelp,
		Example: `  loadout link cursor
  loadout link vscode --environment staging --require github
  loadout link claude-desktop --project shop`,
		RunE: options.link,
	}, "replace")
	options.registerButAgent(cmd)
	cmd.Flags().Lookup("user").Hidden = true // It is refused, with the reason.
	requireProject(cmd)
	return cmd
}

func unlinkCommand() *cobra.Command {
	var options linkOptions
	return options.editorCommand(&cobra.Command{
		Use:   "unlink EDITOR",
		Short: "Take Loadout's entry out of an editor's file",
		Long:  `Remove the entry that "loadout link" added, and the file and its folder too if they hold nothing else.`,
		Example: `  loadout unlink cursor
  loadout unlink zed --global`,
		RunE: options.unlink,
	}, "remove")
}

// editorCommand adds what link and unlink share.
func (o *linkOptions) editorCommand(cmd *cobra.Command, forced string) *cobra.Command {
	cmd.ValidArgs = editors.Names()
	cmd.Long += "\n\nEDITOR is one of " + model.Join(cmd.ValidArgs) + "."
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 || !slices.Contains(cmd.ValidArgs, args[0]) {
			return fmt.Errorf("name one editor of %s", model.Join(cmd.ValidArgs))
		}
		return nil
	}
	cmd.Flags().BoolVarP(&o.global, "global", "g", false, "use your own file, and not the repository's")
	cmd.Flags().BoolVar(&o.force, "force", false, forced+" an entry named loadout that runs something else")
	return withJSON(cmd)
}

func (o *linkOptions) open(name string) (editors.Linker, *editorFile, error) {
	editor, _ := editors.Named(name) // The command's Args has checked it.
	binary, err := ownPath()
	if err != nil {
		return editors.Linker{}, nil, err
	}
	file, err := findEditorFile(editor, o.global)
	return editors.Linker{Editor: editor, Binary: binary, Force: o.force}, file, err
}

func (o *linkOptions) link(cmd *cobra.Command, args []string) error {
	linker, file, err := o.open(args[0])
	if err != nil {
		return err
	}
	flags, err := o.entryFlags(cmd, linker.Editor, file)
	if err != nil {
		return err
	}
	command := editors.Direct(linker.Binary, flags)
	if file.isShared {
		command = editors.Portable(flags)
	}
	changed, err := file.edit(func(text string) (string, error) { return linker.Link(text, command) })
	if err != nil {
		return suggestForce(err, "replace")
	}
	if file.isShared {
		warnUnlessInstalled(stderr(cmd), linker)
	}
	return show(cmd, linkResult{file.path, changed, command}, func(out printer) {
		if changed {
			out.linef("Wrote the entry loadout in %s. It runs:", file.path)
		} else {
			out.linef("%s already has the entry loadout. It runs:", file.path)
		}
		out.linef("  %s", strings.Join(editors.Direct(editors.Program, flags), " "))
		if file.isShared {
			out.linef("You can commit the entry: it holds no secret, and is the same on every machine.")
		}
		if login, _ := loadLogin(); login.Token == "" {
			out.linef(`It needs a saved login: run "loadout login URL".`)
		}
		out.linef("%s", linker.Next)
	})
}

// entryFlags returns the flags for "loadout mcp". The project is left to the repository's loadout.yaml only if the
// editor can say where that is.
func (o *linkOptions) entryFlags(cmd *cobra.Command, editor editors.Editor, file *editorFile) ([]string, error) {
	if err := checkPlaceNames(o.place); err != nil {
		return nil, err
	}
	request := o.launchRequest()
	if faults := request.Validate(); len(faults) > 0 {
		return nil, usagef("no task could be launched with these flags: %s: %s", faults[0].Field, faults[0].Message)
	}
	if request.User != "" {
		return nil, usagef("an editor's task is that of whoever is logged in, so --user cannot be kept in the entry")
	}
	flags := slices.Clone(editor.Flags)
	hasWorkspace := file.isShared && editor.Workspace != ""
	if !hasWorkspace || projectFlagOf(cmd).source != filepath.Join(file.workspace, projectFileName) {
		flags = append(flags, "--project", o.place.Project)
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != "environment" && !slices.Contains(launchOnly, flag.Name) {
			return
		}
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(interface{ GetSlice() []string }); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			flags = append(flags, "--"+flag.Name, value)
		}
	})
	if !file.isShared {
		flags = append(flags, "--dir", file.workspace)
	}
	for _, word := range flags {
		if strings.Contains(word, "${") || !model.IsText(word) {
			return nil, usagef("%s would not read %q as it is written", editor.Title, word)
		}
	}
	if hasWorkspace {
		flags = append(flags, "--dir", editor.Workspace)
	}
	return flags, nil
}

// checkPlaceNames stands in for the server, which link never asks.
func checkPlaceNames(place model.Place) error {
	for _, name := range []string{place.Project, place.Environment} {
		if name != "" && !model.IsName(name) {
			return usagef("%q is not a name, of letters, digits, '-' or '_'", name)
		}
	}
	return nil
}

func (o *linkOptions) unlink(cmd *cobra.Command, args []string) error {
	linker, file, err := o.open(args[0])
	if err != nil {
		return err
	}
	changed, err := file.edit(linker.Unlink)
	if err != nil {
		return suggestForce(err, "remove")
	}
	return show(cmd, linkResult{File: file.path, Changed: changed}, func(out printer) {
		switch {
		case changed:
			out.linef("Removed the entry loadout from %s.", file.path)
		case file.isShared:
			out.linef("There is no entry loadout in %s. For your own file, pass --global.", file.path)
		default:
			out.linef("There is no entry loadout in %s.", file.path)
		}
	})
}

func suggestForce(err error, verb string) error {
	if errors.Is(err, editors.ErrForeign) {
		return fmt.Errorf("%w\nRename that entry, or pass --force to %s it", err, verb)
	}
	return err
}

// ownPath prefers the name in PATH to what that links to, which a package manager's next upgrade would remove.
func ownPath() (string, error) {
	binary, err := os.Executable()
	if named, notFound := exec.LookPath(editors.Program); notFound == nil && isSameFile(named, binary) {
		return named, nil
	}
	return binary, err
}

func isSameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// warnUnlessInstalled looks for the binary as a portable entry does under a desktop's PATH.
func warnUnlessInstalled(out printer, linker editors.Linker) {
	for _, folder := range append([]string{"/usr/bin", "/bin"}, editors.InstallFolders...) {
		found, err := exec.LookPath(filepath.Join(os.ExpandEnv(folder), editors.Program))
		if err != nil {
			continue
		}
		if !isSameFile(found, linker.Binary) {
			out.sayf("warning: %s may start %s, which is not this binary.", linker.Title, found)
		}
		return
	}
	out.sayf("warning: %s may not find %s when it is started from a desktop. Beyond its PATH, the entry looks in %s.",
		linker.Title, linker.Binary, model.Join(editors.InstallFolders))
	out.linef("  Move or link the binary into one of those, under the name loadout, or pass --global.")
}
