// Package agents turns a task's servers into each coding agent's native configuration.
//
// One renderer serves two callers. The server renders for a fresh container, of which it knows nothing.
// "loadout exec" renders again with a Host, so that the user's own settings carry over and their other
// servers stay off. Rendering only reads: the caller writes the Setup to disk.
package agents

import (
	"fmt"
	"path"
	"slices"

	"loadout/internal/credential"
	"loadout/internal/model"
)

// Setup is what must be in place before a command starts.
type Setup struct {
	Files []model.TaskFile
	Links []Link
	// Env is added to the command's environment.
	Env map[string]string
	// Args go right after the agent's command.
	Args []string
	// Notes tell the user about renames, and about settings that do not carry over.
	Notes []string
}

// Link makes one of the user's files visible in a private copy of the agent's home.
type Link struct {
	Path   string
	Target string
	// Create says that the target is a folder, to be made if it is missing.
	Create bool
}

var renderers = map[model.Agent]func(*rendering) error{
	model.Claude:   claude,
	model.Codex:    codex,
	model.Gemini:   gemini,
	model.Bob:      bob,
	model.OpenCode: openCode,
	model.Copilot:  copilot,
	model.Editor:   editor,
}

// editor writes nothing, since "loadout mcp" reads the servers from the task's configuration itself.
func editor(r *rendering) error {
	r.notef(`an editor gets its servers from "loadout mcp", so this command has none`)
	return nil
}

// Configure fills in the config's Files, Env and Args for a fresh container that will write them to dir.
// A server that needs a variable of the container is left out of them, since only that host can fill it in.
func Configure(config *model.TaskConfig, dir string) error {
	ready := *config
	ready.Servers = nil
	var files []model.TaskFile
	for _, server := range config.Servers {
		if !needsVariables(&server, config.HostEnv) {
			filled, own, err := credential.TaskHost{Lookup: unsetButWorkspace, Dir: dir}.Fill(server)
			if err != nil {
				return model.Errorf(model.KindConflict, string(model.ValueUnusable),
					"The task cannot have %s: %v.", server.Ref, err)
			}
			ready.Servers, files = append(ready.Servers, filled), append(files, own...)
		}
	}
	setup, err := Render(&ready, dir, Host{})
	if err != nil {
		return err
	}
	config.Files, config.Env, config.Args = slices.Concat(setup.Files, files), setup.Env, setup.Args
	return nil
}

// needsVariables reports whether a server reads what only the container knows, given the variables that it is said
// to have of those that may be unset. The launcher of a stdio server knows the task's folder.
func needsVariables(server *model.TaskServer, said []string) bool {
	return slices.ContainsFunc(server.OpenRows(), func(row model.TaskRow) bool {
		if row.HostEnv == model.WorkspaceVariable {
			return server.Transport != model.Stdio
		}
		return row.HostEnv != "" && (!row.MayBeUnset() || slices.Contains(said, row.HostEnv))
	})
}

func unsetButWorkspace(name string) (value string, known bool) {
	return "", name != model.WorkspaceVariable
}

// Render gives the config's agent its servers and no others, using the private folder dir.
// The rows of the servers must have been filled in, but for a stdio server's env:PWD.
func Render(config *model.TaskConfig, dir string, host Host) (*Setup, error) {
	if !path.IsAbs(dir) || !model.IsText(dir) {
		return nil, model.Invalid("dir", "must be an absolute path, such as /run/loadout")
	}
	render, ok := renderers[config.Agent]
	if !ok {
		return nil, fmt.Errorf("this version of loadout does not know the agent %q", config.Agent)
	}
	r := &rendering{Setup: Expose(config.Secrets, dir), dir: dir, host: host, servers: config.Servers}
	if err := render(r); err != nil {
		return nil, err
	}
	return r.Setup, nil
}

// Expose gives a command secrets as variables. A file secret is written in dir, and its variable holds the path.
func Expose(secrets []model.DeliveredSecret, dir string) *Setup {
	setup := &Setup{Files: []model.TaskFile{}, Env: map[string]string{}, Args: []string{}}
	for _, secret := range secrets {
		if secret.Type == model.FileSecret {
			secret.Value = setup.write(path.Join(dir, "secrets", secret.Name), secret.Value)
		}
		setup.Env[secret.ExposeAs] = secret.Value
	}
	return setup
}

// write adds a file and returns its path.
func (s *Setup) write(file, content string) string {
	s.Files = append(s.Files, model.TaskFile{Path: file, Content: content})
	return file
}

func (s *Setup) notef(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}
