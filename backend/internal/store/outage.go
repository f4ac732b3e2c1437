package store

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"gorm.io/gorm"

	"loadout/internal/model"
)

// ErrUnavailable means that the database could not be reached.
var ErrUnavailable = model.Errorf(model.KindUnavailable, "unavailable",
	"Loadout cannot reach its database. Try again shortly.")

// outageAware makes GORM report a lost database as ErrUnavailable.
type outageAware struct{ gorm.Dialector }

func (outageAware) Translate(err error) error { return asOutage(err) }

// asOutage adds ErrUnavailable to an error that means that the database is lost.
func asOutage(err error) error {
	if isOutage(err) && !errors.Is(err, ErrUnavailable) {
		return fmt.Errorf("%w (%w)", ErrUnavailable, err)
	}
	return err
}

func isOutage(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		// The classes of connection failure, exhausted resources and operator intervention, and an idle transaction.
		return slices.ContainsFunc([]string{"08", "53", "57", "25P03"}, func(class string) bool {
			return strings.HasPrefix(refusal.Code, class)
		})
	}
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	return network || connecting ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
}

var errFileReplaced = model.Errorf(model.KindUnavailable, "unavailable",
	"Loadout's SQLite file was moved, replaced or removed while it was running, so it would lose what it wrote. "+
		"Stop Loadout, put the right file in place, and start it again.")

// checkFile fails once the SQLite file that is open is no longer the one at its path.
func (db *database) checkFile() error {
	if db.postgres {
		return nil
	}
	current, err := os.Stat(db.path)
	if errors.Is(err, os.ErrNotExist) || err == nil && !os.SameFile(current, db.file) {
		return errFileReplaced
	}
	return err
}
