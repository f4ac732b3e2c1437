package api

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"loadout/internal/budget"
	"loadout/internal/model"
)

// bindBody decodes the request's body into r.body. No body is the same as {}.
// When some fields have the wrong name or type it validates the rest too, so that one reply names every bad field.
func (r *request) bindBody() error {
	if r.route.body == nil {
		return r.readIdempotencyKey(nil)
	}
	body := reflect.New(r.route.body).Interface()
	r.body = body
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	data, err := r.readBody(buffer, limitFor(body))
	if err != nil {
		return err
	}
	if err := r.readIdempotencyKey(data); err != nil || len(data) == 0 {
		return err
	}
	faults, err := decode(data, body)
	if r.bodyLoan != nil {
		r.bodyLoan.Shrink(model.SizeOf(body))
	}
	if err != nil || len(faults) == 0 {
		return err
	}
	more := r.validate(body)
	if r.route.storedFaults != nil {
		more = append(more, r.route.storedFaults(r, body)...)
	}
	return merge(faults, more).Err()
}

func limitFor(body any) int {
	switch body.(type) {
	case *model.PackageFiles, *model.DraftRequest, *model.PackagePreviewRequest:
		return model.MaxPackageBytes
	case *model.ApplyBody:
		return model.MaxConfigurationBytes
	case *model.Login, *model.Setup, *model.PasswordChange, *model.Extension, *model.Revocation:
		return model.MaxSmallBodyBytes
	case *model.Exchange, *model.InvitationToken, *model.InvitationAcceptance:
		return model.MaxSmallBodyBytes
	default:
		return model.MaxBodyBytes
	}
}

// readBody reads a small body into the buffer, and a large one into memory that the budget pays for.
func (r *request) readBody(buffer *bytes.Buffer, limit int) ([]byte, error) {
	if r.Request.ContentLength > int64(limit) {
		return nil, tooLarge(limit)
	}
	source := http.MaxBytesReader(r.Writer, r.Request.Body, int64(limit))
	buffer.Reset()
	_, err := buffer.ReadFrom(io.LimitReader(source, model.MaxSmallBodyBytes+1))
	data := buffer.Bytes()
	if err == nil && len(data) > model.MaxSmallBodyBytes {
		if declared := int(r.Request.ContentLength); declared > 0 {
			limit = declared
		}
		data, err = r.readLargeBody(slices.Clip(data), source, limit)
	}
	if _, overflow := errors.AsType[*http.MaxBytesError](err); overflow {
		return nil, tooLarge(limit)
	} else if errors.Is(err, budget.ErrFull) {
		return nil, err
	} else if err != nil {
		return nil, malformed("The body did not arrive whole, or in time. Send it again.")
	}
	// Windows tools start a file with a byte-order mark.
	return bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff"))), nil
}

// readLargeBody reads on after data, to at most size bytes. It pays as they arrive, so that declaring a body and
// not sending it holds nothing, and then for decoding them.
func (r *request) readLargeBody(data []byte, source io.Reader, size int) ([]byte, error) {
	r.bodyLoan = r.api.budgets.bodies.Loan(costOfBody(size, size/2), r.holder())
	r.bodyLoan.OnStall(r.conn.Abort)
	for err := error(nil); !errors.Is(err, io.EOF); {
		if len(data) == cap(data) {
			room := min(4*len(data), size+1)
			if err := r.bodyLoan.Grow(r.ctx, room); err != nil {
				return nil, err
			}
			data = append(make([]byte, 0, room), data...)
		}
		var n int
		if n, err = source.Read(data[len(data):cap(data)]); err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if (len(data)+n)/model.MaxSmallBodyBytes > len(data)/model.MaxSmallBodyBytes {
			r.bodyLoan.Progress() // A byte now and then is none.
		}
		data = data[:len(data)+n]
	}
	r.bodyLoan.Pin()
	return data, r.bodyLoan.Grow(r.ctx, costOfBody(len(data), bytes.Count(data, []byte(","))))
}

// costOfBody is for a body's bytes, the strings made of them, and the entries of its lists as they grow.
func costOfBody(size, commas int) int {
	const bytesPerEntry = 256
	return 2*size + bytesPerEntry*min(commas, maxEntries)
}

func tooLarge(limit int) error {
	size := fmt.Sprintf("%d MiB", limit>>20)
	if limit < 1<<20 {
		size = fmt.Sprintf("%d KiB", limit>>10)
	}
	return model.Errorf(model.KindTooLarge, "too_large", "The body is larger than this route's limit of %s.", size)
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
