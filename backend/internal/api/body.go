package api

import (
	"bytes"
	"errors"
	"net/http"
	"slices"
	"strings"

	"loadout/internal/model"
)

// bindBody fills a struct from the request's body. No body is the same as {}.
// When some fields have the wrong name or type it validates the rest too, so that one reply names every bad field.
func (r *request) bindBody(body any) error {
	if r.route.body == nil {
		return nil
	}
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	data, err := r.readBody(buffer, limitFor(body))
	if err != nil || len(data) == 0 {
		return err
	}
	faults, err := decode(data, body)
	if err != nil || len(faults) == 0 {
		return err
	}
	more := r.validate(body)
	if r.route.storedFaults != nil {
		more = append(more, r.route.storedFaults(r, body)...)
	}
	return merge(faults, more).Err()
}

func limitFor(body any) int64 {
	switch body.(type) {
	case *model.PackageFiles, *model.DraftRequest:
		return model.MaxPackageBytes
	default:
		return model.MaxBodyBytes
	}
}

// readBody returns bytes of the buffer.
func (r *request) readBody(buffer *bytes.Buffer, limit int64) ([]byte, error) {
	if r.Request.ContentLength > limit {
		return nil, tooLarge(limit)
	}
	buffer.Reset()
	if _, err := buffer.ReadFrom(http.MaxBytesReader(r.Writer, r.Request.Body, limit)); err != nil {
		if _, overflow := errors.AsType[*http.MaxBytesError](err); overflow {
			return nil, tooLarge(limit)
		}
		return nil, malformed("The body did not arrive whole, or in time. Send it again.")
	}
	// Windows tools start a file with a byte-order mark.
	return bytes.TrimSpace(bytes.TrimPrefix(buffer.Bytes(), []byte("\ufeff"))), nil
}

func tooLarge(limit int64) error {
	return model.Errorf(model.KindTooLarge, "too_large", "The body is larger than the limit of %d MiB.", limit>>20)
}

func malformed(format string, args ...any) error {
	return model.Errorf(model.KindMalformed, "malformed", format, args...)
}

// validate returns what the body's own rules find. They read nothing that is stored.
func (r *request) validate(body any) model.Faults {
	switch body := body.(type) {
	case interface{ Validate() model.Faults }:
		return body.Validate()
	case interface {
		Validate(model.Scope) model.Faults
	}:
		return body.Validate(r.home().Scope)
	default:
		return nil
	}
}

// merge adds more faults, but none about a field that could not be decoded: it was left empty, which is not news.
func merge(undecoded, more model.Faults) model.Faults {
	named := make(map[string]bool, len(undecoded))
	for _, fault := range undecoded {
		named[fault.Field] = true
	}
	isNamed := func(fault model.FieldError) bool {
		for field := fault.Field; field != ""; field = parentOf(field) {
			if named[field] {
				return true
			}
		}
		return false
	}
	return append(undecoded, slices.DeleteFunc(more, isNamed)...)
}

// parentOf returns headers[0] for headers[0].name, headers for that, and then "".
func parentOf(field string) string { return field[:max(strings.LastIndexAny(field, ".["), 0)] }
