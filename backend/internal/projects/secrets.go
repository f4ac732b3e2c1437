package projects

import (
	"context"
	"maps"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

// secretsView describes an environment's secrets to one user.
type secretsView struct {
	userID string
	uses   map[string][]model.SecretUse
}

func viewSecrets(c *resolve.Context) secretsView { return secretsView{c.UserID, c.SecretUses()} }

// needed lists where a secret's uses send it.
func (v secretsView) needed(secret *model.Secret) []string {
	var destinations []string
	for _, use := range v.uses[model.Fold(secret.Name)] {
		destinations = append(destinations, use.Destinations...)
	}
	if secret.IsExposed() {
		destinations = append(destinations, model.TaskDestination)
	}
	return model.SortedSet(destinations)
}

func (v secretsView) describe(stored *resolve.Secret) *model.Secret {
	secret := stored.Secret
	needed := v.needed(&secret)
	secret.HasValue, secret.Eligible = secret.VersionID != "", secret.IsEligible()
	secret.UsedBy, secret.PendingDestinations = v.uses[model.Fold(secret.Name)], resolve.Without(needed, secret.Destinations)
	if own := stored.ByUser[v.userID]; own != nil {
		secret.Personal = new(own.PersonalSecret)
		secret.Personal.PendingDestinations = resolve.Without(needed, own.Destinations)
	}
	return &secret
}

// visibleSecrets returns an environment's secrets, or only those that rows may name, which is all that environments:mcp-servers shows.
func (s *Service) visibleSecrets(ctx context.Context, caller *access.Caller, place model.Place, eligibleOnly bool) (resolve.Named[resolve.Secret], secretsView, error) {
	c, err := s.view(ctx, caller, place, model.ManageSecrets, model.CreateTasks, model.ManageEnvServers)
	if err != nil {
		return nil, secretsView{}, err
	}
	secrets := c.Environment.Secrets
	if eligibleOnly || !caller.CanAny(place, model.ViewProjects, model.ManageSecrets, model.CreateTasks) {
		secrets = maps.Clone(secrets)
		maps.DeleteFunc(secrets, func(_ string, secret *resolve.Secret) bool { return !secret.IsEligible() })
	}
	return secrets, viewSecrets(c), nil
}

// Secrets lists an environment's secrets.
func (s *Service) Secrets(ctx context.Context, caller *access.Caller, place model.Place, eligibleOnly bool, query model.PageQuery) (model.Page[*model.Secret], error) {
	secrets, view, err := s.visibleSecrets(ctx, caller, place, eligibleOnly)
	return model.MapPage(secrets.Page(query), view.describe), err
}

// Secret describes a secret.
func (s *Service) Secret(ctx context.Context, caller *access.Caller, place model.Place, name string) (*model.Secret, error) {
	secrets, view, err := s.visibleSecrets(ctx, caller, place, false)
	if err != nil {
		return nil, err
	}
	secret, err := secrets.Find("secret", name)
	if err != nil {
		return nil, err
	}
	return view.describe(secret), nil
}

// DeleteSecret removes a secret that nothing names. Active tasks keep the versions that they pinned.
func (s *Service) DeleteSecret(ctx context.Context, caller *access.Caller, place model.Place, name string) error {
	return s.change(ctx, caller, place, model.ManageSecrets, func(change *access.Change, c *resolve.Context) error {
		secret, err := c.Environment.Secrets.Find("secret", name)
		if err != nil {
			return err
		}
		if err := change.Removing(secretSubject("secret", &secret.Secret), &secret.Stamp, settingsOf(&secret.Secret)); err != nil {
			return err
		}
		if secret.IsEligible() {
			if err := viewSecrets(c).requireUnused(secret.Name); err != nil {
				return err
			}
		}
		return change.DeleteSecret(&secret.Secret)
	})
}

func (v secretsView) requireUnused(name string) error {
	var users []string
	for _, use := range v.uses[model.Fold(name)] {
		users = append(users, use.Name+" ("+use.Kind+")")
	}
	if len(users) == 0 {
		return nil
	}
	return model.InUse("secret "+name, "definition", users, "While a row names it, it must stay a value that is available for tasks.")
}

func secretSubject(noun string, secret *model.Secret) access.Subject {
	return access.Subject{Noun: noun, Name: secret.Name, Place: model.Place{Project: secret.Project, Environment: secret.Environment}}
}

// settingsOf is what the audit log says of a secret.
func settingsOf(secret *model.Secret) map[string]any {
	return map[string]any{
		"description": secret.Description, "type": secret.Type, "availableFor": secret.AvailableFor, "exposeAs": secret.ExposeAs,
		"destinations": secret.Destinations, "version": secret.Version, "hasValue": secret.VersionID != "",
	}
}

// BuildSecrets returns the values of an environment's build secrets, and records that the caller got them.
func (s *Service) BuildSecrets(ctx context.Context, caller *access.Caller, place model.Place) (build model.BuildSecrets, err error) {
	if caller.Request.DryRun {
		return build, model.Invalid("dryRun", "reading build secrets is always audited, so it has no dry run")
	}
	err = s.change(ctx, caller, place, model.ReadBuildSecrets, func(change *access.Change, c *resolve.Context) error {
		var exposed []model.ExposedSecret
		exposed, build.Withheld = c.Exposed(model.ForBuild)
		pins := make([]model.SecretPin, len(exposed))
		for i, secret := range exposed {
			pins[i] = secret.SecretPin
		}
		versions, err := s.store.SecretValues(ctx, pins)
		if err != nil {
			return err
		}
		change.Record(environmentSubject(place), "build", model.Change{Field: "secrets", After: pins})
		build.Secrets, err = model.Deliver(exposed, versions)
		return err
	})
	return build, err
}
