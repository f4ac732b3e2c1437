package store

import (
	"encoding/binary"
	"fmt"
	"sync"
	"time"

	"github.com/google/uuid"

	"loadout/internal/model"
)

// An ID is a UUID of version 7. Its time is counted in ticks, 4,096 to the millisecond.
const tickBits = 12

var lastID struct {
	sync.Mutex
	tick int64
}

// NewID returns a unique ID. IDs sort by when they were made, on the database's clock, which uuid.NewV7 cannot use.
func NewID() string {
	tick := tickAt(model.Now())

	lastID.Lock()
	// Those of one process also rise within a tick, and when its clock is put back a little.
	if behind := lastID.tick - tick; behind >= 0 && behind>>tickBits < time.Second.Milliseconds() {
		tick = lastID.tick + 1
	}
	lastID.tick = tick
	lastID.Unlock()
	return idAt(tick)
}

func tickAt(t time.Time) int64 { return t.UnixMilli()<<tickBits | t.UnixMicro()%1000*4 }

func idAt(tick int64) string {
	id := uuid.New()
	const version = 7 << tickBits
	binary.BigEndian.PutUint64(id[:], uint64(tick>>tickBits<<16|version|tick&(1<<tickBits-1)))
	return id.String()
}

// IsID reports whether s could have come from NewID.
func IsID(s string) bool { return uuid.Validate(s) == nil }

// firstIDAt returns a string that sorts before every ID made from a time on, and after those made earlier.
func firstIDAt(t time.Time) string {
	ms := max(t.UnixMilli(), 0)
	return fmt.Sprintf("%08x-%04x", ms>>16, ms&0xffff)
}

// idLag is how long after its time a row may get its ID: an event has the time at which its transaction began.
const idLag = time.Minute

// idsAround returns strings that sort after and before the IDs of all the rows of a period, or "" for an open side.
func idsAround(period model.Period) (newer, older string) {
	if !period.Until.IsZero() {
		newer = firstIDAt(period.Until.Add(idLag))
	}
	if !period.Since.IsZero() {
		older = firstIDAt(period.Since)
	}
	return newer, older
}
