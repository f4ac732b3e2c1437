package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"gorm.io/gorm"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"loadout/internal/model"
)

func outage(detail string) error {
	return model.Errorf(model.KindUnavailable, "unavailable", "%s", detail)
}

// ErrUnavailable means that the database could not be reached.
var ErrUnavailable = outage("Loadout cannot reach its database. Try again shortly.")

// The other outages. Each names its cause, since whoever meets it will ask the operator.
var (
	errTimeout  = outage("Loadout's database did not answer in time: it is frozen or too busy. Try again shortly.")
	errCrowded  = outage("Loadout's database has no connection or memory to spare. Try again shortly.")
	errReadOnly = outage("Loadout's database is read-only, as it may be during a failover. Try again shortly.")
	errDiskFull = outage("The disk of Loadout's database is full. Nothing can be saved until there is room.")
	errDisk     = outage("The disk of Loadout's database is failing or full. Nothing can be saved until it is mended.")

	errFileReplaced = outage("Loadout's SQLite file was moved, replaced or removed while it was running, " +
		"so it would lose what it wrote. Stop Loadout, put the right file in place with no -wal or -shm file " +
		"of another beside it, and start it again.")
	errJournalLost = outage("The journal (-wal) of Loadout's SQLite file was removed or replaced while it was " +
		"running. Stop Loadout without killing it, which saves what the journal held, and start it again.")
)

func isOutage(err error) bool { return model.IsKind(err, model.KindUnavailable) }

// asOutage adds the outage, if any, that an error of a driver stands for.
func asOutage(err error) error {
	if err == nil || isOutage(err) {
		return err
	}
	if cause := outageOf(err); cause != nil {
		return fmt.Errorf("%w (%w)", cause, err)
	}
	return err
}

func outageOf(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		if cause := postgresOutage(refusal.Code); cause != nil {
			return cause
		}
	}
	if refusal, ok := errors.AsType[*sqlite.Error](err); ok {
		return sqliteOutages[refusal.Code()&0xff] // The other bits are detail.
	}
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return nil
	case errors.Is(err, context.DeadlineExceeded):
		return errTimeout
	case network, connecting, errors.Is(err, driver.ErrBadConn), errors.Is(err, pgconn.ErrConnClosed),
		errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return ErrUnavailable
	}
	return nil
}

// postgresOutage goes by the SQLSTATE, whose first two characters are its class.
func postgresOutage(code string) error {
	switch {
	case code == "25006":
		return errReadOnly
	case code == "53100":
		return errDiskFull
	case code == "58030":
		return errDisk
	case code == "57014", code == "55P03": // The database's own limits on statements and locks.
		return errTimeout
	case strings.HasPrefix(code, "53"):
		return errCrowded
	case strings.HasPrefix(code, "08"), strings.HasPrefix(code, "57"), code == "25P03", code == "25P04":
		return ErrUnavailable // The connection failed, or was ended.
	}
	return nil
}

var sqliteOutages = map[int]error{
	sqlite3.SQLITE_BUSY:     errTimeout,
	sqlite3.SQLITE_READONLY: errReadOnly,
	sqlite3.SQLITE_FULL:     errDiskFull,
	sqlite3.SQLITE_IOERR:    errDisk,
}

// diagnose is asOutage for the error of a statement. It also prepares the recovery.
func (db *database) diagnose(err error) error {
	if replaced := db.checkFile(); errors.Is(replaced, errFileReplaced) {
		return replaced
	}
	err = asOutage(err)
	switch {
	case errors.Is(err, errReadOnly):
		db.connections.retire() // New ones may reach the server that took over.
	case errors.Is(err, errDiskFull), errors.Is(err, errDisk):
		db.outOfSpace.Store(true)
	}
	return err
}

// outageAware makes GORM report outages.
type outageAware struct {
	gorm.Dialector
	db *database
}

func (o outageAware) Translate(err error) error { return o.db.diagnose(err) }
