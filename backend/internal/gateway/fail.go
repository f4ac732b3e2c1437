package gateway

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"loadout/internal/model"
	"loadout/internal/wire"
)

var statuses = map[model.Kind]int{
	model.KindUnauthenticated: http.StatusUnauthorized,
	model.KindForbidden:       http.StatusForbidden,
	model.KindNotFound:        http.StatusNotFound,
}

// diagnose finds the failure behind an error. Once the exchange was cancelled, any error is a mere symptom of that.
func (x *exchange) diagnose(err error) *failure {
	if x.ctx != nil && x.ctx.Err() != nil {
		err = context.Cause(x.ctx)
	}
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	if refused, ok := errors.AsType[*model.Error](err); ok {
		f := refusal(cmp.Or(statuses[refused.Kind], http.StatusServiceUnavailable), refused.Code, "%s", refused.Detail)
		f.outcome = model.CallCancelled
		return f
	}
	if x.request.Context().Err() != nil {
		return errHungUp
	}
	x.gateway.log.Error("gateway request failed", "error", err)
	return errInternal
}

// giveUp logs a failure, and settles the calls that it ends.
func (x *exchange) giveUp(f *failure) {
	if f.status == http.StatusBadGateway {
		x.gateway.log.Warn("MCP server failed", "task", x.live.Task.ID, "server", x.route.ref, "reason", f.reason, "error", f.message)
	}
	x.settleAll(f.outcome)
}

// fail answers with a JSON-RPC error, when nothing of the reply has been sent.
func (x *exchange) fail(err error) {
	f, awaited := x.diagnose(err), x.awaited()
	x.giveUp(f)
	status, body := f.status, f.rpc().Answer("")
	if len(awaited) > 0 && wire.IsBatch(x.body) {
		body = f.rpc().AnswerAll(awaited)
	} else if len(awaited) > 0 {
		body = f.rpc().Answer(awaited[0])
	}
	// Clients show the model an error that comes as an answer. Of a 502 they show only the number.
	if f.concernsServer && len(awaited) > 0 && !x.legacy {
		status = http.StatusOK
	}
	header := x.writer.Header()
	header.Set("Content-Type", jsonType)
	switch status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		header.Set("Retry-After", "1")
	}
	x.writer.WriteHeader(status)
	_, _ = x.writer.Write(body) // A client that has gone needs no answer.
}
