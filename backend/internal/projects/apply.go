package projects

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"loadout/internal/access"
	"loadout/internal/budget"
	"loadout/internal/configfile"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

// Apply makes a project or, with no name, the platform as a file says. Each step is an operation of the one change,
// and takes its usual permission.
func (s *Service) Apply(
	ctx context.Context, change access.Change, name string, request *model.ApplyRequest,
) (*model.ApplyResult, error) {
	if err := request.Validate().Err(); err != nil {
		return nil, err
	}
	var (
		rule   = applies(name)
		file   *configfile.File
		target configfile.Target
		plan   *configfile.Plan
	)
	replan := func(caller *access.Caller) error {
		now, err := targetOf(ctx, caller, name, file)
		if err == nil && (plan == nil || now != target) {
			target = now
			plan, err = file.Compare(target, request)
		}
		return err
	}
	// The plan is made before any lock is taken, and made again only if the configuration changes meanwhile.
	err := change.Prepare(ctx, rule, func(caller *access.Caller) (err error) {
		claim := func(bytes int) error { return budget.Claim(ctx, bytes) }
		if file, err = configfile.Read(request.Filename, request.Content, claim); err != nil {
			return err
		}
		return replan(caller)
	})
	if err != nil {
		return nil, err
	}
	if request.CompareOnly || len(plan.Steps) == 0 {
		return &plan.ApplyResult, nil
	}
	err = change.Do(ctx, rule, func(op *access.Operation) error {
		op.Unchanged()
		return replan(op.Caller)
	})
	if err != nil {
		return nil, err
	}
	run := application{Service: s, change: change.IfMatch("").Approving(plan.Approvable), plan: plan, project: name}
	if err := run.save(ctx); err != nil {
		return nil, err
	}
	return &plan.ApplyResult, change.Do(ctx, access.Anyone, func(op *access.Operation) error {
		op.Unchanged()
		if err := run.addWarnings(ctx, op.Caller); err != nil || request.Force {
			return err
		}
		return run.requireNoRefusals(ctx, op.Caller)
	})
}

// applies is the rule for comparing a file with its target, or with nothing if the caller may create that.
func applies(project string) access.Rule {
	return func(caller *access.Caller) error {
		if project == "" || caller.Sees(whole(project)) {
			return seesAll(project)(caller)
		}
		err := caller.Require(model.Installation, model.CreateProjects)
		if refusal, ok := errors.AsType[*model.Error](err); ok && refusal.Code == "forbidden" {
			missing := model.NotFound("project", project)
			missing.Detail += fmt.Sprintf(" Creating it takes the permission %s.", model.CreateProjects)
			return missing
		}
		return err
	}
}

// targetOf returns what the caller may compare a file with. A project that they cannot see counts as missing.
func targetOf(
	ctx context.Context, caller *access.Caller, name string, file *configfile.File,
) (target configfile.Target, err error) {
	target.Name = name
	if name == "" {
		target.Platform, err = caller.Data.Platform(ctx)
		return target, err
	}
	if target.Project, err = viewedProject(ctx, caller, name); err == nil && !file.Platform && file.Project != name {
		target.Source, err = viewedProject(ctx, caller, file.Project)
	}
	return target, err
}

// viewedProject returns nil unless there is such a project, and the caller sees all of it.
func viewedProject(ctx context.Context, caller *access.Caller, name string) (*resolve.Project, error) {
	if !caller.Can(model.ViewProjects, whole(name)) {
		return nil, nil
	}
	project, err := caller.Data.Project(ctx, name)
	if model.IsKind(err, model.KindNotFound) {
		return nil, nil
	}
	return project, err
}

// addWarnings says, once all is saved, what the secrets lack that the file's new and changed things name.
func (a *application) addWarnings(ctx context.Context, caller *access.Caller) error {
	if a.project == "" {
		return nil
	}
	c, err := a.contextOf(ctx, caller, whole(a.project))
	if err != nil {
		return err
	}
	plan := a.plan
	warn := func(path string, warnings ...model.Warning) {
		for _, warning := range warnings {
			plan.Warnings = append(plan.Warnings, plan.Warn(path, warning))
		}
	}
	for _, home := range plan.Homes {
		for i, saved := range home.Secrets.Save {
			secret := c.Project.Environments[home.Environment].Secrets.Get(saved.Name)
			if secret.IsExposed() && !slices.Contains(secret.Destinations, model.TaskDestination) {
				warn(home.Secrets.Paths[i], model.Warning{Code: model.WarnSecretDestination, Message: fmt.Sprintf(
					"Tasks do not get %s until the destinations of the secret %s include %s.",
					secret.ExposeAs, secret.Name, model.TaskDestination)})
			}
			if secret.Version == 0 {
				warn(home.Secrets.Paths[i], model.Warning{Code: model.WarnSecretMissing, Message: fmt.Sprintf(
					"The secret %s has no shared value, so each user needs their own. To give it one: %s",
					saved.Name, home.Place().CommandOn("secrets set", saved.Name))})
			}
		}
		for i, saved := range home.Servers.Save {
			server := c.Project.ServersAt(home.Environment).Get(saved.Name)
			warn(home.Servers.Paths[i], c.SecretWarnings(home.Environment, "", &server.Definition, server)...)
		}
	}
	isKnown := func(warning model.Warning) bool { // The plan has those that follow from the file alone.
		return warning.Code == model.WarnLiteralCredential || warning.Code == model.WarnPrefixSpacing
	}
	for i, saved := range plan.Bindings.Save {
		warnings := describeBinding(c, *c.Project.Bindings.Get(saved.Ref)).Warnings
		warn(plan.Bindings.Paths[i], slices.DeleteFunc(warnings, isKnown)...)
	}
	return nil
}

// requireNoRefusals refuses a change for which launches would be. A dry run only says so.
// A new environment does not count: it has no launches to lose, and its secrets can have no values yet.
func (a *application) requireNoRefusals(ctx context.Context, caller *access.Caller) error {
	edit, err := a.change.Edit()
	if err != nil || edit == nil {
		return err
	}
	effects, err := a.catalog.EffectsOnLaunches(ctx, caller, edit.InOldEnvironments())
	if err != nil || effects == nil || effects.RefusedEnvironments == 0 && effects.Unchecked == "" {
		return err
	}
	if a.plan.NeedsForce = true; caller.Request.DryRun {
		return nil
	}
	return model.Errorf(model.KindConflict, "force_required",
		"Nothing was applied, since this takes force. %s", strings.Join(effects.Summary, " "))
}
