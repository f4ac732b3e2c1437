package probe

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"loadout/internal/wire"
)

// lenientJSON reads JSON as agents' parsers do, so that a test does not fail a server that they can use.
var lenientJSON = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// envelope is what the test reads of a message, once wire has read it as it does for the gateway.
type envelope struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Method  string         `json:"method"`
	Result  jsontext.Value `json:"result"`
	Error   *rpcError      `json:"error"`
}

// rpcError is a JSON-RPC error.
type rpcError struct {
	Code    jsontext.Value `json:"code"`
	Message string         `json:"message"`
	Data    jsontext.Value `json:"data"`
}

// reason returns what the gateway puts in an error of its own. A server's data may have any shape.
func (r *rpcError) reason() string {
	var gatewayError wire.Error
	_ = json.Unmarshal(r.Data, &gatewayError.Data, lenientJSON)
	return gatewayError.Data.Reason
}

// readEnvelope reports false for what no client takes for a message.
func readEnvelope(data []byte) (e envelope, ok bool) {
	ok = json.Unmarshal(data, &e, lenientJSON) == nil && e.Version == "2.0"
	return e, ok && (e.Method != "" || e.Error != nil || wire.IsObject(e.Result))
}

// hasOnlyItsMembers reports whether a message has none but those of an answer with a result.
func hasOnlyItsMembers(data []byte) bool {
	var members struct {
		Version jsontext.Value `json:"jsonrpc"`
		ID      jsontext.Value `json:"id"`
		Result  jsontext.Value `json:"result"`
	}
	return json.Unmarshal(data, &members, lenientJSON, json.RejectUnknownMembers(true)) == nil
}

// receive acts on a message or a batch from the server, and reports whether it was one. Anything else is passed over.
func (s *session) receive(data []byte) (isMessage bool) {
	_, _ = wire.EditReplies(data, func(one []byte) ([]byte, error) {
		isMessage = wire.IsObject(one) && s.receiveOne(one) || isMessage
		return nil, s.ctx.Err() // A batch of millions must not outlast the test.
	})
	return isMessage
}

func (s *session) receiveOne(data []byte) bool {
	reply, _ := wire.ReadReply(data) // Its guess is what the gateway goes by too.
	e, ok := readEnvelope(reply.Data)
	if ok && !reply.IsAnswer {
		s.serve(e)
		return true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.awaited, func(m *message) bool { return reply.Answers(m.id) })
	switch {
	case i >= 0 && !ok:
		s.stray = notMCP("The server's answer is not an MCP message: it is not valid JSON-RPC 2.0.")
	case i >= 0 && e.Error != nil:
		s.awaited[i].finish(s.refused(e.Error))
	case i >= 0:
		s.hasExtraMembers = s.hasExtraMembers || !hasOnlyItsMembers(reply.Data)
		s.awaited[i].finish(&answer{e.Result})
	case ok && e.Error != nil && reply.ID == "":
		s.stray = s.refused(e.Error)
	}
	return ok
}

// serve answers a request of the server's, which may be waiting for that.
func (s *session) serve(request envelope) {
	if request.ID == nil {
		return
	}
	members := object{"id": request.ID, "result": object{}}
	if request.Method != "ping" {
		refusal := object{"code": wire.CodeMethodNotFound, "message": "Method not found"}
		members = object{"id": request.ID, "error": refusal}
	}
	_ = s.tell(time.Now().Add(s.Timeout), members) // If it matters, the server's own answer will not come.
}

// strayOr explains a missing answer by what came in its place, if anything did.
func (s *session) strayOr(otherwise *failure) *failure {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.stray, otherwise)
}

// receiveEvents reads the messages of a stream until it ends. It gives each event to see first.
func (s *session) receiveEvents(stream io.Reader, see func(event wire.Event, data []byte)) *failure {
	events := wire.NewEventReader(stream)
	for {
		var data []byte
		err := events.Next()
		if err == nil {
			data, err = io.ReadAll(events)
		}
		if errors.Is(err, wire.ErrLongField) {
			return serverError("The server sent a bad stream: " + err.Error() + ".")
		} else if err != nil {
			return s.strayOr(errNoAnswer)
		}
		if see(events.Event(), data); events.Event().IsMessage() {
			wire.BlankMark(data)
			s.receive(data)
		}
	}
}
