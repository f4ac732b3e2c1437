package store

import (
	"context"
	"slices"

	"loadout/internal/model"
	"loadout/internal/resolve"
)

type secretRow struct {
	Project      string `gorm:"primaryKey"`
	Environment  string `gorm:"primaryKey"`
	Name         string `gorm:"primaryKey"`
	Description  string
	Type         model.SecretType
	AvailableFor []model.Purpose `gorm:"serializer:json"`
	ExposeAs     string
	Destinations []string `gorm:"serializer:json"`
	Version      int
	VersionID    string
	Stamp        stampColumns `gorm:"embedded"`
}

func (secretRow) TableName() string { return "secrets" }

// resolved returns the secret with no personal values. facts describes values by their versions.
func (r *secretRow) resolved(facts map[string]model.ValueFacts) *resolve.Secret {
	secret := model.Secret{
		Name: r.Name, Description: r.Description, Type: r.Type, AvailableFor: r.AvailableFor, ExposeAs: r.ExposeAs,
		Destinations: r.Destinations, Version: r.Version, VersionID: r.VersionID, Stamp: model.Stamp(r.Stamp),
	}
	return &resolve.Secret{Secret: secret, Facts: facts[r.VersionID], ByUser: map[string]*resolve.PersonalSecret{}}
}

// SaveSecret creates or replaces a secret of an environment, and stamps it. ReplaceVersion stores its value.
func (tx *Tx) SaveSecret(place model.Place, s *model.Secret) error {
	return tx.SaveSecrets(place.Project, map[*model.Secret]string{s: place.Environment})
}

// SaveSecrets is SaveSecret for many of a project, each with its environment. It takes a fraction of the time.
func (tx *Tx) SaveSecrets(project string, environments map[*model.Secret]string) error {
	var rows []secretRow
	for s, environment := range environments {
		rows = append(rows, secretRow{
			Project: project, Environment: environment, Name: s.Name, Description: s.Description,
			Type: s.Type, AvailableFor: s.AvailableFor, ExposeAs: s.ExposeAs, Destinations: s.Destinations,
			Version: s.Version, VersionID: s.VersionID, Stamp: tx.restamp(&s.Stamp),
		})
	}
	write := func() error { return saveAll(tx, rows, projectTopic(project)) }
	return tx.amend(project, write, func(d *draft) error { return tx.repeatSecrets(d, rows) })
}

func (tx *Tx) repeatSecrets(d *draft, rows []secretRow) error {
	facts, err := tx.store.readFacts(tx.db, mapped(rows, func(row secretRow) string { return row.VersionID }))
	for _, row := range rows {
		secrets := d.project.Environments[row.Environment].Secrets
		secret := row.resolved(facts)
		if current := secrets.Get(row.Name); current != nil {
			secret.ByUser = current.ByUser
		}
		replace(d, secrets, row.Name, secret)
		d.store(secret.Facts.Bytes)
	}
	return err
}

// DeleteSecrets removes secrets with everyone's personal values. Pinned versions outlive them.
func (tx *Tx) DeleteSecrets(place model.Place, names []string) error {
	const these = "project = ? AND environment = ? AND name IN ?"
	if err := tx.configure(projectTopic(place.Project)); err != nil {
		return err
	}
	for some := range slices.Chunk(names, rowsPerInsert) {
		if err := tx.retireSecrets(these, place.Project, place.Environment, some); err != nil {
			return err
		}
		result := tx.db.Where(these, place.Project, place.Environment, some).Delete(&secretRow{})
		if err := tx.wrote("delete secrets", result); err != nil {
			return err
		}
	}
	return nil
}

// PersonalKey identifies one user's own value of a secret.
type PersonalKey struct {
	model.Place
	Secret, UserID string
}

type personalRow struct {
	Project      string   `gorm:"primaryKey"`
	Environment  string   `gorm:"primaryKey"`
	Name         string   `gorm:"primaryKey"`
	UserID       string   `gorm:"primaryKey"`
	Destinations []string `gorm:"serializer:json"`
	Version      int
	VersionID    string
	Stamp        stampColumns `gorm:"embedded"`
}

func (personalRow) TableName() string { return "personal_secrets" }

func (k PersonalKey) row() *personalRow {
	return &personalRow{Project: k.Project, Environment: k.Environment, Name: k.Secret, UserID: k.UserID}
}

func (r *personalRow) personal() model.PersonalSecret {
	return model.PersonalSecret{
		Destinations: r.Destinations, Version: r.Version, VersionID: r.VersionID, Stamp: model.Stamp(r.Stamp),
	}
}

// HasPersonal reports whether there is such a value, whatever the letter case of the secret's name.
func (r Reader) HasPersonal(ctx context.Context, key PersonalKey) (bool, error) {
	const same = "user_id = ? AND project = ? AND environment = ? AND lower(name) = ?"
	query := r.query(ctx).Where(same, key.UserID, key.Project, key.Environment, model.Fold(key.Secret))
	return exists[personalRow](query)
}

// SavePersonal creates or replaces a personal value, and stamps it. ReplaceVersion stores the value itself.
func (tx *Tx) SavePersonal(key PersonalKey, own *model.PersonalSecret) error {
	row := key.row()
	row.Destinations, row.Version, row.VersionID = own.Destinations, own.Version, own.VersionID
	row.Stamp = tx.restamp(&own.Stamp)
	return tx.save(row, projectTopic(key.Project))
}

// DeletePersonal removes a personal value. Tasks that pinned it keep it.
func (tx *Tx) DeletePersonal(key PersonalKey, own *model.PersonalSecret) error {
	if err := tx.RetireVersion(own.VersionID); err != nil {
		return err
	}
	return tx.delete(key.row(), projectTopic(key.Project))
}
