package worker

import (
	"context"
	"errors"
	"math"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"loadout/internal/wire"
)

// exchange returns the response to a post, once it is known whether that is one answer or a stream.
func (p *process) exchange(r *http.Request, sent *post) (*http.Response, error) {
	var awaited []wire.ID
	for i := range sent.messages {
		if m := &sent.messages[i]; m.IsRequest() {
			awaited = append(awaited, m.Get(wire.OwnID))
		}
	}
	method, isSingle := sent.messages[0].Method, len(sent.messages) == 1
	if method != wire.DiscoverMethod || !isSingle {
		p.noteAsked()
	}
	if len(awaited) == 0 {
		if err := p.send(r.Context(), sent); err != nil {
			return nil, err
		}
		return textResponse(http.StatusAccepted, ""), nil
	}

	// The outcome of a handshake decides the status and the headers, so nothing may come before it.
	isHandshake := isSingle && (method == initializeMethod || method == wire.DiscoverMethod)
	takesEvents := !isSingle || !isHandshake && slices.ContainsFunc(r.Header["Accept"], acceptsEvents)
	reply := p.newReply(r.Context(), awaited, takesEvents)
	sent.reply = reply
	err := p.send(r.Context(), sent)
	var response *http.Response
	if err == nil {
		response, err = reply.respond(method, isSingle)
	}
	failure, _ := errors.AsType[*Error](err)
	if failure != nil && failure.Reason == hasExited && method == wire.DiscoverMethod && !p.wasAsked() {
		return reply.refuseDiscovery(failure), nil
	} else if err != nil {
		_ = reply.Close() // It cannot fail.
	}
	return response, err
}

func acceptsEvents(accept string) bool { return strings.Contains(accept, wire.StreamType) }

func (p *process) send(ctx context.Context, sent *post) error {
	if sent.loan != nil {
		sent.loan.OnStall(p.evict)
	}
	select {
	case p.input <- sent:
		return nil
	case <-p.ctx.Done():
		sent.loan.Release()
		return p.failure()
	case <-ctx.Done():
		sent.loan.Release()
		return context.Cause(ctx)
	}
}

func (r *reply) respond(method string, isSingle bool) (*http.Response, error) {
	if !isSingle || len(r.ready) > 0 {
		return r.asStream(), nil
	}
	timeout := time.Duration(math.MaxInt64)
	if r.takesEvents {
		timeout = streamDelay
	} else if method == wire.DiscoverMethod {
		timeout = r.process.command.answerTimeout()
	}
	out, ok, err := r.first(timeout)
	switch {
	case err != nil:
		return nil, err
	case method == wire.DiscoverMethod && !ok:
		if !r.process.wasAsked() {
			r.process.end(errSessionEnded) // Some say nothing, and then nothing ever again.
		}
		return r.refuseDiscovery(errNoDiscovery), nil
	case method == wire.DiscoverMethod && out.refuses:
		return r.asDocument(http.StatusBadRequest, out), nil
	case ok && out.answers != "":
		r.wasRefused = out.refuses
		return r.asDocument(http.StatusOK, out), nil
	case ok:
		r.addEvent(out)
	}
	return r.asStream(), nil
}

// refuseDiscovery answers for a command that has not, as an older server does over HTTP, so that the client goes on to
// initialize.
func (r *reply) refuseDiscovery(why *Error) *http.Response {
	refusal := wire.NewError(wire.CodeMethodNotFound, why.Reason, why.Message).Answer(r.awaited[0])
	return r.asDocument(http.StatusBadRequest, output{parts: net.Buffers{refusal}})
}
