package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"strings"

	"loadout/internal/client"
	"loadout/internal/model"
)

// importOutcome is what became of one imported server.
type importOutcome struct {
	SourceName string             `json:"sourceName"`
	Name       string             `json:"name"`
	Saved      bool               `json:"saved"`
	NeedsTrust bool               `json:"needsTrust"`
	Notes      []model.ImportNote `json:"notes"`
	Warnings   []model.Warning    `json:"warnings"`
	// Secrets were created for its credentials.
	Secrets []string `json:"secrets"`
	// Variables must be set on the execution host, since they stand for its credentials.
	Variables []string       `json:"variables"`
	Problem   *model.Problem `json:"problem,omitempty"`
}

// save stores one server. A refusal of that server is part of the outcome, so that the others are still tried.
func (o *importOptions) save(
	ctx context.Context, api *client.Client, found model.ImportedServer,
) (importOutcome, error) {
	outcome := importOutcome{
		SourceName: found.SourceName, Name: found.Server.Name, Notes: found.Notes,
		Warnings: []model.Warning{}, Secrets: []string{}, Variables: []string{},
	}
	server, err := o.create(ctx, api, found, &outcome)
	if err == nil {
		outcome.Saved, outcome.NeedsTrust, outcome.Warnings = !o.dryRun, server.NeedsTrust, server.Warnings
		return outcome, nil
	}
	problem, refused := errors.AsType[*model.Problem](err)
	if !refused {
		return outcome, err // The server may have been saved, so its secrets stay.
	}
	for _, name := range outcome.Secrets {
		if err := api.DeleteSecret(ctx, o.place, name); err != nil {
			return outcome, fmt.Errorf("%s was not saved, and its new secret %s is left over: %w",
				outcome.Name, name, err)
		}
	}
	outcome.Problem, outcome.Secrets, outcome.Variables = problem, []string{}, []string{}
	if problem.Status == http.StatusUnauthorized || problem.Status == http.StatusNotFound {
		return outcome, problem // The others would fare no better.
	}
	return outcome, nil
}

func (o *importOptions) create(
	ctx context.Context, api *client.Client, found model.ImportedServer, outcome *importOutcome,
) (*model.Server, error) {
	home, spec := model.Home{Scope: o.scope, Project: o.place.Project, Environment: o.place.Environment}, &found.Server
	if o.scope == model.PlatformScope {
		spec.Enabled = nil // It waits for "Trust and enable".
	}
	if o.dryRun || o.keepLiterals || len(found.Credentials) == 0 {
		return api.CreateServer(ctx, home, *spec, o.dryRun)
	}
	// No secret is stored for a server that cannot be.
	if _, err := api.CreateServer(ctx, home, *spec, true); err != nil {
		return nil, err
	}
	for row, credential := range credentialRows(&found) {
		if o.scope == model.PlatformScope { // It has no secrets of its own.
			variable := variableFor(credential)
			*row = model.Row{Name: row.Name, Value: model.HostPrefix + variable, Prefix: credential.Prefix}
			outcome.Variables = append(outcome.Variables, variable)
			continue
		}
		name, err := o.storeSecret(ctx, api, credential.Secret, model.SecretInput{
			Value: new(strings.TrimPrefix(row.Value, credential.Prefix)), Destinations: spec.Destinations(),
			Description: new("Imported with the server " + spec.Name),
		})
		if err != nil {
			return nil, err
		}
		*row = model.Row{Name: row.Name, Secret: name, Prefix: credential.Prefix}
		outcome.Secrets = append(outcome.Secrets, name)
	}
	return api.CreateServer(ctx, home, *spec, false)
}

// credentialRows yields the rows that hold a literal credential, for editing in place.
func credentialRows(found *model.ImportedServer) iter.Seq2[*model.Row, model.ImportedCredential] {
	return func(yield func(*model.Row, model.ImportedCredential) bool) {
		for field, row := range found.Server.Rows() {
			for _, credential := range found.Credentials {
				if credential.List == field.List && credential.Slot == row.Name && !yield(row, credential) {
					return
				}
			}
		}
	}
}

// variableFor names a host variable after the suggested secret, which is distinct for each server and slot.
func variableFor(credential model.ImportedCredential) string {
	name := strings.ToUpper(strings.ReplaceAll(credential.Secret, "-", "_"))
	if !model.IsVariable(name) || model.IsLoadoutVariable(name) {
		return "MCP_" + name
	}
	return name
}

// storeSecret saves a new secret under the suggested name or, if that is taken, a free one like it.
func (o *importOptions) storeSecret(
	ctx context.Context, api *client.Client, suggested string, input model.SecretInput,
) (string, error) {
	for name, n := suggested, 2; ; n++ {
		if err := api.CreateSecret(ctx, o.place, name, input); !client.HasStatus(err, http.StatusPreconditionFailed) {
			return name, err
		}
		suffix := fmt.Sprintf("_%d", n)
		name = suggested[:min(len(suggested), model.MaxNameBytes-len(suffix))] + suffix
	}
}
