package catalog

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/resolve"
	"loadout/internal/store"
)

// ApproveDestinations adds the destinations that a change introduces to the secrets that go there.
// Hosted ones that it redirects lapse, where the caller cannot approve them.
// after must be a draft: it is updated to match.
func ApproveDestinations(
	op *access.Operation, platform *resolve.Platform, before, after *resolve.Project,
) (Approvals, error) {
	if err := LapseRedirected(op, platform, before, after); err != nil {
		return nil, err
	}
	list := approvals(op.Caller, platform, before, after)
	// Written together, since on SQLite every launch waits meanwhile.
	changed := map[*model.Secret]string{}
	for _, approval := range list {
		place := model.Place{Project: after.Name, Environment: approval.environment.Name}
		approved, err := withDestinations(op, place, approval.secret, approval.destinations, changed)
		if err != nil {
			return nil, err
		}
		approval.environment.Secrets.Add(approved.Name, approved)
	}
	return list, op.SaveSecrets(after.Name, changed)
}

// Approvals are the destinations that one save adds to secrets.
type Approvals []approval

// Warnings announces the approvals at the rows that name their secrets. path is what precedes the rows in the request.
func (a Approvals) Warnings(path string, rows *model.Definition) []model.Warning {
	var warnings []model.Warning
	for field, row := range rows.Rows() {
		environments := map[string][]string{}
		for _, approval := range a {
			if strings.EqualFold(approval.secret.Name, row.Secret) {
				for _, destination := range approval.destinations {
					environments[destination] = append(environments[destination], approval.environment.Name)
				}
			}
		}
		for _, destination := range slices.Sorted(maps.Keys(environments)) {
			warnings = append(warnings, model.Warning{
				Field: path + field.String() + ".secret", Code: model.WarnNewDestination,
				Message: fmt.Sprintf("In %s, this save lets %s be %s, which is new for it.",
					model.FirstFew(environments[destination], spelledOut), row.Secret,
					resolve.SentTo(destination, field.List == model.KeyRow)),
			})
		}
	}
	return warnings
}

// nowhere is the destination of an unfinished URL, which has no origin yet.
const nowhere = ""

// approval is the destinations that a change adds to one secret.
type approval struct {
	environment  *resolve.Environment
	secret       *resolve.Secret
	destinations []string
}

// approvals lists the destinations that a change introduces, in each environment of after where the caller
// holds environments:secrets. What was already waiting for approval is not among them.
func approvals(caller *access.Caller, platform *resolve.Platform, before, after *resolve.Project) Approvals {
	var list Approvals
	shared := resolve.ChangedUses(resolve.Sides[*resolve.Platform]{Before: platform, After: platform},
		resolve.Sides[*resolve.Project]{Before: before, After: after})
	byProject := map[string][]string{}
	for key, uses := range shared.After {
		byProject[key] = introduced(shared.Before[key], uses)
	}
	for _, name := range slices.Sorted(maps.Keys(after.Environments)) {
		environment := after.Environments[name]
		own := resolve.ChangedUsesIn(before.Environments[name], environment)
		named := slices.AppendSeq(slices.Collect(maps.Keys(own.After)), maps.Keys(byProject))
		for _, key := range model.SortedSet(named) {
			secret := environment.Secrets[key]
			if secret == nil {
				continue
			}
			added := slices.Concat(introduced(own.Before[key], own.After[key]), byProject[key])
			destinations := lacking(secret, caller.User.ID, added)
			isSuited := len(own.After.Suited(&secret.Secret))+len(shared.After.Suited(&secret.Secret)) > 0
			if len(destinations) > 0 && isSuited &&
				caller.Can(model.ManageSecrets, model.Place{Project: after.Name, Environment: name}) {
				list = append(list, approval{environment, secret, destinations})
			}
		}
	}
	return list
}

// lacking returns those of some destinations that a secret, or a user's own value of it, does not have.
func lacking(secret *resolve.Secret, userID string, destinations []string) []string {
	missing := resolve.Without(destinations, secret.Destinations)
	if own := secret.ByUser[userID]; own != nil {
		missing = append(missing, resolve.Without(destinations, own.Destinations)...)
	}
	return resolve.Without(model.SortedSet(missing), []string{nowhere})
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
	changed := map[*model.Secret]string{}
	approved, err := withDestinations(op, place, secret, destinations, changed)
	if err != nil {
		return nil, err
	}
	return approved, op.SaveSecrets(place.Project, changed)
}

// withDestinations is AddDestinations, but leaves the secret itself in changed, with its environment, to be saved.
func withDestinations(
	op *access.Operation, place model.Place, secret *resolve.Secret, destinations []string,
	changed map[*model.Secret]string,
) (*resolve.Secret, error) {
	approved := *secret
	destinations = op.Approvable(place, secret.Name, destinations)
	extend := func(noun string, list *[]string) bool {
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
		changed[&approved.Secret] = place.Environment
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
