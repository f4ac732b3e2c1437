package store

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"loadout/internal/model"
)

// A project's configuration is in memory whole, and so is the platform's. These queries add up what is stored of
// them. Neither database reads a value to learn its length.
var (
	projectBytes = sumOf(
		serverBytes,
		bytesOf("environments WHERE project = @project", "description", "required", "additional"),
		bytesOf("bindings WHERE project = @project", "overlay", "tools"),
		bytesOf("secrets LEFT JOIN ciphertexts ON id = version_id WHERE project = @project",
			"description", "destinations", "ciphertext"),
		bytesOf("personal_secrets LEFT JOIN ciphertexts ON id = version_id WHERE project = @project",
			"destinations", "ciphertext"),
		bytesOf("attachments JOIN package_versions USING (name, version) WHERE project = @project",
			"disabled_flows", "manifest"),
	)
	platformBytes = sumOf(serverBytes, bytesOf("profiles", "description", "required", "additional"))
	serverBytes   = bytesOf("servers WHERE project = @project", "spec", "approval")
)

// rowBytes is what a row takes in memory, however short it is.
const rowBytes = 1024

func bytesOf(rows string, columns ...string) string {
	terms := []string{strconv.Itoa(rowBytes)}
	for _, column := range columns {
		terms = append(terms, "coalesce(octet_length("+column+"), 0)")
	}
	return "(SELECT coalesce(sum(" + strings.Join(terms, " + ") + "), 0) FROM " + rows + ")"
}

func sumOf(parts ...string) string { return "SELECT " + strings.Join(parts, " + ") }

// configBytes returns the size of a project's configuration or, with no project, of the platform's.
func configBytes(db *gorm.DB, project string) (int, error) {
	query := projectBytes
	if project == "" {
		query = platformBytes
	}
	sizes, err := scan[int]("measure the configuration", db.Raw(query, map[string]any{"project": project}))
	if err != nil {
		return 0, err
	}
	return sizes[0], nil
}

// leeway is what a configuration at its limit may still grow by. Disabling a server, or a longer value of a secret,
// must not be refused.
const leeway = 64

// CheckConfigSize refuses the transaction's writes if they grow a configuration past its limit.
// One that was stored before there was a limit can still be edited, as long as it does not grow.
func (tx *Tx) CheckConfigSize(ctx context.Context) error {
	for project, before := range tx.sizesBefore {
		d := tx.drafts[configTopic(project)]
		if d != nil && d.storedBytes <= model.MaxConfigBytes {
			continue
		}
		size, err := configBytes(tx.query(ctx), project)
		if err != nil {
			return err
		}
		if size > max(model.MaxConfigBytes, before+leeway) {
			return configTooLarge(project)
		}
		if d != nil {
			d.storedBytes = size
		}
	}
	return nil
}

func configTooLarge(project string) error {
	whose := "the platform's servers and profiles"
	if project != "" {
		whose = fmt.Sprintf("the servers, bindings, environments, secrets and packages of %s", project)
	}
	return model.Errorf(model.KindConflict, "config_too_large",
		"With this, %s would be larger than the limit of %d MiB. Remove or shorten some first.",
		whose, model.MaxConfigBytes>>20)
}

// measureBefore notes the size of the configuration that a save is about to add to, if it is the first there.
func (tx *Tx) measureBefore(topics []Topic) (err error) {
	if len(topics) != 1 {
		return nil // A template's trust reaches many projects, and adds to none.
	}
	project, isProject := strings.CutPrefix(string(topics[0]), string(projectTopic("")))
	if !isProject {
		project = ""
	}
	if _, known := tx.sizesBefore[project]; known || topics[0] != configTopic(project) || tx.mode != Configuration {
		return nil
	}
	if !tx.touched[topics[0]] {
		// Below the limit, the exact size makes no difference.
		current, err := tx.config(tx.ctx, project)
		if err == nil && current.storedBytes+leeway <= model.MaxConfigBytes {
			tx.sizesBefore[project] = current.storedBytes
			return nil
		}
	}
	tx.sizesBefore[project], err = configBytes(tx.db, project)
	return err
}
