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
		delete(tx.drafts, topic)
	}
}

var errNotConfiguration = errors.New("only a configuration transaction may change configuration or grants")

// configure comes before every write of configuration or grants.
func (tx *Tx) configure(topics ...Topic) error {
	if tx.mode != Configuration {
		return errNotConfiguration
	}
	if err := tx.keepOriginals(topics); err != nil {
		return err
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

// build starts a statement for queue.
func (tx *Tx) build() *gorm.DB { return tx.store.db.builder }

// queue adds a statement to those that run before the next one whose outcome is needed, or at the commit.
// scan, unless nil, gets each row that it returns.
func (tx *Tx) queue(doing string, built *gorm.DB, scan func(cursor) error) {
	if built.Error != nil {
		panic(fmt.Sprintf("store: %s: %v", doing, built.Error)) // Building depends only on this package's types.
	}
	queued := statement{doing, built.Statement.SQL.String(), built.Statement.Vars, scan}
	tx.pipeline.queued = append(tx.pipeline.queued, queued)
}

// queueSQL is queue for a statement that has no parameters and no rows.
func (tx *Tx) queueSQL(doing, sql string) {
	tx.pipeline.queued = append(tx.pipeline.queued, statement{doing: doing, sql: sql})
}

func (tx *Tx) flush() error { return tx.pipeline.flush(tx.ctx) }

// collect returns a scan that adds the one column of each row to a list.
func collect(values *[]string) func(cursor) error {
	return func(row cursor) error {
		*values = append(*values, "")
		return row.Scan(&(*values)[len(*values)-1])
	}
}

// returning runs a statement that returns one column of each row that it writes.
func (tx *Tx) returning(doing, statement string, args ...any) ([]string, error) {
	var values []string
	tx.queue(doing, tx.build().Raw(statement, args...), collect(&values))
	err := tx.flush()
	if len(values) > 0 {
		tx.writes++
	}
	return values, err
}

// save creates or replaces a row of configuration.
func (tx *Tx) save(row schema.Tabler, topics ...Topic) error {
	return tx.saveIn(row.TableName(), row, topics)
}

// saveAll is save for any number of rows.
func saveAll[Row schema.Tabler](tx *Tx, rows []Row, topics ...Topic) error {
	if len(rows) == 0 {
		return nil
	}
	return tx.saveIn(rows[0].TableName(), rows, topics)
}

func (tx *Tx) saveIn(table string, rows any, topics []Topic) error {
	if err := tx.measureBefore(topics); err != nil {
		return err
	}
	if err := tx.configure(topics...); err != nil {
		return err
	}
	return tx.wrote("save in "+table, tx.db.Clauses(clause.OnConflict{UpdateAll: true}).Create(rows))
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
