package api

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"

	"loadout/internal/access"
	"loadout/internal/model"
)

// maxKeptBytes is the largest reply that is kept for a repeat of its request.
const maxKeptBytes = 256 << 10

// readIdempotencyKey has the request's change happen once, if it names a key. A launch goes by its key itself.
func (r *request) readIdempotencyKey(body []byte) (err error) {
	key := r.GetHeader(model.IdempotencyHeader)
	if key == "" || !r.route.idempotent || r.options.DryRun {
		return nil
	}
	target := r.Request.Method + " " + r.Request.URL.RequestURI()
	r.options.Idempotency, err = access.NewIdempotency(r.credential(), key, target, body)
	r.caller.Request = r.options
	return err
}

// answerOnce is answer for a request with an idempotency key.
func (r *request) answerOnce() error {
	if replayed, err := r.replay(); replayed || err != nil {
		return err
	}
	recorder := &replyRecorder{ResponseWriter: r.Writer}
	r.Writer = recorder
	failure := r.answer()
	r.Writer = recorder.ResponseWriter
	if failure == nil {
		r.keep(recorder)
	} else if !errors.Is(failure, errReplyCut) {
		// The first request may have been in flight until now, and be why this one failed.
		if replayed, err := r.replay(); replayed || errors.Is(err, access.ErrAlreadyDone) {
			return err
		}
	}
	return failure
}

// keptReply is a reply as it was sent.
type keptReply struct {
	Status int
	Header http.Header
	Body   []byte
}

// replyRecorder copies a reply, until that is too large to keep.
type replyRecorder struct {
	gin.ResponseWriter
	body []byte
}

func (w *replyRecorder) Write(p []byte) (int, error) {
	if len(w.body) <= maxKeptBytes {
		w.body = append(w.body, p...)
	}
	return w.ResponseWriter.Write(p)
}

func (r *request) keep(sent *replyRecorder) {
	if len(sent.body) > maxKeptBytes {
		return
	}
	reply, err := json.Marshal(keptReply{sent.Status(), sent.Header(), sent.body})
	if err == nil {
		// A client that has gone is the one that will ask again.
		err = r.gate.KeepReply(context.WithoutCancel(r.ctx), r.options, string(reply))
	}
	if err != nil {
		r.api.Log.Warn("could not keep a reply for repeats", "requestId", r.options.ID, "error", err)
	}
}

// replay sends the reply that the request got the first time, unless this is the first time.
func (r *request) replay() (replayed bool, err error) {
	earlier, err := r.gate.EarlierReply(r.ctx, r.options)
	if earlier == "" {
		return false, err
	}
	var reply keptReply
	if err := json.Unmarshal([]byte(earlier), &reply); err != nil {
		return false, fmt.Errorf("read a kept reply: %w", err)
	}
	r.release()
	maps.Copy(r.Writer.Header(), reply.Header)
	r.Status(reply.Status)
	_, _ = r.Writer.Write(reply.Body) // A client that loses this one too can ask again.
	return true, nil
}
