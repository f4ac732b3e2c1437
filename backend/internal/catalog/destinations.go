package catalog

import (
	"maps"
	"slices"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/resolve"
	"loadout/internal/store"
)

// ApproveDestinations adds the destinations that a change introduces to the secrets that go there,
// in each environment where the caller holds environments:secrets. What was already waiting for
// approval keeps waiting. after must be a draft: it is updated to match.
func ApproveDestinations(change *access.Change, platform *resolve.Platform, before, after *resolve.Project) error {
	for _, name := range slices.Sorted(maps.Keys(after.Environments)) {
		if !change.Caller.Can(model.ManageSecrets, model.Place{Project: after.Name, Environment: name}) {
			continue
		}
		environment := after.Environments[name]
		then := (&resolve.Context{Platform: platform, Project: before, Environment: before.Environments[name]}).SecretUses()
		for secretName, uses := range (&resolve.Context{Platform: platform, Project: after, Environment: environment}).SecretUses() {
			secret := environment.Secrets.Get(secretName)
			if secret == nil || !secret.IsEligible() {
				continue
			}
			approved, err := AddDestinations(change, secret, introduced(then[secretName], uses))
			if err != nil {
				return err
			}
			environment.Secrets.Add(secretName, approved)
		}
	}
	return nil
}

func introduced(before, after []model.SecretUse) []string {
	type user struct{ kind, name string }
	had := make(map[user][]string, len(before))
	for _, use := range before {
		had[user{use.Kind, use.Name}] = use.Destinations
	}
	var destinations []string
	for _, use := range after {
		destinations = append(destinations, resolve.Without(use.Destinations, had[user{use.Kind, use.Name}])...)
	}
	return destinations
}

// AddDestinations approves destinations for a secret, and for the caller's own personal value since
// the choice is theirs. It returns the secret as it then is.
func AddDestinations(change *access.Change, secret *resolve.Secret, destinations []string) (*resolve.Secret, error) {
	approved := *secret
	place := model.Place{Project: secret.Project, Environment: secret.Environment}
	add := func(noun string, row store.Row, list *[]string) error {
		if len(resolve.Without(destinations, *list)) == 0 {
			return nil
		}
		extended := model.SortedSet(slices.Concat(*list, destinations))
		change.Record(access.Subject{Noun: noun, Name: secret.Name, Place: place}, "update", model.Change{Field: "destinations", Before: *list, After: extended})
		*list = extended
		return change.Save(row)
	}
	if err := add("secret", &approved.Secret, &approved.Destinations); err != nil {
		return nil, err
	}
	userID := change.Caller.User.ID
	if secret.ByUser[userID] == nil {
		return &approved, nil
	}
	own := *secret.ByUser[userID]
	approved.ByUser = maps.Clone(secret.ByUser)
	approved.ByUser[userID] = &own
	return &approved, add("personal-secret", &own.PersonalSecret, &own.Destinations)
}
