package api

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"loadout/internal/access"
	"loadout/internal/model"
)

// encoding writes nil lists as [], and omits what encoding/json's omitempty would, so that clients in Go can share the model.
// Go values have no duplicate names, so it does not look for them.
var encoding = json.JoinOptions(
	jsonv1.OmitEmptyWithLegacySemantics(true), json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true),
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (r *request) reply(status int, body any) error {
	if stamped, ok := body.(interface{ Stamped() *model.Stamp }); ok && !r.options.DryRun {
		r.Header("ETag", access.ETag(stamped.Stamped()))
	}
	if status == http.StatusCreated {
		if r.options.DryRun {
			status = http.StatusOK
		} else {
			r.Header("Location", r.locationOf(body))
		}
	}
	return r.write(status, "application/json", body)
}

func (r *request) write(status int, contentType string, body any) error {
	header := r.Writer.Header()
	header.Set("X-Request-Id", r.options.ID)
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	if body == nil {
		r.Status(status)
		return nil
	}
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	if err := json.MarshalWrite(buffer, body, encoding); err != nil {
		return err
	}
	header.Set("Content-Length", strconv.Itoa(buffer.Len()))
	r.Data(status, contentType, buffer.Bytes())
	return nil
}

// locationOf returns the path at which a new thing can be read.
func (r *request) locationOf(created any) string {
	here := r.Request.URL.EscapedPath() + "/"
	switch created := created.(type) {
	case launched:
		return BasePath + "/tasks/" + created.ID
	case *model.Token:
		return BasePath + "/tokens/" + created.ID
	case *model.PackageVersion:
		return here + created.Name + "/versions/" + url.PathEscape(created.Version)
	case *model.User:
		return here + created.ID
	case *model.Grant:
		return here + created.ID
	case *model.Team:
		return here + created.Name
	case *model.Role:
		return here + created.Name
	case *model.Project:
		return here + created.Name
	case *model.Environment:
		return here + created.Name
	case *model.Server:
		return here + created.Name
	case *model.Profile:
		return here + created.Name
	default:
		return ""
	}
}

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
	const maxFields = 1000
	problem := model.Problem{Status: http.StatusInternalServerError, Code: "internal", Detail: "Something went wrong in Loadout. Its log has the cause, under this requestId."}
	if refusal, ok := errors.AsType[*model.Error](err); ok {
		problem = model.Problem{
			Status: statusOf[refusal.Kind], Code: refusal.Code, Detail: refusal.Detail,
			Errors: refusal.Fields[:min(len(refusal.Fields), maxFields)], Unresolved: refusal.Unresolved,
		}
	} else if _, ok := errors.AsType[methodError](err); ok {
		problem = model.Problem{Status: http.StatusMethodNotAllowed, Code: "method_not_allowed", Detail: err.Error()}
	} else if errors.Is(err, context.Canceled) {
		problem = model.Problem{Status: http.StatusRequestTimeout, Code: "cancelled", Detail: "The request was cancelled before it finished."}
	}
	problem.Title = http.StatusText(problem.Status)
	return problem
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
	_ = r.write(problem.Status, "application/problem+json", problem) // A problem always encodes.
}
