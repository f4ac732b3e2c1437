package store

import (
	"context"
	"maps"
	"weak"

	"loadout/internal/model"
	"loadout/internal/resolve"
)

// draft is a configuration as a transaction has left it, which its commit hands to the cache.
//
// A write drops the draft, and the next read loads it again. The writes that come in long runs instead repeat
// themselves on it through amend, so that their cost does not grow with the configuration.
type draft struct {
	config
	name string
	// shared says that someone has read it, so that it must be copied before it is changed.
	shared bool
}

// unmeasured is the storedBytes of a draft that has been loaded again.
const unmeasured = 2 * model.MaxConfigBytes

func (tx *Tx) readDraft(ctx context.Context, project string) (config, error) {
	d := tx.drafts[configTopic(project)]
	if d == nil {
		// This reserves no memory: it shares its servers with what the transaction read before it wrote.
		loaded, err := loadConfig(ctx, tx.Reader, project, unmeasured)
		if err != nil {
			return config{}, err
		}
		d = &draft{config: loaded, name: project}
		tx.drafts[configTopic(project)] = d
	}
	d.shared = true
	return d.config, nil
}

// amend runs a write to the configuration of a project or, with none, of the platform. repeat must do to a draft
// just what write did to the rows.
func (tx *Tx) amend(project string, write func() error, repeat func(*draft) error) error {
	topic := configTopic(project)
	d := tx.drafts[topic]
	if !tx.touched[topic] {
		current, err := tx.config(tx.ctx, project)
		if err != nil {
			return err
		}
		d = &draft{config: current, name: project, shared: true}
	}
	if err := write(); err != nil || d == nil || !tx.touched[topic] {
		return err
	}
	if d.shared && project == "" {
		d.platform = &resolve.Platform{Servers: maps.Clone(d.platform.Servers), Profiles: d.platform.Profiles}
	} else if d.shared {
		d.project = d.project.Draft()
	}
	d.shared, tx.drafts[topic] = false, d
	return repeat(d)
}

func (d *draft) serversAt(environment string) resolve.Named[model.Server] {
	if d.project == nil {
		return d.platform.Servers
	}
	return d.project.ServersAt(environment)
}

// replace puts a thing of a draft in the place of its namesake, if it has one. A nil thing just removes that.
func replace[T any](d *draft, things resolve.Named[T], name string, thing *T) {
	d.resize(model.SizeOf(things.Get(name)), model.SizeOf(thing))
	if thing == nil {
		delete(things, model.Fold(name))
	} else {
		things.Add(name, thing)
	}
}

// resize takes the sizes in memory of a thing before and after a write.
func (d *draft) resize(before, after int) {
	d.weight += after - before
	d.store(after)
}

// store allows for what some bytes can take in a row: at most six each, as an escape in JSON does.
func (d *draft) store(bytes int) { d.storedBytes += rowBytes + 6*bytes }

// cacheDrafts comes after the commit, whose entry in the log it takes.
func (tx *Tx) cacheDrafts(entry entryID) {
	for version, server := range tx.servers {
		tx.store.servers.Add(version, weak.Make(server))
	}
	if asOf, isNewest := tx.store.revisionAt(entry); isNewest {
		for _, d := range tx.drafts {
			tx.store.configs.Put(d.name, d.config, asOf)
		}
	}
}
