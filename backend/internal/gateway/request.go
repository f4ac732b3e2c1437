package gateway

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"loadout/internal/budget"
	"loadout/internal/model"
	"loadout/internal/wire"
)

// readRequest reads what the client asks. Only a POST has its body sent on.
func (c *call) readRequest() error {
	c.header = forwardedHeaders(c.request.Header)
	if c.spare && (c.request.Method != http.MethodPost || c.request.ContentLength > smallBytes) {
		return errTooManyRequests
	}
	switch c.request.Method {
	case http.MethodPost:
		return c.readMessages()
	case http.MethodGet:
		return c.markEndless()
	case http.MethodDelete:
		return nil
	default:
		return errMethod
	}
}

// readBody reads and parses the body, as room for it comes free.
func (c *call) readBody() error {
	c.body.length = c.request.ContentLength
	if c.body.length > model.MaxMessageBytes {
		return errRequestTooLarge
	}
	ctx := c.ctx
	if c.body.length < 0 || c.body.length > tinyBytes {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, uploadWait, budget.ErrFull)
		defer cancel()
	}
	whole, err := c.body.fill(ctx, c.coordinator, c.request.Body, model.MaxMessageBytes)
	if err == nil && !whole {
		return errRequestTooLarge
	}
	if err == nil {
		err = c.inScratch(c.body.data, func() (err error) {
			c.pending, err = wire.ReadRequests(c.body.data)
			return err
		})
	}
	if errors.Is(err, budget.ErrFull) {
		return errBusy
	} else if err != nil {
		const summary = "The body is not a JSON-RPC message that can be read in only one way"
		return badRequest(wire.CodeInvalidRequest, "malformed", summary, err)
	}
	c.isBatch = wire.IsBatch(c.body.data)
	kept := pendingBytes(c.pending)
	if c.body.loan != nil && !c.body.isLarge {
		// The transport holds a small body to the end of the call, however long that takes.
		c.body.loan.Release()
		kept += cap(c.body.data)
	}
	if !c.charge(kept) {
		c.pending = nil // An answer would copy their IDs.
		return errBusy
	}
	return nil
}

// pendingBytes estimates what messages hold beyond the usual, with the errors that may come to answer them.
func pendingBytes(messages []wire.Request) int {
	const usual, perMessage, copies = 2 << 10, 512, 4
	size := 0
	for _, message := range messages {
		size += perMessage + copies*message.Size()
	}
	return max(0, size-usual)
}

func (c *call) readMessages() error {
	if err := c.readBody(); err != nil {
		return err
	}
	if c.spare && slices.ContainsFunc(c.pending, func(m wire.Request) bool { return m.ID != "" || m.IsCall() }) {
		return errTooManyRequests
	}
	for _, message := range c.pending {
		if err := message.CheckHeaders(c.header[wire.MethodHeader], c.header[wire.NameHeader]); err != nil {
			return badRequest(wire.CodeHeaderMismatch, "header_mismatch", "The request contradicts itself", err)
		}
	}
	if slices.ContainsFunc(c.pending, wire.Request.IsSubscription) {
		return c.markEndless()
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
	c.body.replace(refusal.rpc().WrapInPing(c.pending[0].ID))
	maps.DeleteFunc(c.header, func(name string, _ []string) bool {
		return name == wire.MethodHeader || name == wire.NameHeader || strings.HasPrefix(name, wire.ParamPrefix)
	})
	c.settleAll(model.CallRefused, refusal.reason)
	return nil
}
