package projects

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"loadout/internal/access"
	"loadout/internal/budget"
	"loadout/internal/catalog"
	"loadout/internal/importer"
	"loadout/internal/model"
)

// PreviewImport reads the servers of a file and, given a destination, says what Import would do with each.
// It stores nothing and waits for no change. isElsewhere says that Loadout is on another machine than the caller.
func (s *Service) PreviewImport(
	ctx context.Context, caller *access.Caller, request *model.ImportRequest, isElsewhere bool,
) (preview model.ImportPreview, err error) {
	if err := request.Validate().Err(); err != nil {
		return preview, err
	}
	rule := (*access.Caller).RequireCatalog
	if request.HasDestination() {
		rule = imports(request)
	}
	if err := rule(caller); err != nil {
		return preview, err
	}
	found, entries, err := readImport(ctx, request, isElsewhere)
	if err != nil || !request.HasDestination() {
		return model.ImportPreview{Servers: found}, err
	}
	plan, err := s.planImport(ctx, caller, request, entries, isElsewhere)
	if err == nil {
		preview.Plan = plan.outcomes()
	}
	return preview, err
}

// Import saves servers with their secrets, has the environment ask for them and, if requested, trusts them.
// Each step is an operation of the one change, and takes its usual permission.
func (s *Service) Import(
	ctx context.Context, change access.Change, request *model.ImportRequest, isElsewhere bool,
) (*model.ImportResult, error) {
	if err := validateDestination(request); err != nil {
		return nil, err
	}
	var (
		rule    = imports(request)
		entries []model.ImportEntry
		plan    *importPlan
	)
	replan := func(caller *access.Caller) (err error) {
		if plan, err = s.planImport(ctx, caller, request, entries, isElsewhere); err != nil {
			return err
		}
		return plan.refusal()
	}
	// The plan is made before any lock is taken, and made again only if the configuration changes meanwhile.
	err := change.Prepare(ctx, rule, func(caller *access.Caller) (err error) {
		if _, entries, err = readImport(ctx, request, isElsewhere); err != nil {
			return err
		}
		return replan(caller)
	})
	if err != nil {
		return nil, err
	}
	err = change.Do(ctx, rule, func(op *access.Operation) error {
		op.Unchanged()
		c, err := s.contextOf(ctx, op.Caller, plan.place())
		if err != nil || plan.restsOn(c) {
			return err
		}
		return replan(op.Caller)
	})
	if err != nil {
		return nil, err
	}
	if err := s.saveImport(ctx, change.IfMatch(""), plan); err != nil {
		return nil, err
	}
	return access.Do(ctx, change, rule, func(op *access.Operation) (*model.ImportResult, error) {
		op.Unchanged()
		c, err := s.contextOf(ctx, op.Caller, plan.place())
		if err != nil {
			return nil, err
		}
		plan.explain(c)
		return &model.ImportResult{Servers: plan.outcomes()}, nil
	})
}

// TestImport tests the one remote server of a request as Import would save it, and saves nothing.
func (s *Service) TestImport(
	ctx context.Context, caller *access.Caller, request *model.ImportRequest, isElsewhere bool,
) (result model.TestResult, err error) {
	if err := validateDestination(request); err != nil {
		return result, err
	}
	rule := imports(request)
	if err := rule(caller); err != nil {
		return result, err
	}
	_, entries, err := readImport(ctx, request, isElsewhere)
	if err != nil {
		return result, err
	} else if len(entries) != 1 {
		return result, model.Invalid("servers", "a test takes one server, and there are %d", len(entries))
	}
	plan, err := s.planImport(ctx, caller, request, entries, isElsewhere)
	if err != nil {
		return result, err
	} else if err := plan.refusal(); err != nil {
		return result, err
	}
	server := plan.Servers[0]
	return s.catalog.TestDraft(ctx, caller, rule, catalog.Draft{
		Home: server.Home, Spec: server.Spec, Secrets: server.Credentials(), Trusted: request.Trust,
	})
}

func validateDestination(request *model.ImportRequest) error {
	faults := request.Validate()
	if !request.HasDestination() {
		faults.Addf("project", "name the project, or give the scope platform")
	}
	return faults.Err()
}

// imports is the rule for the destination. What only some servers need is part of the plan.
func imports(request *model.ImportRequest) access.Rule {
	return func(caller *access.Caller) error {
		home := request.Home(model.HTTP)
		err := catalog.Manages(home)(caller)
		if refusal, ok := errors.AsType[*model.Error](err); ok && caller.Can(model.ManageEnvServers, request.Place()) &&
			home.Scope == model.ProjectScope {
			refusal.Detail += fmt.Sprintf(" You may import remote servers into the environment %s instead.",
				request.Place().Environment)
		}
		if err != nil || !request.Trust {
			return err
		}
		return caller.Require(model.Installation, model.TrustServers)
	}
}

// readImport returns the chosen servers of a request: as they were found in its file, if it has one, and as entries.
func readImport(
	ctx context.Context, request *model.ImportRequest, isElsewhere bool,
) (found []model.ImportedServer, entries []model.ImportEntry, err error) {
	if request.Servers == nil {
		found, err = readFile(ctx, request, isElsewhere)
		entries = entriesOf(found)
	} else if entries, err = importer.Only(request.Only, request.Servers, namesOfEntry); isElsewhere {
		for i := range entries {
			if entries[i].Server.Delivery == "" {
				importer.DeliverLocally(&entries[i].Server)
			}
		}
	}
	if err != nil || !request.HasDestination() {
		return found, entries, err
	}
	if len(entries) > model.MaxImportedServers {
		return nil, nil, importTooLarge("servers", len(entries), model.MaxImportedServers)
	}
	if request.Replace && len(entries) > 1 {
		return nil, nil, model.Invalid("replace", "takes one server at a time")
	}
	count := 0
	for i := range entries {
		spec := &entries[i].Server
		count += len(spec.Args) + len(spec.Env) + len(spec.Headers) + len(spec.Variables)
		count += len(spec.Tools) + len(spec.DeniedTools)
	}
	if count > model.MaxImportedEntries {
		return nil, nil, importTooLarge("arguments, rows and tools", count, model.MaxImportedEntries)
	}
	const copies = 12 // A plan, its outcomes, the rows, the audit events, and the project before and after.
	return found, entries, budget.Claim(ctx, copies*model.SizeOf(entries))
}

// readFile returns the chosen servers of a request's file.
func readFile(ctx context.Context, request *model.ImportRequest, isElsewhere bool) ([]model.ImportedServer, error) {
	if err := importer.Reserve(request.Content, func(bytes int) error { return budget.Claim(ctx, bytes) }); err != nil {
		return nil, err
	}
	preview, err := importer.Parse(request.Filename, request.Content)
	if err != nil {
		return nil, err
	}
	found, err := importer.Only(request.Only, preview.Servers, namesOfFound)
	if isElsewhere {
		for i := range found {
			importer.DeliverLocally(&found[i].Server)
		}
	}
	return importer.MarkAlternatives(found, request.HasDestination() && len(request.Only) == 0), err
}

func namesOfFound(s model.ImportedServer) (name, inFile string) { return s.Server.Name, s.SourceName }
func namesOfEntry(e model.ImportEntry) (name, inFile string)    { return e.Server.Name, e.SourceName }

func entriesOf(found []model.ImportedServer) []model.ImportEntry {
	entries := make([]model.ImportEntry, len(found))
	for i, one := range found {
		entries[i] = model.ImportEntry{
			SourceName: one.SourceName, Server: one.Server, Prompts: one.Prompts, Notes: one.Notes,
			Alternative: one.Alternative,
		}
	}
	return entries
}

func importTooLarge(things string, count, limit int) error {
	return model.Errorf(model.KindTooLarge, "too_large",
		"One import saves at most %d %s, and this has %d. Choose some of its servers, or split the file.",
		limit, things, count)
}

// saveImport runs a plan's operations.
func (s *Service) saveImport(ctx context.Context, change access.Change, plan *importPlan) error {
	if len(plan.newRefs) > 0 {
		spec := plan.context.Environment.EnvironmentSpec
		spec.Additional = slices.Concat(spec.Additional, plan.newRefs)
		if _, err := s.UpdateEnvironment(ctx, change, plan.place(), spec); err != nil {
			return err
		}
	}
	if len(plan.Secrets) > 0 {
		if err := s.createSecrets(ctx, change, plan.place(), plan.Secrets); err != nil {
			return err
		}
	}
	if err := s.saveReplacements(ctx, change, plan); err != nil {
		return err
	}
	for _, home := range slices.Compact([]model.Home{plan.request.Home(model.HTTP), plan.request.Home(model.Stdio)}) {
		specs, trust := plan.savesIn(home)
		if len(specs) > 0 {
			if err := s.catalog.CreateServers(ctx, change, home, specs); err != nil {
				return err
			}
		}
		if len(trust) > 0 {
			if err := s.catalog.TrustServers(ctx, change, home, trust); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Service) saveReplacements(ctx context.Context, change access.Change, plan *importPlan) error {
	for _, name := range slices.Sorted(maps.Keys(plan.Rotations)) {
		input := model.SecretInput{Value: new(plan.Rotations[name])}
		if _, err := s.PutSecret(ctx, change, plan.place(), name, input); err != nil {
			return err
		}
	}
	for _, server := range plan.Servers {
		if !server.Replaces {
			continue
		}
		if _, err := s.catalog.UpdateServer(ctx, change, server.Home, server.Spec.Name, server.Spec); err != nil {
			return err
		}
	}
	return nil
}

// createSecrets is PutSecret for many that are new.
func (s *Service) createSecrets(
	ctx context.Context, change access.Change, place model.Place, planned []*importer.PlannedSecret,
) error {
	return change.Do(ctx, access.Needs(place, model.ManageSecrets), func(op *access.Operation) error {
		secrets, values := map[*model.Secret]string{}, map[*model.Secret]string{}
		ordered := make([]*model.Secret, len(planned))
		for i, wanted := range planned {
			secret := &model.Secret{
				Name: wanted.Name, Description: wanted.Description, Destinations: wanted.Destinations,
				Type: model.ValueSecret, AvailableFor: []model.Purpose{model.ForTasks},
			}
			faults := secret.Validate()
			if faults.Destinations(secret.Destinations); faults != nil {
				return model.Invalid("servers", "the secret %s cannot be made: %s", secret.Name, faults[0])
			}
			if ordered[i], secrets[secret] = secret, place.Environment; wanted.Value != "" {
				secret.Version, values[secret] = 1, wanted.Value
			}
		}
		if err := op.AddVersions(values); err != nil {
			return err
		}
		for _, secret := range ordered {
			op.RecordCreate(secretSubject(place, secret.Name), settingsOf(secret))
		}
		return op.SaveSecrets(place.Project, secrets)
	})
}
