package access

import (
	"cmp"
	"strconv"
	"strings"

	"loadout/internal/model"
)

// precondition is the value of an If-Match header, or empty.
type precondition string

// ETag returns the entity tag of a thing.
func ETag(stamp *model.Stamp) string { return `"` + strconv.FormatInt(stamp.Revision, 10) + `"` }

// Expect fails if the operation was to change a thing only in a state that it is no longer in. A nil stamp means that
// the thing does not exist, which is revision 0.
func (op *Operation) Expect(stamp *model.Stamp) error {
	if op.precondition == "" {
		return nil
	}
	current := ETag(cmp.Or(stamp, &model.Stamp{}))
	for tag := range strings.SplitSeq(string(op.precondition), ",") {
		// Proxies that compress replies make tags weak.
		if tag = strings.TrimPrefix(strings.TrimSpace(tag), "W/"); tag == current || tag == "*" && stamp != nil {
			return nil
		}
	}
	return model.Errorf(model.KindStale, "stale",
		"Someone created, changed or deleted this since you last looked. Read it again, and redo your edit.")
}
