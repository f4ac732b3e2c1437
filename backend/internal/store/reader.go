package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"loadout/internal/model"
)

// Reader has the queries. It sees committed data or, when it comes from a Tx, that transaction's writes too.
type Reader struct {
	store *Store
	// tx is nil outside a transaction.
	tx *Tx
}

// InTx reports whether the reader comes from a transaction.
func (r Reader) InTx() bool { return r.tx != nil }

// query starts a query.
func (r Reader) query(ctx context.Context) *gorm.DB {
	if r.tx != nil {
		return r.tx.db.WithContext(ctx)
	}
	db := r.store.db.reader.WithContext(ctx)
	db.Error = r.store.requireAnswer(ctx)
	return db
}

// consistently runs several queries on the configuration of a topic, which does not change between them.
func (r Reader) consistently(ctx context.Context, topic Topic, queries func(*gorm.DB) error) error {
	postgres := r.store.db.postgres
	switch {
	case r.tx != nil && (r.tx.mode == Configuration || !postgres):
		return queries(r.query(ctx))
	case r.tx != nil:
		return r.tx.untilUnchanged(ctx, topic, queries)
	case !postgres:
		return r.query(ctx).Transaction(queries, &sql.TxOptions{ReadOnly: true})
	}
	return r.query(ctx).Transaction(func(db *gorm.DB) error {
		if err := db.Exec(limitIdleness).Error; err != nil {
			return err
		}
		return queries(db)
	}, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead})
}

// untilUnchanged repeats queries until a topic has not changed meanwhile. A snapshot would take a second
// connection, and a small pool may have none left for those who already hold one.
func (tx *Tx) untilUnchanged(ctx context.Context, topic Topic, queries func(*gorm.DB) error) error {
	ctx, cancel := bounded(ctx)
	defer cancel()
	for {
		before := tx.store.Revision()
		if err := queries(tx.query(ctx)); err != nil {
			return err
		}
		if _, err := tx.sync(); err != nil || tx.store.Unchanged(before, topic) {
			return err
		}
	}
}

// find runs a query into a pointer to a list of rows.
func find(query *gorm.DB, rows any) error {
	if result := query.Find(rows); result.Error != nil {
		return fmt.Errorf("read %s: %w", result.Statement.Table, result.Error)
	}
	return nil
}

// all runs a query for any number of rows.
func all[Row any](query *gorm.DB) ([]*Row, error) {
	var rows []*Row
	if err := find(query, &rows); err != nil {
		return nil, err
	}
	return rows, nil
}

// first runs a query for one row, and returns nil if there is none.
func first[Row any](query *gorm.DB) (*Row, error) {
	rows, err := all[Row](query.Limit(1))
	if len(rows) == 0 {
		return nil, err
	}
	return rows[0], nil
}

// one runs a query for a row that the caller named.
func one[Row any](query *gorm.DB, noun, name string) (*Row, error) {
	row, err := first[Row](query)
	if row == nil && err == nil {
		return nil, model.NotFound(noun, name)
	}
	return row, err
}

// exists reports whether a query has any row.
func exists[Row any](query *gorm.DB) (bool, error) {
	row, err := first[Row](query)
	return row != nil, err
}

// count returns how many rows a query has. doing says what it is for.
func count(doing string, query *gorm.DB) (int, error) {
	var rows int64
	if err := query.Count(&rows).Error; err != nil {
		return 0, fmt.Errorf("%s: %w", doing, err)
	}
	return int(rows), nil
}

// absent returns those of some IDs that no row of a query has.
func absent(query *gorm.DB, ids []string) (missing []string, err error) {
	query = query.Select("id").Session(&gorm.Session{})
	for some := range slices.Chunk(ids, idsPerStatement) {
		found, err := scan[string]("look for IDs in "+query.Statement.Table, query.Where("id IN ?", some))
		if err != nil {
			return nil, err
		}
		missing = append(missing, missingFrom(found, some)...)
	}
	return missing, nil
}

// missingFrom returns those of some values that a list lacks.
func missingFrom(list, values []string) []string {
	list = model.SortedSet(list)
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		_, found := slices.BinarySearch(list, value)
		return found
	})
}

// scan runs a query whose results are not the rows of a table. doing says what it is for.
func scan[T any](doing string, query *gorm.DB) ([]T, error) {
	var results []T
	if err := query.Scan(&results).Error; err != nil {
		// Unlike GORM's other ways to run a query, Scan does not translate the error of sending it.
		return nil, fmt.Errorf("%s: %w", doing, query.Dialector.(outageAware).Translate(err))
	}
	return results, nil
}

// each runs a query whose rows are too many to keep, or to fill by reflection. It calls visit for each, having
// scanned it into the targets.
func each(doing string, query *gorm.DB, visit func(), targets ...any) error {
	ctx, cancel := bounded(query.Statement.Context)
	defer cancel()
	rows, err := query.WithContext(ctx).Rows()
	if err == nil {
		defer rows.Close()
		err = statement{scan: func(row cursor) error {
			err := row.Scan(targets...)
			if err == nil {
				visit()
			}
			return err
		}}.read(rows)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", doing, query.Dialector.(outageAware).Translate(err))
	}
	return nil
}

// mapped converts each element of a list.
func mapped[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, element := range list {
		converted[i] = convert(element)
	}
	return converted
}
