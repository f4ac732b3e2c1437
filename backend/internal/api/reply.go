package api

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"

	"loadout/internal/access"
	"loadout/internal/apijson"
	"loadout/internal/cork"
	"loadout/internal/model"
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// reply answers with what the route's handler returned.
func (r *request) reply(body any) error {
	status := r.route.status
	if r.route.reply == nil && r.prefersReport() {
		r.Header("Preference-Applied", "return=representation")
		return r.write(http.StatusOK, "application/json", model.ChangeReport{Effects: r.effects})
	}
	if r.route.reply == nil {
		r.setUsualHeaders()
		r.Status(status)
		return nil
	}
	// What a dry run shows was not stored, so it has neither a revision nor a path.
	if r.options.DryRun {
		return r.write(http.StatusOK, "application/json", body)
	}
	if stamped, ok := body.(interface{ Stamped() *model.Stamp }); ok {
		r.Header("ETag", access.ETag(stamped.Stamped()))
	}
	if r.route.location != nil {
		r.Header("Location", r.route.location(r, body))
	}
	return r.write(status, "application/json", body)
}

func (r *request) write(status int, contentType string, body any) error {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	if err := encode(replyBuffer{buffer}, body); errors.Is(err, errNotBuffered) {
		return r.stream(status, contentType, body)
	} else if err != nil {
		return fmt.Errorf("encode the reply: %w", err)
	}
	r.release() // A client that does not read even this must not keep what the handler took.
	r.startReply(status, contentType)
	r.Writer.Header()["Content-Length"] = []string{strconv.Itoa(buffer.Len())}
	cork.Write(r.Writer, r.Request, buffer.Bytes())
	return nil
}

// startReply sets the status and the headers.
func (r *request) startReply(status int, contentType string) {
	r.setUsualHeaders()
	r.Writer.Header()["Content-Type"] = []string{contentType}
	r.Status(status)
}

// Replies share these values, which nothing modifies.
var (
	noStore = []string{"no-store"}
	noSniff = []string{"nosniff"}
)

func (r *request) setUsualHeaders() {
	header := r.Writer.Header()
	header["X-Request-Id"] = []string{r.options.ID}
	header["Cache-Control"] = noStore
	header["X-Content-Type-Options"] = noSniff
}

// encodedReply is an apijson.Encoded of any type.
type encodedReply interface {
	Encode(io.Writer) error
	Size() int
	Type() reflect.Type
}

func encode(to io.Writer, body any) error {
	if encoded, ok := body.(encodedReply); ok {
		return encoded.Encode(to)
	}
	if task, ok := body.(*model.Task); ok && task.Snapshot != nil && len(task.Snapshot.Document) > 0 {
		return encodeTask(to, *task)
	}
	return json.MarshalWrite(to, body, apijson.Options)
}

// encodeTask copies the snapshot's document in, unparsed. It is most of the reply, and was encoded when it was frozen.
func encodeTask(to io.Writer, task model.Task) error {
	head := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(head)
	head.Reset()
	document := task.Snapshot.Document
	task.Snapshot = nil
	if err := json.MarshalWrite(head, &task, apijson.Options); err != nil {
		return err
	}
	head.Truncate(head.Len() - len("}"))
	head.WriteString(`,"snapshot":`)
	for _, part := range [][]byte{head.Bytes(), document, closingBrace} {
		if _, err := to.Write(part); err != nil {
			return err
		}
	}
	return nil
}

var closingBrace = []byte("}")
