package projects

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"loadout/internal/access"
	"loadout/internal/configfile"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

// application runs the operations of a plan.
type application struct {
	*Service
	change  access.Change
	plan    *configfile.Plan
	project string
	// err is the first refusal, with its line.
	err error
}

// save runs them in an order in which each passes its own checks: a thing is saved before whatever names it,
// and deleted after. Most take many things at once, since each copies the configuration that it changes.
func (a *application) save(ctx context.Context) error {
	plan, change, project := a.plan, a.change, a.project
	a.saveProject(ctx)
	a.saveEnvironments(ctx)
	saveEach(a, plan.Profiles, func(spec model.ProfileSpec) error { return a.putProfile(ctx, spec) })
	saveEach(a, plan.Packages, func(attached model.ConfiguredPackage) error {
		return errorOf(a.Attach(ctx, change, project, attached.Name, attached.AttachmentSpec))
	})
	saveEach(a, plan.AttachedProfiles, func(attached configfile.ProfileName) error {
		return errorOf(a.AttachProfile(ctx, change, project, attached.Name))
	})
	environments, shared := plan.Homes[:len(plan.Homes)-1], plan.Homes[len(plan.Homes)-1]
	a.inEachHome(environments, func(home configfile.HomePlan) {
		saveAll(a, home.Secrets, func(secrets []model.ConfiguredSecret) error {
			return a.putSecrets(ctx, change, home.Place(), secrets, interimSecrets)
		})
		a.deleteServers(ctx, home) // No binding targets an environment's servers, and it has room for only so many.
		a.saveServers(ctx, home)
	})
	a.saveServers(ctx, shared)
	saveAll(a, plan.Bindings, func(bindings []model.ConfiguredBinding) error {
		return a.PutBindings(ctx, change, project, bindings)
	})

	deleteAll(a, plan.Bindings, func(refs ...string) error { return a.DeleteBindings(ctx, change, project, refs...) })
	a.deleteServers(ctx, shared)
	deleteEach(a, plan.Packages, func(name string) error { return a.Detach(ctx, change, project, name) })
	deleteEach(a, plan.AttachedProfiles, func(name string) error { return a.DetachProfile(ctx, change, project, name) })
	deleteEach(a, plan.Profiles, func(name string) error { return a.catalog.DeleteProfile(ctx, change, name) })
	deleted := plan.Environments.Delete
	a.inEach(deleted, func(i int) {
		a.do(plan.Environments.Path, func() error { return a.DeleteEnvironment(ctx, change, a.place(deleted[i])) })
	})
	a.inEachHome(environments, func(home configfile.HomePlan) {
		deleteAll(a, home.Secrets, func(names ...string) error {
			return a.DeleteSecrets(ctx, change, home.Place(), names...)
		})
		a.settleSecrets(ctx, home)
		a.saveTrust(ctx, home)
	})
	a.saveTrust(ctx, shared)
	return a.err
}

// inEach runs operations that each concern only one of some environments.
func (a *application) inEach(environments []string, do func(int)) {
	if a.err == nil && len(environments) > 0 {
		a.err = a.change.InEachEnvironment(a.project, environments, func(i int) error {
			do(i)
			return a.err
		})
	}
}

func (a *application) inEachHome(homes []configfile.HomePlan, do func(configfile.HomePlan)) {
	names := make([]string, len(homes))
	for i, home := range homes {
		names[i] = home.Environment
	}
	a.inEach(names, func(i int) { do(homes[i]) })
}

// do runs an operation on what the file has at a path, unless an earlier one has failed.
func (a *application) do(path string, operation func() error) {
	if a.err == nil {
		a.err = a.plan.Blame(path, operation())
	}
}

func (a *application) place(environment string) model.Place {
	return model.Place{Project: a.project, Environment: environment}
}

func errorOf[T any](_ T, err error) error { return err }

func saveEach[T any](a *application, edits configfile.Edits[T], save func(T) error) {
	for i, thing := range edits.Save {
		a.do(edits.Paths[i], func() error { return save(thing) })
	}
}

func saveAll[T any](a *application, edits configfile.Edits[T], save func([]T) error) {
	if a.err != nil || len(edits.Save) == 0 {
		return
	}
	err := save(edits.Save)
	item, _ := errors.AsType[model.ItemError](err) // A missing permission is about the first as much as any.
	a.err = a.plan.Blame(edits.Paths[item.Index], err)
}

func deleteEach[T any](a *application, edits configfile.Edits[T], remove func(name string) error) {
	for _, name := range edits.Delete {
		a.do(edits.Path, func() error { return remove(name) })
	}
}

func deleteAll[T any](a *application, edits configfile.Edits[T], remove func(names ...string) error) {
	if len(edits.Delete) > 0 {
		a.do(edits.Path, func() error { return remove(edits.Delete...) })
	}
}

func (a *application) saveProject(ctx context.Context) {
	plan := a.plan
	if plan.Settings == nil {
		return
	}
	a.do("", func() error {
		if !plan.IsNew {
			return errorOf(a.UpdateProject(ctx, a.change, a.project, *plan.Settings))
		}
		_, err := a.CreateProject(ctx, a.change, *plan.Settings)
		isDefault := func(spec model.EnvironmentSpec) bool { return spec.Name == model.DefaultEnvironment }
		keepsDefault := plan.Configuration.Environments == nil || slices.ContainsFunc(plan.Environments.Save, isDefault)
		if err != nil || keepsDefault {
			return err
		}
		return a.DeleteEnvironment(ctx, a.change, a.place(model.DefaultEnvironment))
	})
}

func (a *application) saveEnvironments(ctx context.Context) {
	edits := a.plan.Environments
	names := make([]string, len(edits.Save))
	for i, spec := range edits.Save {
		names[i] = spec.Name
	}
	a.inEach(names, func(i int) { a.do(edits.Paths[i], func() error { return a.putEnvironment(ctx, edits.Save[i]) }) })
}

func (a *application) putEnvironment(ctx context.Context, spec model.EnvironmentSpec) error {
	if a.plan.Environments.Existing[spec.Name] || a.plan.IsNew && spec.Name == model.DefaultEnvironment {
		return errorOf(a.UpdateEnvironment(ctx, a.change, a.place(spec.Name), spec))
	}
	return errorOf(a.CreateEnvironment(ctx, a.change, a.project, spec))
}

func (a *application) putProfile(ctx context.Context, spec model.ProfileSpec) error {
	if a.plan.Profiles.Existing[spec.Name] {
		return errorOf(a.catalog.UpdateProfile(ctx, a.change, spec.Name, spec))
	}
	return errorOf(a.catalog.CreateProfile(ctx, a.change, spec))
}

func (a *application) saveServers(ctx context.Context, home configfile.HomePlan) {
	saveAll(a, home.Servers, func(specs []model.ServerSpec) error {
		return a.catalog.PutServers(ctx, a.change, home.Home, specs)
	})
}

func (a *application) deleteServers(ctx context.Context, home configfile.HomePlan) {
	deleteAll(a, home.Servers, func(names ...string) error {
		return a.catalog.DeleteServers(ctx, a.change, home.Home, names...)
	})
}

// interimSecrets holds back the settings that must wait until the old rows and secrets have gone: those that would
// make a secret suit fewer rows, and a variable that another secret still has.
func interimSecrets(environment *resolve.Environment, secrets []model.ConfiguredSecret) []model.ConfiguredSecret {
	exposed := map[string]bool{}
	for _, secret := range environment.Secrets {
		exposed[secret.ExposeAs] = true
	}
	secrets = slices.Clone(secrets)
	for i := range secrets {
		wanted := &secrets[i]
		current := cmp.Or(environment.Secrets.Get(wanted.Name), &resolve.Secret{})
		if wanted.ExposeAs != current.ExposeAs && exposed[wanted.ExposeAs] {
			wanted.ExposeAs = ""
		}
		final := model.Secret{Type: wanted.Type, AvailableFor: wanted.AvailableFor}
		if current.Suits(true) && !final.Suits(true) || current.Suits(false) && !final.Suits(false) {
			wanted.Type, wanted.AvailableFor = current.Type, current.AvailableFor
		}
	}
	return secrets
}

// settleSecrets gives secrets the settings that were held back.
func (a *application) settleSecrets(ctx context.Context, home configfile.HomePlan) {
	if a.err != nil || len(home.AllSecrets) == 0 {
		return
	}
	unsettled := configfile.Edits[model.ConfiguredSecret]{}
	a.err = a.change.Do(ctx, access.Anyone, func(op *access.Operation) error {
		if op.Unchanged(); !op.Caller.Can(model.ManageSecrets, home.Place()) {
			return nil // Then nothing was held back.
		}
		c, err := a.contextOf(ctx, op.Caller, home.Place())
		if err != nil {
			return err
		}
		unsettled = home.Unsettled(c.Environment, sync.OnceValue(c.SecretUses))
		return nil
	})
	saveAll(a, unsettled, func(secrets []model.ConfiguredSecret) error {
		return a.putSecrets(ctx, a.change, home.Place(), secrets, nil)
	})
}

func (a *application) saveTrust(ctx context.Context, home configfile.HomePlan) {
	if len(home.Trust) > 0 {
		a.do(home.TrustPath, func() error { return a.catalog.TrustServers(ctx, a.change, home.Home, home.Trust) })
	}
	if len(home.Distrust) > 0 {
		a.do(home.TrustPath, func() error { return a.catalog.Distrust(ctx, a.change, home.Home, home.Distrust...) })
	}
}
