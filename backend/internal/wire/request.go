package wire

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"loadout/internal/model"
)

// Request is a message from a client: a request, a notification, or its answer to a server's request.
type Request struct {
	// ID is zero unless the message awaits an answer.
	ID     ID
	Method string
	// Name is the tool or prompt that the message names, if any.
	Name string
	// Cancels is the request that a notification of cancellation names.
	Cancels ID
	// JobID is the job that the message asks about, if any.
	JobID string
	// WatchesResources says that a subscription names some.
	WatchesResources bool
	// Arguments are a call's. They lie in the body, so they must be dropped before that is.
	Arguments []byte
}

// IsCall reports whether the message calls a tool. A notification does too: some servers would run it.
func (r Request) IsCall() bool { return strings.EqualFold(r.Method, "tools/call") }

// Size returns the bytes that the message has copied from its body.
func (r Request) Size() int {
	return len(r.ID) + len(r.Method) + len(r.Name) + len(r.Cancels) + len(r.JobID)
}

// IsSubscription reports whether the answer is a stream that stays open.
func (r Request) IsSubscription() bool { return r.Method == "subscriptions/listen" }

// IsQuick reports whether the message is part of a handshake or asks what the server has,
// which takes a healthy one no time.
func (r Request) IsQuick() bool {
	return slices.Contains([]string{"initialize", "notifications/initialized", DiscoverMethod, "ping"}, r.Method) ||
		strings.HasSuffix(r.Method, "/list")
}

// ReadRequests reads the body of a POST: one message, or a batch of them.
func ReadRequests(body []byte) ([]Request, error) {
	// A server that dropped the bad bytes could find keys that are not there.
	if !utf8.Valid(body) {
		return nil, errors.New("it is not UTF-8")
	}
	if err := checkWidth(body); err != nil {
		return nil, err
	}
	if !IsBatch(body) {
		request, err := readRequest(body)
		if err != nil {
			return nil, err
		}
		return []Request{request}, nil
	}
	var requests []Request
	for element, err := range elements(body) {
		if err != nil {
			return nil, err
		}
		if len(requests) == model.MaxOpenRequests {
			return nil, fmt.Errorf("a batch holds at most %d messages", model.MaxOpenRequests)
		}
		request, err := readRequest(element)
		if err != nil {
			return nil, err
		}
		requests = append(requests, request)
	}
	if len(requests) == 0 {
		return nil, errors.New("the batch is empty")
	}
	return requests, nil
}

func readRequest(data []byte) (Request, error) {
	if !IsObject(data) {
		return Request{}, errors.New("a message must be a JSON object")
	}
	var message struct {
		envelope
		Method string `json:"method"`
		Params struct {
			Name          span `json:"name"`
			RequestID     span `json:"requestId"`
			TaskID        span `json:"taskId"`
			Arguments     span `json:"arguments"`
			Notifications span `json:"notifications"`
		} `json:"params"`
	}
	if err := json.Unmarshal(data, &message, jsonOptions); err != nil {
		if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
			return Request{}, fmt.Errorf("%s has the wrong type", wrong.JSONPointer)
		}
		return Request{}, err
	}
	request := Request{Method: message.Method, Name: text(message.Params.Name.in(data))}
	if request.Method != "" {
		request.ID = idOf(message.ID.in(data))
	}
	if arguments := message.Params.Arguments.in(data); request.IsCall() && len(arguments) > 0 {
		request.Arguments = arguments
	} else if request.Method == "notifications/cancelled" {
		request.Cancels = idOf(message.Params.RequestID.in(data))
	} else if wanted := message.Params.Notifications.in(data); request.IsSubscription() && len(wanted) > 0 {
		var watched struct {
			Resources span `json:"resourceSubscriptions"`
		}
		err := json.Unmarshal(wanted, &watched, jsonOptions)
		resources := watched.Resources.in(wanted)
		request.WatchesResources = err != nil || isSet(resources.Kind()) && string(resources) != "[]"
	} else if strings.HasPrefix(request.Method, "tasks/") {
		request.JobID = text(message.Params.TaskID.in(data))
	}
	return request, nil
}

// text returns the content of a JSON string, or "" for any other value.
func text(value jsontext.Value) string {
	if value.Kind() != '"' {
		return ""
	}
	if bytes.IndexByte(value, '\\') < 0 && utf8.Valid(value) {
		return string(value[1 : len(value)-1])
	}
	unquoted, _ := jsontext.AppendUnquote(nil, value) // It reports half a surrogate pair, but replaces it too.
	return string(unquoted)
}

// CheckHeaders makes sure that the values of Mcp-Method and Mcp-Name repeat the message, because whatever stands
// in front of a server may route by them. Either may be absent.
func (r Request) CheckHeaders(methods, names []string) error {
	for _, method := range methods {
		if method != r.Method {
			return errors.New("the Mcp-Method header differs from the method in the body")
		}
	}
	for _, name := range names {
		if r.IsCall() && name != r.Name && DecodeHeader(name) != r.Name {
			return errors.New("the Mcp-Name header differs from the tool in the body")
		}
	}
	return nil
}

// DecodeHeader undoes the wrapping that MCP gives a value that a header cannot carry.
func DecodeHeader(value string) string {
	encoded, opened := strings.CutPrefix(value, "=?base64?")
	encoded, closed := strings.CutSuffix(encoded, "?=")
	if !opened || !closed {
		return value
	}
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return value
	}
	return string(decoded)
}
