package cli

import (
	"cmp"
	"strings"

	"loadout/internal/credential"
	"loadout/internal/model"
)

// masked hides the credentials in a preview, which may be printed in a CI log.
func masked(found []model.ImportedServer) model.ImportPreview {
	shown := append([]model.ImportedServer{}, found...)
	for i := range shown {
		server := &shown[i].Server
		server.Definition = credential.Mask(found[i].Server.Definition)
		for row, offer := range credentialRows(&shown[i]) {
			row.Value = offer.Prefix + credential.Redacted
		}
	}
	return model.ImportPreview{Servers: shown}
}

func (p printer) importPreview(preview model.ImportPreview) {
	if len(preview.Servers) == 0 {
		p.linef("The file has no MCP servers.")
		return
	}
	rows := [][]string{{"NAME", "TRANSPORT", "TARGET"}}
	for _, found := range preview.Servers {
		server := found.Server
		target := shorten(server.URL + server.Command + " " + strings.Join(server.Args, " "))
		rows = append(rows, []string{server.Name, string(server.Transport), target})
	}
	p.table(rows...)
	for _, found := range preview.Servers {
		if len(found.Notes) > 0 {
			p.linef("")
			p.linef("%s:", found.Server.Name)
		}
		for _, note := range found.Notes {
			p.linef("  %s", strings.TrimPrefix(note.Field+": "+note.Message, ": "))
		}
	}
	p.linef("")
}

func (p printer) importOutcome(outcome importOutcome, environment string) {
	switch {
	case outcome.Problem != nil:
		p.linef("%s was not saved. %s", outcome.Name, outcome.Problem.Detail)
	case !outcome.Saved:
		p.linef("%s can be saved.", outcome.Name)
	case outcome.NeedsTrust:
		p.linef("Saved %s. A global admin must trust it, on its page in the dashboard, before a task can get it.",
			outcome.Name)
	default:
		p.linef("Saved %s.", outcome.Name)
	}
	for _, name := range outcome.Secrets {
		p.linef("  Its credential is now the secret %s of the environment %s.", name, environment)
	}
	for _, name := range outcome.Variables {
		p.linef("  Its credential was not saved: set %s on the execution host, or overlay it with a secret.", name)
	}
	if outcome.Saved {
		p.warnings(outcome.Warnings)
	}
}

// importNextStep says how to use what was saved, because only an environment's own servers reach its tasks unasked.
func (p printer) importNextStep(scope model.Scope, project string, outcomes []importOutcome) {
	var saved []string
	for _, outcome := range outcomes {
		if outcome.Saved {
			saved = append(saved, outcome.Name)
		}
	}
	if scope == model.EnvironmentScope || len(saved) == 0 {
		return
	}
	p.linef("")
	p.linef("A task gets a %s server when its environment, flow, profile or launch names it, as in:", scope)
	p.linef("  loadout exec -p %s --additional %s -- claude", cmp.Or(project, "PROJECT"), strings.Join(saved, ","))
}
