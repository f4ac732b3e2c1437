package resolve

import (
	"fmt"
	"slices"
	"strings"

	"loadout/internal/model"
)

func (c *Context) place() model.Place {
	return model.Place{Project: c.Project.Name, Environment: c.Environment.Name}
}

// bind spells the command that changes the binding of a ref.
func (c *Context) bind(ref string, flags ...string) string {
	return c.place().WholeProject().CommandOn("bindings set", ref, flags...)
}

// fixChoice returns the fix for a ref that has no server.
func (c *Context) fixChoice(
	code model.ReasonCode, ref string, binding *model.Binding, candidates []*model.Server,
) model.Fix {
	unbind := c.place().WholeProject().CommandOn("bindings delete", ref)
	switch {
	case code == model.OptedOut && c.Project.Target(c.Platform, binding.Target) != nil:
		return model.Fix{Advice: "A project admin can end that.", Command: c.bind(ref, "--opt-in")}
	case code == model.OptedOut:
		return model.Fix{Advice: "A project admin can end that.", Command: unbind}
	case code == model.TargetMissing:
		return model.Fix{Command: unbind}
	case code == model.NotOffered:
		return model.Fix{Command: Offer(c.Project.Target(c.Platform, binding.Target), c.Project.Name)}
	case code == model.Ambiguous:
		first := candidates[slices.IndexFunc(candidates, (*model.Server).IsEnabled)]
		return model.Fix{Advice: "Bind the ref to one of them.", Command: c.bind(ref, "--package", first.Package)}
	case len(candidates) > 0:
		return model.Fix{Command: candidates[0].CommandOn("enable", candidates[0].Name)}
	default:
		return model.Fix{
			Advice:  `Add a server of that name, or bind the ref to another with "loadout bindings set".`,
			Command: c.place().CommandOn("add", ref, "URL"),
		}
	}
}

// Offer spells the command that offers a platform server to a project.
func Offer(server *model.Server, project string) string {
	return server.CommandOn("edit", server.Name, "--add-project", project)
}

// AllowVariable spells the command that lets a project's overlays read a host variable.
func AllowVariable(project, variable string) string {
	return model.Command("projects edit", project, "--allow-host-env", variable)
}

// fixServer returns the fix for a reason that lies with the server, or with the ref that stands for it.
func (c *Context) fixServer(reason model.Reason, server *model.Server) (fix model.Fix) {
	switch code, isTemplate := reason.Code, server.Scope == model.PackageScope; {
	case code == model.Untrusted, code == model.AddressBlocked && !server.Trusted:
		fix.Command = server.CommandOn("trust", server.Name)
	case code == model.TargetDisabled:
		fix.Command = server.CommandOn("enable", server.Name)
	case code == model.AgentUnsupported && !isTemplate:
		fix.Command = server.CommandOn("edit", server.Name, "--add-agent", string(c.Agent))
	case code == model.TransportUnsupported && !isTemplate:
		fix.Advice = "Launch another agent, or switch the server to http, with --url if that has another address."
		fix.Command = server.CommandOn("edit", server.Name, "--transport", string(model.HTTP))
	case code == model.EnvNotAllowed:
		fix.Command = AllowVariable(c.Project.Name, reason.Subject)
	}
	return fix
}

// overlayFlags are those of "loadout bindings set".
var overlayFlags = map[model.RowList]string{
	model.HeaderRows: "-H", model.EnvRows: "--env", model.VariableRows: "--variable",
}

// fixSlot returns the fix that has a project fill a row with a secret, in the place of a variable of Loadout's server.
func (c *Context) fixSlot(server *model.ResolvedServer, list model.RowList, row model.Row, variable string) model.Fix {
	flag := overlayFlags[list]
	if flag == "" || c.Project.Name == "" || server.Scope == model.EnvironmentScope {
		return model.Fix{}
	}
	slot, target := row.Name+"=", []string{"--scope", string(server.Scope)}
	if list == model.HeaderRows {
		slot = row.Name + ": "
	}
	if server.Package != "" {
		target = []string{"--package", server.Package}
	}
	if server.Via == model.ViaBinding {
		target = nil
	}
	slot += row.Prefix + "{secret:" + strings.ToLower(variable) + "}" + row.Suffix
	return model.Fix{
		Advice:  fmt.Sprintf("Set %s for loadout serve and restart it, or have this project use a secret.", variable),
		Command: c.bind(server.Ref, append(target, flag, slot)...),
	}
}

// SecretCommand spells a "loadout secrets" command for the value of a pin: the shared one, or one of the user's own.
func SecretCommand(place model.Place, verb string, pin model.SecretPin, flags ...string) string {
	switch {
	case pin.AllProjects:
		return model.Command("secrets "+verb, pin.Name, append(flags, "--all-projects")...)
	case place.Project == "":
		return ""
	case pin.Personal:
		flags = append(flags, "--personal")
	}
	return place.CommandOn("secrets "+verb, pin.Name, flags...)
}

// fixSecret returns the fix for a row whose secret is absent, and so nil, or does not suit it.
func (c *Context) fixSecret(name string, secret *Secret, takesFile bool) model.Fix {
	return model.Fix{
		Advice:  "Someone with environments:secrets can provide it.",
		Command: supplySecret(c.place(), name, secret, takesFile),
	}
}

func supplySecret(place model.Place, name string, secret *Secret, takesFile bool) string {
	pin := model.SecretPin{Name: name}
	if secret == nil {
		return SecretCommand(place, "set", pin)
	}
	var flags []string
	if !secret.IsFor(model.ForTasks) {
		flags = append(flags, "--available-for", "tasks,build")
	}
	if secret.Type == model.FileSecret && !takesFile {
		return SecretCommand(place, "set", pin, append(flags, "--type", string(model.ValueSecret))...)
	}
	return SecretCommand(place, "edit", pin, flags...)
}
