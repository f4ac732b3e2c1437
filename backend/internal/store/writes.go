package store

import (
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"loadout/internal/model"
)

// Writes counts the statements that have changed rows so far.
func (tx *Tx) Writes() int { return tx.writes }

// touch notes that the transaction changes what is cached under the topics.
func (tx *Tx) touch(topics ...Topic) {
	for _, topic := range topics {
		tx.touched[topic] = true
	}
}

var errNotConfiguration = errors.New("only a configuration transaction may change configuration or grants")

// configure comes before every write of configuration or grants.
func (tx *Tx) configure(topics ...Topic) error {
	if tx.mode != Configuration {
		return errNotConfiguration
	}
	tx.configured = true
	tx.touch(topics...)
	return nil
}

// stampColumns is a model.Stamp in a row.
type stampColumns struct {
	Revision  int64
	UpdatedAt time.Time `gorm:"autoUpdateTime:false"`
}

// restamp marks a thing as saved by this transaction, and returns that for its row.
func (tx *Tx) restamp(stamp *model.Stamp) stampColumns {
	*stamp = tx.stamp
	return stampColumns(tx.stamp)
}

// wrote takes the result of a statement that writes. doing says what it was for.
func (tx *Tx) wrote(doing string, result *gorm.DB) error {
	if result.Error != nil {
		return fmt.Errorf("%s: %w", doing, result.Error)
	}
	if result.RowsAffected > 0 {
		tx.writes++
	}
	return nil
}

// exec runs statements that share their arguments, and stops at the first error.
func (tx *Tx) exec(doing string, args map[string]any, statements ...string) error {
	for _, statement := range statements {
		if err := tx.wrote(doing, tx.db.Exec(statement, args)); err != nil {
			return err
		}
	}
	return nil
}

// returning runs a statement that returns one column of each row that it writes.
func (tx *Tx) returning(doing, statement string, args ...any) ([]string, error) {
	values, err := scan[string](doing, tx.db.Raw(statement, args...))
	if len(values) > 0 {
		tx.writes++
	}
	return values, err
}

// save creates or replaces a row of configuration.
func (tx *Tx) save(row schema.Tabler, topics ...Topic) error {
	if err := tx.configure(topics...); err != nil {
		return err
	}
	return tx.wrote("save in "+row.TableName(), tx.db.Clauses(clause.OnConflict{UpdateAll: true}).Create(row))
}

// delete removes the row of configuration that has the primary key of row.
func (tx *Tx) delete(row schema.Tabler, topics ...Topic) error {
	if err := tx.configure(topics...); err != nil {
		return err
	}
	return tx.wrote("delete from "+row.TableName(), tx.db.Delete(row))
}

// upsert creates or replaces rows.
func upsert[Row schema.Tabler](tx *Tx, rows ...Row) error {
	return insert(tx, rows, clause.OnConflict{UpdateAll: true})
}

// insertNew creates the rows whose keys are not taken.
func insertNew[Row schema.Tabler](tx *Tx, rows ...Row) error {
	return insert(tx, rows, clause.OnConflict{DoNothing: true})
}

func insert[Row schema.Tabler](tx *Tx, rows []Row, onConflict ...clause.Expression) error {
	if len(rows) == 0 {
		return nil
	}
	return tx.wrote("insert into "+rows[0].TableName(), tx.db.Clauses(onConflict...).Create(rows))
}
