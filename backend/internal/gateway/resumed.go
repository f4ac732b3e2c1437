package gateway

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"loadout/internal/model"
	"loadout/internal/wire"
)

// A server may end its reply to a call, and go on with it on a stream that the client resumes on any replica.
// So the IDs of the call's events carry, sealed, which request it is and when its tool timeout is up.

// replayWait is how long a server has to replay an answer that was ready before the client came back for it.
const replayWait = 2 * time.Second

// protectEventID returns an event's ID for the task. It carries the tool timeout as long as the answer is owed.
func (c *call) protectEventID(id string) string {
	if !c.due.IsZero() && len(c.pending) == 1 && len(c.pending[0].ID) <= model.MaxLabelBytes {
		id += separator + strconv.FormatInt(c.due.UnixMilli(), 10) + separator + string(c.pending[0].ID)
	}
	return c.protectID(resumeHeader, id, c.session == "")
}

// takeDue makes the call that an event's ID names pending again. It has been logged, so only its ID is needed.
func (c *call) takeDue(text string) (event string) {
	parts := strings.Split(text, separator)
	if len(parts) == 3 && parts[2] != "" && c.request.Method == http.MethodGet {
		due, _ := strconv.ParseInt(parts[1], 10, 64) // It was sealed.
		c.due, c.pending = time.UnixMilli(due), []wire.Request{{ID: wire.ID(parts[2])}}
	}
	return parts[0]
}

// resumesCall reports whether the request asks for the rest of a call that has a tool timeout.
func (c *call) resumesCall() bool { return c.request.Method == http.MethodGet && !c.due.IsZero() }

func (c *call) isOverdue() bool { return !c.due.IsZero() && time.Now().After(c.due) }

// failResumed tells a client that resumes a call of a failure. Unless that ends the call, it may try again.
func (c *call) failResumed(f *failure, request wire.ID) *http.Response {
	if !f.abandons {
		return f.response()
	}
	response := errorResponse(http.StatusOK, messageEvent.Append(nil, f.rpc().Answer(request)))
	response.Header.Set("Content-Type", wire.StreamType)
	return response
}

// resumedAfter returns the event with which a resumed call left off.
func (c *call) resumedAfter() string {
	if !c.resumesCall() {
		return ""
	}
	return c.header.Get(resumeHeader)
}
