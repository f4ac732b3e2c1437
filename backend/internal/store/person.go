package store

import (
	"context"

	"gorm.io/gorm"

	"loadout/internal/model"
	"loadout/internal/resolve"
)

func personTopic(userID string) Topic { return OwnerTopic(model.Owner{UserID: userID}) }

// Person returns what a user brings to every project.
func (r Reader) Person(ctx context.Context, userID string) (resolve.Person, error) {
	load := func(ctx context.Context, r Reader) (person resolve.Person, err error) {
		err = r.consistently(ctx, personTopic(userID), func(db *gorm.DB) (err error) {
			person, err = r.store.readPerson(db, userID)
			return err
		})
		return person, err
	}
	person, err := r.store.people.Get(ctx, r, userID, load, personTopic(userID))
	if err != nil {
		return person, err
	}
	person.Connections, err = r.Connections(ctx, model.Owner{UserID: userID})
	return person, err
}

func (s *Store) readPerson(db *gorm.DB, userID string) (resolve.Person, error) {
	var (
		values      []*userSecretRow
		delegations []*delegationRow
	)
	for _, rows := range []any{&values, &delegations} {
		if err := find(db.Where("user_id = ?", userID), rows); err != nil {
			return resolve.Person{}, err
		}
	}
	facts, err := s.readFacts(db, mapped(values, func(row *userSecretRow) string { return row.VersionID }))
	person := resolve.Person{Values: resolve.Values{}, Delegations: map[string]bool{}}
	for _, row := range values {
		person.Values.Add(row.Name, row.value(facts[row.VersionID]))
	}
	for _, row := range delegations {
		person.Delegations[row.Project] = true
	}
	return person, err
}
