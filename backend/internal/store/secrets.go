package store

import "loadout/internal/model"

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

func (r *secretRow) secret() model.Secret {
	return model.Secret{
		Name: r.Name, Description: r.Description, Type: r.Type, AvailableFor: r.AvailableFor, ExposeAs: r.ExposeAs,
		Destinations: r.Destinations, Version: r.Version, VersionID: r.VersionID, Stamp: model.Stamp(r.Stamp),
	}
}

// SaveSecret creates or replaces a secret of an environment, and stamps it. ReplaceVersion stores its value.
func (tx *Tx) SaveSecret(place model.Place, s *model.Secret) error {
	return tx.save(&secretRow{
		Project: place.Project, Environment: place.Environment, Name: s.Name, Description: s.Description,
		Type: s.Type, AvailableFor: s.AvailableFor, ExposeAs: s.ExposeAs, Destinations: s.Destinations,
		Version: s.Version, VersionID: s.VersionID, Stamp: tx.restamp(&s.Stamp),
	}, projectTopic(place.Project))
}

// DeleteSecret removes a secret with everyone's personal values. Pinned versions outlive it.
func (tx *Tx) DeleteSecret(place model.Place, name string) error {
	const itself = "project = ? AND environment = ? AND name = ?"
	if err := tx.retireSecrets(itself, place.Project, place.Environment, name); err != nil {
		return err
	}
	row := &secretRow{Project: place.Project, Environment: place.Environment, Name: name}
	return tx.delete(row, projectTopic(place.Project))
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
