package gateway

import (
	"bytes"
	"io"
	"net/http"
	"strconv"

	"loadout/internal/model"
	"loadout/internal/wire"
)

// receiveError handles a reply with an error status. Clients act on the status, by starting a new session
// or trying an older revision, so it is kept unless it would send them after credentials of their own.
func (x *exchange) receiveError(response *http.Response, body io.Reader) (io.Reader, error) {
	var said []byte
	if response.StatusCode >= http.StatusBadRequest {
		// Half a secret would escape redaction, so a body that is cut short is not quoted at all.
		if whole, err := x.held.fill(body, smallMessageBytes); whole && err == nil {
			said = wire.Redact(x.held.buffer.Bytes(), x.route.redactor())
		}
	}
	reply, _ := wire.ReadReply(said)
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusProxyAuthRequired || status == http.StatusForbidden && !reply.Failed:
		return nil, x.upstreamFailure("upstream_unauthorized", "refused its credential (%s). Its managers can replace it for new tasks", quote(status, said))
	case reply.Failed && !wire.MayListTools(said):
		x.settleAll(model.CallError)
		response.Header.Set("Content-Type", jsonType)
	case status/100 == 4:
		// This stays text: clients know a lost session or an older server by the lack of a JSON-RPC error.
		x.settleAll(model.CallFailed)
		said = []byte(x.upstreamFailure("upstream_error", "answered %s", quote(status, said)).message + "\n")
		response.Header.Set("Content-Type", "text/plain; charset=utf-8")
	default:
		return nil, x.upstreamFailure("upstream_error", "answered %s", quote(status, said))
	}
	response.ContentLength = int64(len(said))
	return bytes.NewReader(said), nil
}

// quote sums up an error reply that has been redacted.
func quote(status int, said []byte) string {
	summary := "HTTP " + strconv.Itoa(status)
	if words := bytes.Fields(said); len(words) > 0 {
		summary += ": " + excerpt(string(bytes.Join(words, []byte(" "))))
	}
	return summary
}
