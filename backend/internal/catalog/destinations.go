package catalog

import (
	"maps"
	"slices"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/resolve"
	"loadout/internal/store"
)

// ApproveDestinations adds the destinations that a change introduces to the secrets that go there.
// after must be a draft: it is updated to match.
func ApproveDestinations(op *access.Operation, platform *resolve.Platform, before, after *resolve.Project) error {
	for _, approval := range approvals(op.Caller, platform, before, after) {
		place := model.Place{Project: after.Name, Environment: approval.environment.Name}
		approved, err := AddDestinations(op, place, approval.secret, approval.destinations)
		if err != nil {
			return err
		}
		approval.environment.Secrets.Add(approved.Name, approved)
	}
	return nil
}

// approval is the destinations that a change adds to one secret.
type approval struct {
	environment  *resolve.Environment
	secret       *resolve.Secret
	destinations []string
}

// approvals lists the destinations that a change introduces, in each environment of after where the caller
// holds environments:secrets. What was already waiting for approval is not among them.
func approvals(caller *access.Caller, platform *resolve.Platform, before, after *resolve.Project) []approval {
	var list []approval
	for _, name := range slices.Sorted(maps.Keys(after.Environments)) {
		if !caller.Can(model.ManageSecrets, model.Place{Project: after.Name, Environment: name}) {
			continue
		}
		environment := after.Environments[name]
		then := secretUses(platform, before, name)
		for secretName, uses := range secretUses(platform, after, name) {
			if secret := environment.Secrets.Get(secretName); secret != nil && secret.IsEligible() {
				list = append(list, approval{environment, secret, introduced(then[secretName], uses)})
			}
		}
	}
	return list
}

func secretUses(platform *resolve.Platform, project *resolve.Project, environment string) map[string][]model.SecretUse {
	c := resolve.Context{Platform: platform, Project: project, Environment: project.Environments[environment]}
	return c.SecretUses()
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
func AddDestinations(
	op *access.Operation, place model.Place, secret *resolve.Secret, destinations []string,
) (*resolve.Secret, error) {
	approved := *secret
	extend := func(noun string, list *[]string) (changed bool) {
		if len(resolve.Without(destinations, *list)) == 0 {
			return false
		}
		before := *list
		*list = model.SortedSet(slices.Concat(before, destinations))
		subject := access.Subject{Noun: noun, Name: secret.Name, Place: place}
		op.Record(subject, "update", model.Change{Field: "destinations", Before: before, After: *list})
		return true
	}
	if extend("secret", &approved.Destinations) {
		if err := op.SaveSecret(place, &approved.Secret); err != nil {
			return nil, err
		}
	}
	userID := op.Caller.User.ID
	if secret.ByUser[userID] == nil {
		return &approved, nil
	}
	own := *secret.ByUser[userID]
	if !extend("personal-secret", &own.Destinations) {
		return &approved, nil
	}
	approved.ByUser = maps.Clone(secret.ByUser)
	approved.ByUser[userID] = &own
	key := store.PersonalKey{Place: place, Secret: secret.Name, UserID: userID}
	return &approved, op.SavePersonal(key, &own.PersonalSecret)
}
