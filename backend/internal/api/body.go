package api

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"loadout/internal/model"
)

// withBody adapts a handler that takes a JSON body. No body is the same as {}.
func withBody[Body any](handle func(*request, *Body) (any, error)) handler {
	return decoding(handle, func(_ *request, rest *Body) (model.Faults, error) {
		if checked, ok := any(rest).(interface{ Validate() model.Faults }); ok {
			return checked.Validate(), nil
		}
		return nil, nil
	})
}

// saving is withBody for a handler that honours dryRun, which is how it checks the rest of a faulty body.
func saving[Body any](handle func(*request, *Body) (any, error)) handler {
	return decoding(handle, func(r *request, rest *Body) (model.Faults, error) {
		r.caller.Request.DryRun = true
		_, err := handle(r, rest)
		if model.IsKind(err, model.KindForbidden) || model.IsKind(err, model.KindNotFound) {
			return nil, err
		}
		if refusal, ok := errors.AsType[*model.Error](err); ok {
			return refusal.Fields, nil
		}
		return nil, nil
	})
}

// decoding calls handle with the body. When some fields have the wrong name or type, it has check
// look at the rest instead, so that one reply names every bad field.
func decoding[Body any](handle func(*request, *Body) (any, error), check func(*request, *Body) (model.Faults, error)) handler {
	return func(r *request) (any, error) {
		body, faults, err := decode[Body](r)
		if err != nil {
			return nil, err
		}
		if len(faults) == 0 {
			return handle(r, body)
		}
		more, err := check(r, body)
		if err != nil {
			return nil, err
		}
		return nil, merge(faults, more).Err()
	}
}

func merge(faults, more model.Faults) model.Faults {
	named := make(map[string]bool, len(faults))
	for _, fault := range faults {
		named[fault.Field] = true
	}
	return append(faults, slices.DeleteFunc(more, func(fault model.FieldError) bool { return named[fault.Field] })...)
}

// decode reads the body strictly. If fields have the wrong name or type it lists them, and returns the rest.
func decode[Body any](r *request) (*Body, model.Faults, error) {
	body := new(Body)
	data, err := r.read(limitFor(body))
	if err != nil || len(data) == 0 {
		return body, nil, err
	}
	err = json.Unmarshal(data, body, json.RejectUnknownMembers(true))
	if err == nil {
		return body, nil, nil
	}
	var document map[string]any
	if err := json.Unmarshal(data, &document); err != nil {
		return nil, nil, malformed(err)
	}
	var faults model.Faults
	rest, _ := json.Marshal(prune(&faults, "", document, reflect.TypeFor[Body]())) // It was JSON a moment ago.
	if body = new(Body); len(faults) == 0 || json.Unmarshal(rest, body) != nil {
		return nil, nil, malformed(err)
	}
	return body, faults, nil
}

func limitFor(body any) int64 {
	switch body.(type) {
	case *model.PackageFiles, *model.DraftRequest:
		return model.MaxPackageBytes
	default:
		return model.MaxBodyBytes
	}
}

func (r *request) read(limit int64) (data []byte, err error) {
	if r.Request.ContentLength <= limit {
		data, err = io.ReadAll(http.MaxBytesReader(r.Writer, r.Request.Body, limit))
	}
	if _, overflow := errors.AsType[*http.MaxBytesError](err); overflow || r.Request.ContentLength > limit {
		return nil, model.Errorf(model.KindTooLarge, "too_large", "The body is larger than the limit of %d MiB.", limit>>20)
	} else if err != nil {
		return nil, model.Errorf(model.KindMalformed, "malformed", "The body did not arrive whole, or in time. Send it again.")
	}
	// Windows tools start a file with a byte-order mark.
	return bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff"))), nil
}

// malformed says where the body is wrong and never quotes it, since it may hold a secret.
func malformed(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !ok:
		return model.Errorf(model.KindMalformed, "malformed", "The body must be one JSON object, with values of the types in /openapi.json.")
	case errors.Is(err, jsontext.ErrDuplicateName):
		return model.Errorf(model.KindMalformed, "malformed", "The body has the field %.100s twice. Keep one.", syntax.JSONPointer)
	default:
		return model.Errorf(model.KindMalformed, "malformed", "The body is not valid JSON in UTF-8, or is nested too deeply: look at byte %d.", syntax.ByteOffset)
	}
}
