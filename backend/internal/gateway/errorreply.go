package gateway

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"strings"

	"loadout/internal/model"
	"loadout/internal/upstream"
	"loadout/internal/wire"
)

// receiveError handles a reply with an error status. Clients act on the status, by starting a new session
// or trying an older revision, so it is kept unless it would send them after credentials of their own.
func (c *call) receiveError(response *http.Response, body io.Reader) (io.Reader, error) {
	var redacted []byte
	if response.StatusCode >= http.StatusBadRequest {
		// Half a secret would escape redaction, so a body that is cut short is not quoted at all.
		if message, whole, err := c.hold(body, response.ContentLength, smallBytes); whole && err == nil {
			redacted, _ = c.redact(message, true) // A small message cannot grow too long.
		}
	}
	reply, err := wire.ReadReply(redacted)
	isError := err == nil && reply.Failed
	status := response.StatusCode
	challenged := status == http.StatusUnauthorized || status == http.StatusProxyAuthRequired
	switch {
	case upstream.RefusesHost(status, redacted):
		return nil, c.route.errorStatus("host_refused", status, redacted,
			"does not answer to the host name in its URL (%s). %s", upstream.HostRemedy(c.route.url))
	case challenged:
		return nil, c.route.unauthorized(status, redacted)
	case status == http.StatusForbidden && !isError:
		return nil, c.forbidden(redacted)
	case isError && !wire.MayListTools(redacted):
		c.noteErrorStatus(status, redacted)
		c.settleAll(model.CallError, "")
		response.Header.Set("Content-Type", wire.JSONType)
	case status/100 == 4:
		c.noteErrorStatus(status, redacted)
		// This stays text: clients know a lost session or an older server by the lack of a JSON-RPC error.
		f := c.route.upstreamError(status, redacted)
		c.settleAll(f.outcome, f.reason)
		redacted = []byte(f.message + "\n")
		response.Header.Set("Content-Type", "text/plain; charset=utf-8")
	default:
		return nil, c.route.upstreamError(status, redacted)
	}
	if err := c.message.keep(c.ctx, c.coordinator, redacted); err != nil {
		return nil, c.broken(err)
	}
	response.ContentLength = int64(len(redacted))
	return bytes.NewReader(redacted), nil
}

// credentialRemedy names who can replace a credential. Managers cannot reach a personal value.
func (r *route) credentialRemedy() string {
	if r.credentials.expiring() != nil {
		return "A new access token does not help. Its managers can check its OAuth resource and scopes"
	} else if len(r.personal) == 0 {
		return "Its managers can replace it for new tasks"
	}
	return "The task's user can replace their personal value of " + strings.Join(r.personal, " or ") + " for new tasks"
}

func (r *route) unauthorized(status int, redacted []byte) *failure {
	return r.errorStatus(reasonUnauthorized, status, redacted, "refused its credential (%s). %s", r.credentialRemedy())
}

// forbidden is the failure of a 403. For one tool, prompt or resource, the credential may well be good for the rest.
func (c *call) forbidden(redacted []byte) *failure {
	if !c.usesOneThing() {
		return c.route.unauthorized(http.StatusForbidden, redacted)
	}
	f := c.route.errorStatus(reasonUnauthorized, http.StatusForbidden, redacted,
		"refused this request (%s). Its credential may lack a permission. %s", c.route.credentialRemedy())
	f.impact = affectsRequest
	return f
}

func (r *route) upstreamError(status int, redacted []byte) *failure {
	return r.errorStatus("upstream_error", status, redacted, "answered %s")
}

// errorStatus is the failure of an error reply that has been redacted. The format's first verb sums that reply up.
func (r *route) errorStatus(reason string, status int, redacted []byte, format string, args ...any) *failure {
	quoted := ""
	if words := bytes.Fields(redacted); len(words) > 0 {
		quoted = ": " + excerpt(string(bytes.Join(words, []byte(" "))))
	}
	summary := "HTTP " + strconv.Itoa(status) + quoted
	f := serverFailure(r.ref, reason, format, append([]any{summary}, args...)...)
	f.quoted = quoted
	return f
}
