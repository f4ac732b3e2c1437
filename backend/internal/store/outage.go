package store

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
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
		// The classes of connection failure, exhausted resources and operator intervention.
		return slices.ContainsFunc([]string{"08", "53", "57"}, func(class string) bool {
			return strings.HasPrefix(refusal.Code, class)
		})
	}
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	return network || connecting ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
}
