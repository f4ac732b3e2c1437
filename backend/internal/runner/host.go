package runner

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"

	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/subprocess"
)

// environment returns this process's variables without Loadout's own, which hold its credentials.
func environment() map[string]string {
	variables := map[string]string{}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); !isConcealed(name) {
			variables[name] = value
		}
	}
	return variables
}

// isConcealed reports whether a variable is kept from commands: Loadout's own, and those with which a job of
// GitHub Actions gets OIDC tokens, which are as good as a token of Loadout.
func isConcealed(name string) bool {
	return model.IsLoadoutVariable(name) || strings.HasPrefix(name, "ACTIONS_ID_TOKEN_REQUEST_")
}

// Environ returns this process's variables but for the concealed ones, for a process that it starts.
func Environ() []string { return environList(environment()) }

// environList is the reverse of environment.
func environList(variables map[string]string) []string {
	list := make([]string, 0, len(variables))
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		list = append(list, name+"="+variables[name])
	}
	return list
}

// HostVariables names the variables that a host reference could read here. It is never nil,
// because a launch takes a missing list to mean the server's own host.
func HostVariables() []string {
	names := []string{}
	for name, value := range environment() {
		if value != "" && model.IsVariable(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// taskHost is this host, for a task that starts in the present folder.
type taskHost struct {
	variables map[string]string
	// dir is the task's private folder.
	dir string
}

func newTaskHost(dir string) (*taskHost, error) {
	// $PWD may be stale, or lead through a link that a server would refuse to follow.
	workspace, err := syscall.Getwd()
	if err != nil {
		return nil, fmt.Errorf("find the working folder: %w", err)
	}
	host := &taskHost{variables: environment(), dir: dir}
	host.variables[model.WorkspaceVariable] = workspace
	return host, nil
}

func (h *taskHost) workspace() string { return h.variables[model.WorkspaceVariable] }

// fillServers fills in the rows of a task's servers, and returns their files. A reference with no usable value
// is an error for a required server, and withholds an additional one.
func (h *taskHost) fillServers(config *model.TaskConfig) (files []model.TaskFile, _ error) {
	var ready []model.TaskServer
	for _, server := range config.Servers {
		switch filled, own, err := h.fill(server); {
		case err == nil:
			ready, files = append(ready, filled), append(files, own...)
		case server.Required:
			return nil, fmt.Errorf("%s is required, but on this host %w", server.Ref, err)
		default:
			config.Withheld = append(config.Withheld, unusableHere(server.Ref, err))
		}
	}
	config.Servers = ready
	return files, nil
}

// unusableHere explains a server that could not be filled in.
func unusableHere(ref string, err error) model.Omission {
	reason := model.Reason{
		Code: model.EnvMissing, Message: fmt.Sprintf("On this host %v.", err), Remedy: "Set it and start again.",
	}
	if unusable, ok := errors.AsType[*credential.ValueError](err); ok && unusable.Misplaced {
		reason = unusable.Reason()
	}
	return model.Omission{Ref: ref, Reasons: []model.Reason{reason}}
}

func (h *taskHost) fill(server model.TaskServer) (model.TaskServer, []model.TaskFile, error) {
	lookup := func(name string) (string, bool) { return h.variables[name], true }
	server, files, err := credential.TaskHost{Lookup: lookup, Dir: h.dir}.Fill(server)
	if err != nil || server.Transport != model.Stdio {
		return server, files, err
	}
	// These are written down now, because agents choose their children's folder, and filter what they inherit.
	if server.Cwd != "" {
		server.Cwd = subprocess.InFolder(h.workspace(), server.Cwd)
	}
	for name, value := range h.inherited() {
		if !slices.ContainsFunc(server.Env, func(row model.TaskRow) bool { return row.Name == name }) {
			server.Env = append(server.Env, model.TaskRow{Name: name, Value: value})
		}
	}
	return server, files, nil
}

// inherited returns the few variables that a stdio server gets besides its own rows.
func (h *taskHost) inherited() map[string]string {
	kept := subprocess.Inherited(h.variables)
	// An agent may have been pointed at a private copy of the user's settings, which is no place for a server's.
	maps.DeleteFunc(kept, func(name, value string) bool {
		return strings.HasPrefix(name, "XDG_") && strings.HasPrefix(value, h.dir+"/")
	})
	return kept
}

// folderNotes warns of each cwd that is missing. The command may yet make it.
func folderNotes(servers []model.TaskServer) (notes []string) {
	for _, server := range servers {
		if server.Cwd != "" && subprocess.CheckFolder(server.Cwd) != nil {
			notes = append(notes, server.Ref+" cannot start while its cwd is missing here")
		}
	}
	return notes
}
