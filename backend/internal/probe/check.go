package probe

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"loadout/internal/model"
	"loadout/internal/wire"
)

// gatewayGrace lets the gateway give up on a silent server first, and so record that on the task.
const gatewayGrace = time.Second

// Finding is what a check found wrong with a server.
type Finding struct {
	Code            model.TestCode
	Message, Remedy string
	// Unusable says that the server is out of reach or refuses its credential. An agent may cope with anything else.
	Unusable bool
	// NeedsAgentSignIn says that the server was sent no credential and asks for one, which an agent may sign in for.
	NeedsAgentSignIn bool
}

// Check is a short test of a task's remote server, which returns nil if it passes. It goes as far as the first page of
// tools, since many servers look at a credential no sooner. Its session has ended when it returns.
func (p *Prober) Check(ctx context.Context, conn model.Connection, delivery model.Delivery) *Finding {
	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	t := p.newTarget(conn, abandon)
	if t.viaGateway = delivery == model.ViaGateway; t.viaGateway {
		t.Timeout += gatewayGrace
	}

	session, failed := t.handshake(ctx)
	if failed != nil {
		if !t.viaGateway { // The gateway serves only the transport that it names.
			failed = t.suspectTransport(ctx, failed)
		}
		return t.finding(failed, failed.unreachable || failed.code == model.TestTimeout || isTurnedAway(failed))
	}
	defer session.close()
	if !wire.IsObject(session.hello.Capabilities.Tools) {
		return nil
	}
	deadline := time.Now().Add(t.Timeout)
	_, failed = session.await(session.request(deadline, session.agreedRevision(), "tools/list", object{}))
	if failed == nil {
		return nil
	}
	// The server has been reached, so a slow list is no reason to do without it.
	return t.finding(failed, failed.unreachable && failed.code != model.TestTimeout)
}

// credentialWords are those in which a server refuses a credential with another status than 401 or 403.
var credentialWords = regexp.MustCompile(
	`(?i)authori[sz]|authenticat|credential|api[ _-]?key|(invalid|expired|bad|missing) (\w+ )?token`)

// isTurnedAway reports whether a handshake was sent elsewhere, as to a sign-in page, or refused for its credential.
func isTurnedAway(failed *failure) bool {
	return failed.code == model.TestRedirect || credentialWords.MatchString(failed.message)
}

func (t target) finding(failed *failure, isUnusable bool) *Finding {
	found := &Finding{Code: failed.code, Message: failed.message, Remedy: failed.remedy}
	isRefused := failed.code == model.TestUnauthorized || failed.code == model.TestOAuthRequired
	// Many servers that take OAuth do not say so in their challenge.
	found.NeedsAgentSignIn = isRefused && !t.viaGateway && failed.rejection != nil && failed.rejection.Anonymous
	found.Unusable = (isUnusable || isRefused) && !found.NeedsAgentSignIn
	if t.viaGateway && failed.code == model.TestTimeout && !failed.unreachable { // It would name the gateway.
		found.Message = fmt.Sprintf("The server did not answer through the gateway within %s.", t.Timeout)
	}
	return found
}

// gatewayCodes has the diagnosis for each reason for which the gateway gives up on a server.
var gatewayCodes = map[string]model.TestCode{
	"unreachable":           model.TestRefused,
	"address_blocked":       model.TestAddressBlocked,
	"redirect":              model.TestRedirect,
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
func (t target) fromGateway(refusal *rpcError) *failure {
	code, ok := gatewayCodes[refusal.reason()]
	if !ok || !t.viaGateway {
		return nil
	}
	return &failure{code: code, message: t.sanitizer.text(refusal.Message), unreachable: code != model.TestUnauthorized}
}
