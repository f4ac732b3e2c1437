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
		return nil, serverFailure(c.route.ref, "host_refused", "does not answer to the host name in its URL (%s). %s",
			quote(status, redacted), upstream.HostRemedy(c.route.url))
	case challenged || status == http.StatusForbidden && !isError:
		return nil, serverFailure(c.route.ref, "upstream_unauthorized",
			"refused its credential (%s). %s", quote(status, redacted), c.route.credentialRemedy())
	case isError && !wire.MayListTools(redacted):
		c.settleAll(model.CallError, "")
		response.Header.Set("Content-Type", wire.JSONType)
	case status/100 == 4:
		// This stays text: clients know a lost session or an older server by the lack of a JSON-RPC error.
		f := serverFailure(c.route.ref, "upstream_error", "answered %s", quote(status, redacted))
		c.settleAll(f.outcome, f.reason)
		redacted = []byte(f.message + "\n")
		response.Header.Set("Content-Type", "text/plain; charset=utf-8")
	default:
		return nil, serverFailure(c.route.ref, "upstream_error", "answered %s", quote(status, redacted))
	}
	if err := c.held.keep(c.ctx, c.supervisor, redacted); err != nil {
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

// quote sums up an error reply that has been redacted.
func quote(status int, redacted []byte) string {
	summary := "HTTP " + strconv.Itoa(status)
	if words := bytes.Fields(redacted); len(words) > 0 {
		summary += ": " + excerpt(string(bytes.Join(words, []byte(" "))))
	}
	return summary
}
