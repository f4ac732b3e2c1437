package store

import (
	"context"
	"maps"
	"slices"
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

// CountHolders counts, in each environment, the active tasks that have the server or the secret of a revocation.
func (r Reader) CountHolders(ctx context.Context, choice model.Revocation) (map[model.Place]int, error) {
	type count struct {
		Project, Environment string
		Tasks                int
	}
	kinds, name := useOf(choice)
	uses := usesName
	if choice.StaleOnly {
		// After a dry run, the value that it would replace is still the current one.
		uses = usesNameStart + ` AND version_id <> '' AND (version_id IN (SELECT id FROM ciphertexts WHERE retired)
			OR version_id IN (SELECT version_id FROM secrets)))`
	}
	query := whereSet(r.activeTasks(ctx, model.Installation), "user_email", choice.User).
		Where(uses, kinds, name).
		Select("project, environment, count(*) AS tasks").Group("project, environment")
	rows, err := scan[count]("count active tasks", query)
	counts := make(map[model.Place]int, len(rows))
	for _, row := range rows {
		counts[model.Place{Project: row.Project, Environment: row.Environment}] = row.Tasks
	}
	return counts, err
}

// IsHeld reports whether an active task in an environment has this very server, and not another of its name.
func (r Reader) IsHeld(ctx context.Context, place model.Place, server *model.Server) (bool, error) {
	name := model.Fold(server.Name)
	query := r.activeTasks(ctx, place).Where(usesName, serverUses, name).Distinct("snapshot_digest")
	digests, err := scan[string]("find the snapshots of active tasks", query)
	if err != nil {
		return false, err
	}
	for _, digest := range digests {
		snapshot, err := r.Snapshot(ctx, digest)
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(snapshot.Servers, func(held model.ResolvedServer) bool {
			return held.Scope == server.Scope && held.Package == server.Package && model.Fold(held.Name) == name
		}) {
			return true, nil
		}
	}
	return false, nil
}
