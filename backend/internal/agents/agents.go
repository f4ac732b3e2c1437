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
}

// Configure fills in the config's Files, Env and Args for a fresh container that will write them to dir.
// A server with a host reference is left out of them, since only its host can fill that in.
func Configure(config *model.TaskConfig, dir string) error {
	complete := *config
	complete.Servers = slices.DeleteFunc(slices.Clone(config.Servers), needsHost)
	setup, err := Render(&complete, dir, Host{})
	if err != nil {
		return err
	}
	config.Files, config.Env, config.Args = setup.Files, setup.Env, setup.Args
	return nil
}

func needsHost(server model.TaskServer) bool {
	rows := slices.Concat(server.Headers, server.Env)
	return slices.ContainsFunc(rows, func(row model.TaskRow) bool { return row.HostEnv != "" })
}

// Render gives the config's agent its servers and no others, using the private folder dir.
// The host references of the servers must have been filled in.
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
