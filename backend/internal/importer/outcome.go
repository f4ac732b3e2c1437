package importer

import (
	"fmt"

	"loadout/internal/credential"
	"loadout/internal/model"
)

// finish validates a server, and writes its outcome.
func (p *planner) finish(server *PlannedServer) {
	for _, fault := range server.spec.Validate(server.Home.Scope) {
		server.Refusef(model.KindInvalid, fault.Field, "%s", fault.Message)
	}
	server.Spec, server.Server = server.spec, server.spec
	if server.Warnings = credential.Warnings(&server.spec.Definition); len(server.Warnings) > 0 {
		server.Server.Definition = credential.Mask(server.spec.Definition)
	}
	saved := model.NewServer(server.Home, server.spec)
	server.NeedsTrust, server.Digest = saved.NeedsTrust, saved.Digest
	for _, value := range server.values {
		value.Message = p.describe(server, value)
		server.Values = append(server.Values, value.ImportValue)
	}
	if note := loopbackNote(&server.spec); note != "" && p.to.IsElsewhere() {
		server.Notef("url", "%s", note)
	}
	if spec := &server.spec; !spec.IsHosted() && len(spec.SecretNames()) > 0 && runsAnywhere(spec) {
		server.Notef("delivery", "Each task can read this server's secrets. "+
			"If it needs none of the task's files, set delivery to gateway, and Loadout hosts it.")
	}
}

// describe says what has become of a value, and what is left to do about it.
func (p *planner) describe(server *PlannedServer, value *extracted) string {
	name, host := fmt.Sprintf("%.80s", value.Name), "where the task runs"
	if server.spec.Delivery == model.ViaGateway {
		host = "for loadout serve"
	}
	switch {
	case value.Kept && value.Source == model.FromVariable:
		why := ""
		if obstacle := p.to.SecretsObstacle(); obstacle != "" && p.storesSecrets() && !p.request.KeepReferences {
			why = " It could be a secret that each person sets, but " + obstacle + "."
		}
		return fmt.Sprintf("%s stays a host reference: set it %s.%s", name, host, why)
	case value.Kept:
		return name + " stays as it is typed, and anyone who can see the server can read it."
	case value.Variable != "":
		overlay := ""
		if server.Home.Scope == model.PlatformScope && server.takesSecret(value.row.List, value.slot) {
			overlay = ", or overlay it with a secret in each project"
		}
		return fmt.Sprintf("The value of %s is not saved: set %s %s%s.", name, value.Variable, host, overlay)
	case value.obstacle != "":
		return name + " cannot be moved to a secret."
	case value.Rotated:
		return fmt.Sprintf("%s is the new value of the secret %s.", name, value.Secret)
	case value.Ignored:
		return fmt.Sprintf("The value of %s is not saved: the secret %s keeps the one that it has. "+
			"If this one is newer, set the secret.", name, value.Secret)
	case value.joined != "" && value.text == "":
		return fmt.Sprintf("%s joins a credential to %s, and a row holds one reference. "+
			"So the credential is not saved, and the secret %s waits for the whole value.",
			name, value.joined, value.Secret)
	case value.joined != "":
		return fmt.Sprintf("%s is stored as the secret %s, with the default in the place of %s.",
			name, value.Secret, value.joined)
	case value.Source == model.FromLiteral && unfilled().MatchString(value.text):
		return fmt.Sprintf("%s is stored as the secret %s, with a placeholder that nothing fills in: "+
			"set it again, to the whole value.", name, value.Secret)
	case value.Source == model.FromLiteral:
		return fmt.Sprintf("%s is stored as the secret %s.", name, value.Secret)
	case value.Source == model.FromExample:
		return fmt.Sprintf("%s is only an example, so the secret %s waits for a value.", name, value.Secret)
	default:
		return fmt.Sprintf("%s becomes the secret %s, which each person sets.", name, value.Secret)
	}
}
