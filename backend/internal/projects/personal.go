package projects

import (
	"context"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

// personalSettings is what the audit log says of a personal value.
type personalSettings struct {
	Destinations []string `json:"destinations"`
	Version      int      `json:"version"`
}

// PutPersonal sets the caller's own value of a secret, or confirms where it may go.
func (s *Service) PutPersonal(ctx context.Context, caller *access.Caller, place model.Place, name string, input model.PersonalInput) (saved *model.Secret, err error) {
	err = s.change(ctx, caller, place, model.CreateTasks, func(change *access.Change, c *resolve.Context) error {
		secret, err := c.Environment.Secrets.Find("secret", name)
		if err != nil {
			return err
		}
		own := model.PersonalSecret{Project: place.Project, Environment: place.Environment, Name: secret.Name, UserID: c.UserID, Destinations: secret.Destinations}
		var (
			before *personalSettings
			faults model.Faults
		)
		if current := secret.ByUser[c.UserID]; current != nil {
			own, before = current.PersonalSecret, &personalSettings{current.Destinations, current.Version}
		} else if input.Value == nil {
			faults.Addf("value", "you have no personal value yet, so give one")
		}
		if input.Value != nil {
			faults.SecretValue(secret.Type, *input.Value)
		}
		if input.Destinations != nil {
			own.Destinations = faults.Destinations(input.Destinations)
		}
		if err := faults.Err(); err != nil {
			return err
		}
		if input.Value != nil {
			own.Version++
			if own.VersionID, err = change.ReplaceVersion(own.VersionID, *input.Value); err != nil {
				return err
			}
		}
		err = access.Put(change, secretSubject("personal-secret", &secret.Secret), &own, before, &personalSettings{own.Destinations, own.Version})
		saved = viewSecrets(c).describe(&resolve.Secret{Secret: secret.Secret, ByUser: map[string]*resolve.PersonalSecret{c.UserID: {PersonalSecret: own}}})
		return err
	})
	return saved, err
}

// DeletePersonal removes the caller's own value, so that their new tasks get the shared one.
func (s *Service) DeletePersonal(ctx context.Context, caller *access.Caller, place model.Place, name string) error {
	return s.change(ctx, caller, place, model.CreateTasks, func(change *access.Change, c *resolve.Context) error {
		secret := c.Environment.Secrets.Get(name)
		if secret == nil || secret.ByUser[c.UserID] == nil {
			return model.NotFound("personal value of", name)
		}
		own := &secret.ByUser[c.UserID].PersonalSecret
		if err := change.RetireVersion(own.VersionID); err != nil {
			return err
		}
		return change.Remove(secretSubject("personal-secret", &secret.Secret), own, personalSettings{own.Destinations, own.Version})
	})
}
