package store

import (
	"context"
	"time"

	"gorm.io/gorm"

	"loadout/internal/model"
	"loadout/internal/resolve"
)

type connectionRow struct {
	ID                           string
	UserID, Project, Environment *string
	Document                     model.OAuthConnection `gorm:"serializer:json"`
	ExpiresAt                    *time.Time
	Generation, Claim            string
	ClaimUntil                   *time.Time
}

func (connectionRow) TableName() string { return "connections" }

func rowOfConnection(connection *model.OAuthConnection) connectionRow {
	row := connectionRow{ID: connection.ID, Document: *connection}
	if connection.Status != model.ConnectionExpired {
		row.ExpiresAt = connection.ExpiresAt
	}
	if owner := connection.Owner; owner.UserID != "" {
		row.UserID = &owner.UserID
	} else {
		row.Project, row.Environment = &owner.Project, &owner.Environment
	}
	return row
}

func (r *connectionRow) owner() model.Owner {
	if r.UserID != nil {
		return model.Owner{UserID: *r.UserID}
	}
	return model.Owner{Place: model.Place{Project: *r.Project, Environment: *r.Environment}}
}

func (r *connectionRow) connection() *model.OAuthConnection {
	connection := r.Document
	connection.Owner = r.owner()
	return &connection
}

func tokensID(connectionID string) string { return "connection/" + connectionID }

func ownedBy(db *gorm.DB, owner model.Owner) *gorm.DB {
	if owner.UserID != "" {
		return db.Where("user_id = ?", owner.UserID)
	}
	return db.Where("project = ? AND environment = ?", owner.Project, owner.Environment)
}

// Connections returns those of a user or an environment, without their tokens.
func (r Reader) Connections(ctx context.Context, owner model.Owner) (resolve.Connections, error) {
	load := func(ctx context.Context, r Reader) (resolve.Connections, error) {
		rows, err := all[connectionRow](ownedBy(r.query(ctx), owner))
		connections := make(resolve.Connections, len(rows))
		for _, row := range rows {
			connections[row.ID] = row.connection()
		}
		return connections, err
	}
	return r.store.connections.Get(ctx, r, owner, load, OwnerTopic(owner))
}

// OAuthConnection returns a connection without its tokens, or a not-found error.
func (r Reader) OAuthConnection(ctx context.Context, id string) (*model.OAuthConnection, error) {
	row, err := one[connectionRow](r.query(ctx).Where("id = ?", id), "connection", id)
	if err != nil {
		return nil, err
	}
	return row.connection(), nil
}

// OAuthConnections lists those of a user, who may be "", and then the shared ones of some places. It does not search.
func (r Reader) OAuthConnections(
	ctx context.Context, userID string, in model.PlaceSet, query model.PageQuery,
) (model.Page[*model.OAuthConnection], error) {
	shared, args := within(in)
	db := r.query(ctx).Where("(user_id = ? OR project IS NOT NULL AND "+shared+")", append([]any{userID}, args...)...)
	ownFirst := order{column: "(CASE WHEN project IS NULL THEN '0' ELSE '1' END || id)"}
	query.Q = ""
	rows, err := page(r, db, ownFirst, query, func(row *connectionRow) string {
		if row.Project == nil {
			return "0" + row.ID
		}
		return "1" + row.ID
	})
	return model.MapPage(rows, (*connectionRow).connection), err
}

// SaveConnection stores a sign-in with its tokens, in place of any earlier one. A refresh of that one is overtaken.
func (tx *Tx) SaveConnection(connection *model.OAuthConnection, tokens string) error {
	tx.touch(OwnerTopic(connection.Owner))
	return tx.saveTokens(connection, tokens)
}

func (tx *Tx) saveTokens(connection *model.OAuthConnection, tokens string) error {
	row := rowOfConnection(connection)
	row.Generation = NewID()
	tx.touch(ConnectionTopic(connection.ID))
	if err := upsert(tx, row); err != nil {
		return err
	}
	return upsert(tx, tx.sealed(tokensID(connection.ID), tokens))
}

// SaveStatus stores what is shown of a connection that the transaction has locked. A refresh that is under way goes on.
func (tx *Tx) SaveStatus(connection *model.OAuthConnection) error {
	tx.touch(OwnerTopic(connection.Owner), ConnectionTopic(connection.ID))
	row := rowOfConnection(connection)
	return tx.wrote("save a connection's status", tx.db.Select("document", "expires_at").Updates(&row))
}

// LockConnection returns a connection with its tokens, or nil, and keeps others from it until the transaction ends.
func (tx *Tx) LockConnection(id string) (connection *model.OAuthConnection, tokens string, err error) {
	row, err := first[connectionRow](tx.locking(forUpdate).Where("id = ?", id))
	if row == nil {
		return nil, "", err
	}
	values, err := tx.store.decrypt(tx.db.Where("id = ?", tokensID(id)))
	return row.connection(), values[tokensID(id)], err
}

// DeleteConnection removes a connection and destroys its tokens.
func (tx *Tx) DeleteConnection(id string) error { return tx.deleteConnections("id = ?", id) }

func (tx *Tx) deleteConnections(condition string, args ...any) error {
	rows, err := all[connectionRow](tx.locking(forUpdate).Omit("document").Where(condition, args...))
	if err != nil {
		return err
	}
	for _, row := range rows {
		tx.touch(OwnerTopic(row.owner()), ConnectionTopic(row.ID))
		if err := tx.wrote("destroy tokens", tx.db.Delete(&ciphertext{ID: tokensID(row.ID)})); err != nil {
			return err
		}
	}
	return tx.wrote("delete connections", tx.db.Where(condition, args...).Delete(&connectionRow{}))
}
