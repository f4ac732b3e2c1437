package store

import (
	"context"
	"slices"

	"loadout/internal/model"
)

// mentionRow says that a piece of configuration names a ref or a server. It is an index into the JSON columns.
type mentionRow struct {
	Project string
	Kind    model.SourceKind
	// Name is that of the environment, profile or package, or the binding's ref. Only a package has a Version.
	Name, Version string
	// Mentioned is in lower case.
	Mentioned string
}

func (mentionRow) TableName() string { return "mentions" }

// setMentions replaces what one piece of configuration mentions.
func (tx *Tx) setMentions(by mentionRow, names ...string) error {
	result := tx.db.Exec("DELETE FROM mentions WHERE project = ? AND kind = ? AND name = ? AND version = ?",
		by.Project, by.Kind, by.Name, by.Version)
	if err := tx.wrote("delete mentions", result); err != nil {
		return err
	}
	rows := mapped(model.SortedSet(mapped(names, model.Fold)), func(name string) mentionRow {
		by.Mentioned = name
		return by
	})
	return insert(tx, rows)
}

func refNames(refs model.Refs) []string { return slices.Concat(refs.Required, refs.Additional) }

// ProjectsMentioning lists the projects whose configuration asks for a ref of a name, or binds a server of that name.
// Whether a certain server answers it takes the resolver to tell.
func (r Reader) ProjectsMentioning(ctx context.Context, name string) ([]string, error) {
	return scan[string]("find the projects that mention a name", r.query(ctx).Raw(`
		SELECT project FROM mentions WHERE mentioned = @name AND project <> ''
		UNION SELECT a.project FROM mentions m JOIN attachments a ON a.name = m.name AND a.version = m.version
			WHERE m.mentioned = @name AND m.kind = @package
		UNION SELECT a.project FROM mentions m JOIN profile_attachments a ON a.name = m.name
			WHERE m.mentioned = @name AND m.kind = @profile
		ORDER BY project`,
		map[string]any{"name": model.Fold(name), "package": model.FromPackage, "profile": model.FromProfile}))
}

// BindingsTo returns every project's bindings that target a platform server.
func (r Reader) BindingsTo(ctx context.Context, server *model.Server) ([]*model.Binding, error) {
	const mentioning = "(project, ref) IN (SELECT project, name FROM mentions WHERE mentioned = ? AND kind = ?)"
	query := r.query(ctx).Where(mentioning, model.Fold(server.Name), model.FromBinding)
	rows, err := all[bindingRow](query.Order("project, ref"))
	rows = slices.DeleteFunc(rows, func(row *bindingRow) bool { return !row.Target.Is(server) })
	return mapped(rows, (*bindingRow).binding), err
}
