package store

import (
	"maps"
	"strings"

	"loadout/internal/model"
	"loadout/internal/resolve"
)

// keepOriginals comes before a write of configuration, and keeps what it is about to change. The use case has just
// read that, so it is cached.
func (tx *Tx) keepOriginals(topics []Topic) (err error) {
	for _, topic := range topics {
		name, isProject := strings.CutPrefix(string(topic), string(projectTopic("")))
		if _, kept := tx.edit.Projects[name]; isProject && !kept {
			err = tx.keepProject(name)
		} else if topic == platformTopic && tx.edit.Platform.Before == nil {
			tx.edit.Platform.Before, err = tx.Platform(tx.ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) keepProject(name string) error {
	project, err := tx.projectIfAny(name)
	if tx.edit.Projects == nil {
		tx.edit.Projects = map[string]resolve.Sides[*resolve.Project]{}
	}
	tx.edit.Projects[name] = resolve.Sides[*resolve.Project]{Before: project}
	return err
}

func (tx *Tx) projectIfAny(name string) (*resolve.Project, error) {
	project, err := tx.Project(tx.ctx, name)
	if model.IsKind(err, model.KindNotFound) {
		return nil, nil
	}
	return project, err
}

// keepTemplate comes before a change of a template's trust. That reaches any number of projects, which are not read.
func (tx *Tx) keepTemplate(template *model.Server) error {
	pkg, err := tx.Package(tx.ctx, template.Package, template.Version)
	if err == nil {
		sides := resolve.Sides[*model.Server]{Before: pkg.Servers.Get(template.Name), After: template}
		tx.edit.Templates = append(tx.edit.Templates, sides)
	}
	return err
}

// keepValues comes before a change of the caller's values for all projects. Those reach any number of projects too.
func (tx *Tx) keepValues(userID string) error {
	if tx.valuesOwner != "" {
		return nil
	}
	person, err := tx.Person(tx.ctx, userID)
	tx.valuesOwner = userID
	tx.edit.Values = resolve.Sides[resolve.Values]{Before: person.Values, After: maps.Clone(person.Values)}
	return err
}

// Edit returns the configuration that the transaction has written so far, as it was and as it is, or nil for none.
// It reads nothing else, so whatever else the change reaches can be worked out once no lock is held.
func (tx *Tx) Edit() (*resolve.Edit, error) {
	edit := resolve.Edit{Platform: tx.edit.Platform, Templates: tx.edit.Templates, Values: tx.edit.Values}
	if edit.Platform.Before == nil && len(edit.Templates)+len(tx.edit.Projects) == 0 && tx.valuesOwner == "" {
		return nil, nil
	}
	var err error
	if edit.Platform.After, err = tx.Platform(tx.ctx); err != nil {
		return nil, err
	}
	if edit.Platform.Before == nil {
		edit.Platform.Before = edit.Platform.After
	}
	edit.Projects = make(map[string]resolve.Sides[*resolve.Project], len(tx.edit.Projects))
	for name, sides := range tx.edit.Projects {
		if sides.After, err = tx.projectIfAny(name); err != nil {
			return nil, err
		}
		if sides.Before != nil && sides.After != nil {
			edit.Projects[name] = sides
		}
	}
	return &edit, nil
}

// Basis returns the revision of the configuration that the transaction began with.
func (tx *Tx) Basis() int64 { return tx.stamp.Revision - 1 }

// RestsOn reports whether the platform, and each project or user's values that the transaction has written, were the
// same at an earlier revision as when it began.
func (tx *Tx) RestsOn(revision int64) bool {
	topics := []Topic{platformTopic, personTopic(tx.valuesOwner)}
	for name := range tx.edit.Projects {
		topics = append(topics, projectTopic(name))
	}
	return tx.store.unchangedSinceEntry(revision, topics)
}
