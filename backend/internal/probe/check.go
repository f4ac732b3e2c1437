package probe

import (
	"context"
	"fmt"
	"time"

	"loadout/internal/model"
	"loadout/internal/wire"
)

// Finding is what a check found wrong with a server.
type Finding struct {
	Code            model.TestCode
	Message, Remedy string
	// Unusable says that the server is out of reach or refuses its credential. An agent may cope with anything else.
	Unusable bool
	// NeedsAgentSignIn says that the server was sent no credential and offers OAuth, which an agent can do itself.
	NeedsAgentSignIn bool
}

// Check is a short test of a task's remote server, which returns nil if it passes. It goes as far as the first page of
// tools, since many servers look at a credential no sooner. Its session has ended when it returns.
func (p *Prober) Check(ctx context.Context, conn model.Connection, delivery model.Delivery) *Finding {
	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	t := p.newTarget(conn, abandon)
	t.viaGateway = delivery == model.ViaGateway

	session, failed := t.handshake(ctx)
	if failed != nil {
		if !t.viaGateway { // The gateway serves only the transport that it names.
			failed = t.suspectTransport(ctx, failed)
		}
		return t.finding(failed, failed.unreachable || failed.code == model.TestTimeout)
	}
	defer session.close()
	if !wire.IsObject(session.hello.Offers.Tools) {
		return nil
	}
	// The server has been reached, so a slow list is not worth the wait.
	deadline := time.Now().Add(min(t.fallbackDelay, t.Timeout))
	_, failed = session.await(session.request(deadline, session.agreedRevision(), "tools/list", object{}))
	if failed == nil || failed.code == model.TestTimeout {
		return nil
	}
	return t.finding(failed, failed.unreachable)
}

func (t target) finding(failed *failure, isUnreachable bool) *Finding {
	found := &Finding{Code: failed.code, Message: failed.message, Remedy: failed.remedy}
	found.NeedsAgentSignIn = failed.code == model.TestOAuthRequired && failed.rejection.Anonymous
	isRefused := failed.code == model.TestUnauthorized || failed.code == model.TestOAuthRequired
	found.Unusable = isUnreachable || isRefused && !found.NeedsAgentSignIn
	if t.viaGateway && failed.code == model.TestTimeout && !failed.unreachable { // It would name the gateway.
		found.Message = fmt.Sprintf("The server did not answer through the gateway within %s.", t.Timeout)
	}
	return found
}

// gatewayCodes has the diagnosis for each reason for which the gateway gives up on a server.
var gatewayCodes = map[string]model.TestCode{
	"unreachable":           model.TestRefused,
	"address_blocked":       model.TestAddressBlocked,
	"timeout":               model.TestTimeout,
	"upstream_unauthorized": model.TestUnauthorized,
	"sign_in_required":      model.TestUnauthorized,
	"token_unavailable":     model.TestUnauthorized,
	"needs_scope":           model.TestUnauthorized,
	"insufficient_scope":    model.TestUnauthorized,
}

// CodeOfReason returns the diagnosis that goes with a reason of the gateway's, or "".
func CodeOfReason(reason string) model.TestCode { return gatewayCodes[reason] }

// fromGateway returns the gateway's own diagnosis, which has its remedy in it, or nil if the refusal is not one.
func (t target) fromGateway(refusal *refusal) *failure {
	code, ok := gatewayCodes[refusal.reason()]
	if !ok || !t.viaGateway {
		return nil
	}
	return &failure{code: code, message: t.sanitizer.text(refusal.Message), unreachable: code != model.TestUnauthorized}
}
