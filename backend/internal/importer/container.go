package importer

import (
	"path"
	"slices"
	"strings"

	"loadout/internal/model"
)

func isContainerRuntime(command string) bool {
	return slices.Contains([]string{"docker", "podman", "nerdctl"}, path.Base(command))
}

func isEnvOption(arg string) bool { return arg == "-e" || arg == "--env" }

// passToContainer gives each -e an env row to read, which also keeps its value off the command line.
func (d *draft) passToContainer(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		setting, isJoined := strings.CutPrefix(arg, "--env=")
		name, text, hasValue := strings.Cut(setting, "=")
		if !isJoined && (i == 0 || !isEnvOption(args[i-1])) || !model.IsVariable(name) {
			continue
		}
		_, set := d.envRow(name)
		switch found := d.placeholders(text); {
		case set:
		case !hasValue:
			// A client hands docker its whole environment, and docker passes over a variable that is unset.
			d.passIfSet(name)
		case len(found) == 1 && found[0].isKnown() && !steersRuntime(name):
			if _, isOwn := d.envRow(found[0].variable); !isOwn {
				d.setRow(model.EnvRows, name, text)
				args[i] = strings.TrimSuffix(arg, "="+text)
			}
		}
	}
	return args
}

// steersRuntime reports whether a variable that is meant for the container would change docker itself.
func steersRuntime(name string) bool {
	return model.IsSteeringVariable(name) || strings.HasPrefix(name, "DOCKER_") || name == model.WorkspaceVariable
}
