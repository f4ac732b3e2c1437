package projects

import (
	"cmp"
	"context"
	"slices"

	"loadout/internal/access"
	"loadout/internal/catalog"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

// PutSecret creates or updates a secret. A new value is a new version: active tasks keep the one that they pinned.
func (s *Service) PutSecret(ctx context.Context, caller *access.Caller, place model.Place, name string, input model.SecretInput) (saved *model.Secret, err error) {
	err = s.change(ctx, caller, place, model.ManageSecrets, func(change *access.Change, c *resolve.Context) error {
		view, current := viewSecrets(c), c.Environment.Secrets.Get(name)
		secret := resolve.Secret{Secret: model.Secret{
			Project: place.Project, Environment: place.Environment, Name: name, Type: model.ValueSecret, AvailableFor: []model.Purpose{model.ForTasks},
		}}
		var before *map[string]any
		if current != nil {
			secret, before = *current, new(settingsOf(&current.Secret))
		}
		wasExposed := secret.IsExposed()
		if err := applyInput(&secret.Secret, input, c.Environment).Err(); err != nil {
			return err
		}
		if !secret.IsEligible() && (current == nil || current.IsEligible()) {
			if err := view.requireUnused(name); err != nil {
				return err
			}
		}
		if current == nil && input.Destinations == nil {
			secret.Destinations = view.needed(&secret.Secret)
		}
		if err := setValue(change, &secret.Secret, input); err != nil {
			return err
		}
		if err := access.Put(change, secretSubject("secret", &secret.Secret), &secret.Secret, before, new(settingsOf(&secret.Secret))); err != nil {
			return err
		}
		var introduced []string
		if secret.IsExposed() && !wasExposed {
			introduced = []string{model.TaskDestination}
		}
		approved, err := catalog.AddDestinations(change, &secret, introduced)
		if err == nil {
			saved = view.describe(approved)
		}
		return err
	})
	return saved, err
}

// applyInput copies the settings that the input gives, and lists what is wrong with the result.
func applyInput(secret *model.Secret, input model.SecretInput, environment *resolve.Environment) model.Faults {
	var faults model.Faults
	if secret.Type == model.FileSecret && input.Type == model.ValueSecret && input.Value == nil && secret.VersionID != "" {
		faults.Addf("value", "give the value again to turn a file into a value")
	}
	secret.Type = cmp.Or(input.Type, secret.Type)
	secret.Description = *cmp.Or(input.Description, &secret.Description)
	secret.ExposeAs = *cmp.Or(input.ExposeAs, &secret.ExposeAs)
	if input.AvailableFor != nil {
		secret.AvailableFor = slices.Compact(input.AvailableFor)
	}
	if input.Destinations != nil {
		secret.Destinations = faults.Destinations(input.Destinations)
	}
	if input.Value != nil {
		faults.SecretValue(secret.Type, *input.Value)
		if input.RemoveValue {
			faults.Addf("removeValue", "cannot go with a new value")
		}
	}
	for _, other := range environment.Secrets {
		if secret.ExposeAs != "" && other.ExposeAs == secret.ExposeAs && other.Name != secret.Name && slices.ContainsFunc(secret.AvailableFor, other.IsFor) {
			faults.Addf("exposeAs", "the secret %s is already exposed as %s", other.Name, other.ExposeAs)
		}
	}
	return append(faults, secret.Validate()...)
}

func setValue(change *access.Change, secret *model.Secret, input model.SecretInput) (err error) {
	switch {
	case input.Value != nil:
		secret.Version++
		secret.VersionID, err = change.ReplaceVersion(secret.VersionID, *input.Value)
	case input.RemoveValue:
		err, secret.VersionID = change.RetireVersion(secret.VersionID), ""
	}
	return err
}
