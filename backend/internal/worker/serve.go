package worker

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"loadout/internal/budget"
	"loadout/internal/model"
	"loadout/internal/wire"
)

const (
	initializeMethod = "initialize"
	listenMethod     = "subscriptions/listen"
)

// serve answers a request of streamable HTTP from a process of the command. Its error is an *Error, unless the
// request has ended.
func (w *Worker) serve(r *http.Request, command *Command) (*http.Response, error) {
	if r.Body != nil {
		defer r.Body.Close()
	}
	owner, session := ownerOf(r.Header), r.Header.Get(wire.SessionHeader)
	var p *process
	if session != "" {
		if p = w.find(sessionKey{owner.TaskID, command.digest, session}); p == nil {
			return lostSession(), nil
		}
	}
	switch {
	case r.Method == http.MethodPost:
		return w.post(r, command, owner, p)
	case p == nil:
		refusal := textResponse(http.StatusMethodNotAllowed, "Without a session there is only POST.")
		addHeader(refusal, "Allow", http.MethodPost)
		return refusal, nil
	case r.Method == http.MethodDelete:
		p.end(errSessionEnded)
		<-p.gone // Or a task at its limit could not start its next session at once.
		return textResponse(http.StatusOK, ""), nil
	default:
		return p.newReply(r.Context(), nil, true).asStream(), nil
	}
}

func lostSession() *http.Response {
	return textResponse(http.StatusNotFound, "its process has ended, so start a new session")
}

func textResponse(status int, text string) *http.Response {
	body := io.NopCloser(strings.NewReader(text))
	return &http.Response{StatusCode: status, Header: ofText, Body: body, ContentLength: int64(len(text))}
}

// post sends a request's messages to its session's process or, given nil, to one that it opens.
func (w *Worker) post(r *http.Request, command *Command, owner model.ProcessOwner, p *process) (*http.Response, error) {
	messages, loan, err := w.readBody(r, owner)
	if err != nil {
		return nil, err
	}
	sent := &post{messages: messages, loan: loan}
	opensSession := p == nil && messages[0].Method == initializeMethod && messages[0].IsRequest()
	if p == nil {
		if p, err = w.open(command, owner, opensSession); err != nil {
			loan.Release()
			return nil, err
		}
	}
	began := time.Now()
	response, err := p.exchange(r, sent)
	// Whoever gives up knows only that it has waited, and not what the command has said meanwhile.
	waited := time.Since(began)
	if opensSession && err != nil && p.ctx.Err() == nil && waited >= command.answerTimeout() {
		p.end(unanswered(command, waited, p.stderr))
	}
	if opensSession && (err != nil || sent.reply.wasRefused) {
		p.end(errSessionEnded)
	} else if opensSession {
		addHeader(response, wire.SessionHeader, p.session())
	}
	return response, err
}

func (w *Worker) readBody(r *http.Request, owner model.ProcessOwner) (_ []wire.Message, loan *budget.Loan, _ error) {
	size := int(r.ContentLength)
	if size <= 0 || size > model.MaxMessageBytes {
		return nil, nil, failf("malformed", "A request needs a body of a known length.")
	}
	if size > freeBytes {
		if loan = w.messages.Loan(size, owner.User, owner.TaskID); loan.Grow(r.Context(), size) != nil {
			return nil, nil, errNoRoom
		}
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(r.Body, body); err != nil {
		loan.Release()
		return nil, nil, fmt.Errorf("reading the request: %w", err)
	}
	messages, err := wire.ReadMessages(body)
	if err != nil || len(messages) == 0 {
		loan.Release()
		return nil, nil, failf("malformed", "The body is not a JSON-RPC message.")
	}
	return messages, loan, nil
}
