package gateway

import (
	"errors"
	"io"
	"net/http"
	"slices"

	"loadout/internal/model"
	"loadout/internal/wire"
)

// readRequest reads what the client asks. Only a POST has its body sent on.
func (c *call) readRequest() error {
	c.header = forwardedHeaders(c.request.Header)
	switch c.request.Method {
	case http.MethodPost:
		return c.readMessages()
	case http.MethodGet:
		return c.beforeEndless()
	case http.MethodDelete:
		return nil
	default:
		return errMethod
	}
}

func (c *call) readMessages() (err error) {
	if c.request.ContentLength > model.MaxMessageBytes {
		return errRequestTooLarge
	}
	c.body, err = io.ReadAll(http.MaxBytesReader(nil, c.request.Body, model.MaxMessageBytes))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return errRequestTooLarge
	}
	if err == nil {
		c.pending, err = wire.ReadRequests(c.body)
	}
	if err != nil {
		const summary = "The body is not a JSON-RPC message that can be read in only one way"
		return badRequest(wire.CodeInvalidRequest, "malformed", summary, err)
	}
	for _, message := range c.pending {
		if err := message.CheckHeaders(c.header[methodHeader], c.header[nameHeader]); err != nil {
			return badRequest(wire.CodeHeaderMismatch, "header_mismatch", "The request contradicts itself", err)
		}
	}
	if slices.ContainsFunc(c.pending, wire.Request.IsSubscription) {
		return c.beforeEndless()
	}
	return nil
}

// checkCalls refuses a request that calls a tool that the task may not use. A batch stands or falls whole.
func (c *call) checkCalls() error {
	for _, message := range c.pending {
		if !message.IsCall() {
			continue
		}
		if err := c.route.policy.checkCall(c.ctx, message); err != nil {
			return c.refuseOnStream(err)
		}
	}
	return nil
}

// refuseOnStream replaces a refused call to a legacy server with a ping that brings the refusal to the client's
// stream. Legacy clients ignore the reply to a POST, or take an error there as the end of the session.
// It returns any refusal that cannot go that way.
func (c *call) refuseOnStream(err error) error {
	refusal, ok := errors.AsType[*failure](err)
	if !ok || !c.legacy || len(c.pending) > 1 || c.pending[0].ID == "" {
		return err
	}
	c.body = refusal.rpc().WrapInPing(c.pending[0].ID)
	c.header.Del(methodHeader)
	c.header.Del(nameHeader)
	c.settleAll(model.CallRefused)
	return nil
}
