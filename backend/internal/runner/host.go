package runner

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"loadout/internal/credential"
	"loadout/internal/model"
)

// environment returns this process's variables without Loadout's own, which hold its credentials.
func environment() map[string]string {
	variables := map[string]string{}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); !model.IsLoadoutVariable(name) {
			variables[name] = value
		}
	}
	return variables
}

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

// fillServers fills in the host references of a task's servers. A reference with no usable value
// is an error for a required server, and withholds an additional one.
func fillServers(config *model.TaskConfig) error {
	var ready []model.TaskServer
	variables := environment()
	for _, server := range config.Servers {
		switch err := fill(&server, variables); {
		case err == nil:
			ready = append(ready, server)
		case server.Required:
			return fmt.Errorf("%s is required, but on this host %w", server.Ref, err)
		default:
			reason := model.Reason{
				Code:    model.EnvMissing,
				Message: fmt.Sprintf("On this host %v.", err),
				Remedy:  "Set it and start again.",
			}
			config.Withheld = append(config.Withheld, model.Omission{Ref: server.Ref, Reasons: []model.Reason{reason}})
		}
	}
	config.Servers = ready
	return nil
}

func fill(server *model.TaskServer, variables map[string]string) error {
	values := credential.Values{Host: func(name string) string { return variables[name] }}
	lists := map[model.RowList][]model.TaskRow{model.HeaderRows: server.Headers, model.EnvRows: server.Env}
	for list, rows := range lists {
		for i, row := range rows {
			if row.HostEnv == "" {
				continue
			}
			reference := model.Row{Value: model.HostPrefix + row.HostEnv, Prefix: row.Prefix, Suffix: row.Suffix}
			text, _, err := values.Fill(list, reference)
			if err != nil {
				return err
			}
			rows[i] = model.TaskRow{Name: row.Name, Value: text}
		}
	}
	if server.Transport == model.Stdio {
		// They are written down now, because agents filter or change what their children inherit.
		for name, value := range inherited(variables) {
			if !slices.ContainsFunc(server.Env, func(row model.TaskRow) bool { return row.Name == name }) {
				server.Env = append(server.Env, model.TaskRow{Name: name, Value: value})
			}
		}
	}
	return nil
}
