package gateway

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strconv"

	"loadout/internal/model"
	"loadout/internal/wire"
)

var statuses = map[model.Kind]int{
	model.KindUnauthenticated: http.StatusUnauthorized,
	model.KindForbidden:       http.StatusForbidden,
	model.KindRateLimited:     http.StatusTooManyRequests,
	model.KindNotFound:        http.StatusNotFound,
}

// diagnose finds the failure behind an error, and logs one that it cannot explain.
// Once ctx has ended, any error is a mere symptom of that.
func diagnose(ctx context.Context, log *slog.Logger, err error) *failure {
	if ctx.Err() != nil {
		if cause, ok := errors.AsType[*failure](context.Cause(ctx)); ok {
			return cause
		}
		return errHungUp
	}
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	if refused, ok := errors.AsType[*model.Error](err); ok {
		status := cmp.Or(statuses[refused.Kind], http.StatusServiceUnavailable)
		f := refusal(status, refused.Code, "%s", refused.Detail)
		f.outcome = model.CallCancelled
		return f
	}
	log.Error("gateway request failed", "error", err)
	return errInternal
}

func (c *call) diagnose(err error) *failure { return diagnose(c.ctx, c.route.log, err) }

// giveUp logs a failure, and settles the messages that it ends.
func (c *call) giveUp(f *failure) {
	c.route.logFailure(c.live.Task.ID, f)
	c.noteFailure(f)
	if f.abandons {
		c.tellTimedOut()
	}
	c.settleAll(f.outcome, f.reason)
}

func (r *route) logFailure(task string, f *failure) {
	if f.status == http.StatusBadGateway {
		r.log.Warn("MCP server failed", "task", task, "server", r.ref, "reason", f.reason, "error", f.message)
	}
}

// fail returns a JSON-RPC error in the place of the server's reply.
func (c *call) fail(err error) *http.Response {
	f := c.diagnose(err)
	awaited := c.awaited()
	c.giveUp(f)
	if len(awaited) == 0 {
		return f.response()
	}
	if c.resumesCall() {
		return c.failResumed(f, awaited[0])
	}
	status := f.status
	// Clients show the model an error that comes as an answer. Of a 502 they show only the number.
	if f.concernsServer && !c.legacy {
		status = http.StatusOK
	}
	if c.isBatch {
		return errorResponse(status, f.rpc().AnswerAll(awaited))
	}
	return errorResponse(status, f.rpc().Answer(awaited[0]))
}

// response returns the failure as a reply that answers no request in particular.
func (f *failure) response() *http.Response { return errorResponse(f.status, f.rpc().Answer("")) }

func errorResponse(status int, body []byte) *http.Response {
	header := http.Header{"Content-Type": {wire.JSONType}, "Content-Length": {strconv.Itoa(len(body))}}
	switch status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case http.StatusMethodNotAllowed:
		header.Set("Allow", "GET, POST, DELETE")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		header.Set("Retry-After", "1")
	}
	return &http.Response{
		StatusCode:    status,
		Header:        header,
		ContentLength: int64(len(body)),
		Body:          io.NopCloser(bytes.NewReader(body)),
	}
}
