package gateway

import (
	"errors"

	"loadout/internal/model"
	"loadout/internal/wire"
)

// vetCalls refuses a request that calls a tool that the task may not use. A batch stands or falls whole.
func (x *exchange) vetCalls() error {
	if x.route.tools == nil {
		return nil
	}
	for i := range x.pending {
		if !x.pending[i].IsCall() {
			continue
		}
		if err := x.vetTool(x.pending[i].Name); err != nil {
			return x.sendByCourier(err)
		}
	}
	return nil
}

func (x *exchange) vetTool(name string) error {
	pin, allowed := x.route.tools[name]
	if !allowed {
		return x.toolRefused("tool_not_allowed", name, "is not on this task's allow-list")
	}
	if pin == "" {
		return nil
	}
	seen, err := x.gateway.tasks.SeenDigest(x.ctx, x.route.id, model.ToolRule{Name: name, Digest: pin})
	if seen != pin {
		return x.toolRefused("tool_changed", name, "has changed since it was reviewed. Its managers can accept the change for new tasks")
	}
	return err
}

// sendByCourier replaces a refused call to a legacy server with a ping that brings the refusal to the client's stream.
// Legacy clients ignore the reply to a POST, or take an error there as the end of the session.
// It returns any refusal that cannot go that way.
func (x *exchange) sendByCourier(err error) error {
	refusal, ok := errors.AsType[*failure](err)
	if !ok || !x.legacy || len(x.pending) > 1 || x.pending[0].ID == "" {
		return err
	}
	x.body = refusal.rpc().Courier(x.pending[0].ID)
	x.request.Header.Del("Mcp-Method")
	x.request.Header.Del("Mcp-Name")
	x.settleAll(model.CallRefused)
	return nil
}

// keepTool decides whether the task sees a tool that the server lists.
func (x *exchange) keepTool(name string, tool []byte) (bool, error) {
	pin, allowed := x.route.tools[name]
	if pin == "" {
		return allowed, nil
	}
	digest, definition, err := wire.ToolDigest(tool)
	if err != nil {
		return false, x.badReply("describes the tool %q in a way that can be read in more than one way", name)
	}
	// Each change is written and audited, so a server that changes a tool without end is made to wait.
	if last, known := x.route.digests.Swap(name, digest); known && last != digest {
		if err := x.route.changes.Wait(x.ctx); err != nil {
			return false, err
		}
	}
	seen := model.Tool{Name: name, Digest: digest, Definition: wire.Redact(definition, x.route.redactor())}
	err = x.gateway.tasks.SeeTool(x.ctx, x.route.id, model.ToolRule{Name: name, Digest: pin}, seen)
	return err == nil && digest == pin, err
}
