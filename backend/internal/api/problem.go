package api

import (
	"context"
	"errors"
	"net/http"

	"loadout/internal/budget"
	"loadout/internal/model"
)

var statusOf = map[model.Kind]int{
	model.KindMalformed:       http.StatusBadRequest,
	model.KindUnauthenticated: http.StatusUnauthorized,
	model.KindForbidden:       http.StatusForbidden,
	model.KindNotFound:        http.StatusNotFound,
	model.KindConflict:        http.StatusConflict,
	model.KindStale:           http.StatusPreconditionFailed,
	model.KindTooLarge:        http.StatusRequestEntityTooLarge,
	model.KindInvalid:         http.StatusUnprocessableEntity,
	model.KindRateLimited:     http.StatusTooManyRequests,
	model.KindUnavailable:     http.StatusServiceUnavailable,
}

type methodError struct{ method string }

func (e methodError) Error() string {
	return "This route does not take " + e.method + ". The Allow header lists what it takes."
}

// problemOf shows a refusal as it is, and of any other error nothing.
func problemOf(err error) model.Problem {
	if errors.Is(err, budget.ErrFull) {
		err = errBusy
	}
	if refusal, ok := errors.AsType[*model.Error](err); ok {
		problem := newProblem(statusOf[refusal.Kind], refusal.Code, refusal.Detail)
		problem.Errors = refusal.Fields[:min(len(refusal.Fields), model.MaxFaults)]
		problem.Unresolved = refusal.Unresolved
		return problem
	}
	if _, ok := errors.AsType[methodError](err); ok {
		return newProblem(http.StatusMethodNotAllowed, "method_not_allowed", err.Error())
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, errReplyCut) {
		return newProblem(http.StatusRequestTimeout, "cancelled", "The request was cancelled before it finished.")
	}
	return newProblem(http.StatusInternalServerError, "internal",
		"Something went wrong in Loadout. Its log has the cause, under this requestId.")
}

func newProblem(status int, code, detail string) model.Problem {
	return model.Problem{Title: http.StatusText(status), Status: status, Code: code, Detail: detail}
}

func (r *request) replyProblem(err error) {
	problem := problemOf(err)
	problem.RequestID = r.options.ID
	switch problem.Status {
	case http.StatusUnauthorized:
		r.Header("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		r.Header("Retry-After", "5")
	}
	_ = r.write(problem.Status, "application/problem+json", problem) // Only a client that has gone can fail it.
}
