package resolve

import (
	"maps"
	"slices"

	"loadout/internal/model"
)

// Compare lists how today's preview differs from a task's snapshot: first the refs, then the exposed secrets.
func Compare(then *model.Snapshot, today model.Preview) []model.RefChange {
	now := today.Snapshot
	serverRef := func(server model.ResolvedServer) string { return server.Ref }
	secretName := func(secret model.ExposedSecret) string { return secret.Name }
	secrets := compare(then.Secrets, now.Secrets, now.WithheldSecrets, secretName)
	for i := range secrets {
		secrets[i].Secret = true
	}
	omitted := slices.Concat(now.Withheld, today.Unresolved)
	return append(compare(then.Servers, now.Servers, omitted, serverRef), secrets...)
}

func compare[T any](then, now []T, omitted []model.Omission, name func(T) string) []model.RefChange {
	type sides struct {
		name      string
		then, now any
	}
	pairs := map[string]sides{}
	for _, thing := range then {
		pairs[model.Fold(name(thing))] = sides{name: name(thing), then: thing}
	}
	for _, thing := range now {
		key := model.Fold(name(thing))
		pairs[key] = sides{name(thing), pairs[key].then, thing}
	}
	reasons := make(map[string][]model.Reason, len(omitted))
	for _, omission := range omitted {
		reasons[model.Fold(omission.Ref)] = omission.Reasons
	}

	var changes []model.RefChange
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		switch pair := pairs[key]; {
		case pair.then == nil:
			changes = append(changes, model.RefChange{Ref: pair.name, Kind: "added"})
		case pair.now == nil:
			changes = append(changes, model.RefChange{Ref: pair.name, Kind: "removed", Reasons: reasons[key]})
		default:
			if diff := model.Diff(pair.then, pair.now); len(diff) > 0 {
				changes = append(changes, model.RefChange{Ref: pair.name, Kind: "changed", Changes: diff})
			}
		}
	}
	return changes
}
