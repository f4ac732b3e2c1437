package wire

import (
	"cmp"
	"encoding/base64"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The JSON-RPC error codes that the gateway uses.
const (
	CodeInvalidRequest = -32600
	CodeMethodNotFound = -32601
	CodeInvalidParams  = -32602
	CodeInternal       = -32603
	CodeHeaderMismatch = -32020
)

// Error is a JSON-RPC error.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    struct {
		// Reason is stable, for programs.
		Reason string `json:"reason"`
	} `json:"data"`
}

// NewError builds an Error.
func NewError(code int, reason, message string) Error {
	failure := Error{Code: code, Message: message}
	failure.Data.Reason = reason
	return failure
}

type errorReply struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Error   Error          `json:"error"`
}

// Answer returns the error as the reply to a request. The zero ID is written as null.
func (e Error) Answer(id ID) []byte {
	return encode(errorReply{"2.0", jsontext.Value(cmp.Or(id, "null")), e})
}

// AnswerAll returns the error as the reply to each request of a batch.
func (e Error) AnswerAll(ids []ID) []byte {
	answers := make([]jsontext.Value, len(ids))
	for i, id := range ids {
		answers[i] = e.Answer(id)
	}
	return encode(answers)
}

// Cancellation returns the notification that cancels a request.
func Cancellation(id ID, reason string) []byte {
	params := map[string]any{"requestId": jsontext.Value(id), "reason": reason}
	return encode(map[string]any{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params})
}

const wrappedPrefix = "loadout-error:"

// WrapInPing returns a ping whose ID carries the error. On legacy sse every answer travels on the event stream, which
// another replica may hold. The server's answer to the ping reaches that replica, where UnwrapError unpacks it.
func (e Error) WrapInPing(id ID) []byte {
	wrapped := wrappedPrefix + base64.RawURLEncoding.EncodeToString(e.Answer(id))
	return encode(map[string]string{"jsonrpc": "2.0", "id": wrapped, "method": "ping"})
}

// UnwrapError returns the error reply that WrapInPing put in an ID, or nil for any other ID.
func (id ID) UnwrapError() []byte {
	wrapped, ok := strings.CutPrefix(string(id), `"`+wrappedPrefix)
	if !ok {
		return nil
	}
	// The server may have changed it, so nothing but an error may come out.
	var reply errorReply
	packed, err := base64.RawURLEncoding.DecodeString(strings.TrimSuffix(wrapped, `"`))
	if err != nil || json.Unmarshal(packed, &reply, jsonOptions) != nil {
		return nil
	}
	return reply.Error.Answer(idOf(reply.ID))
}

func encode(value any) []byte {
	encoded, _ := json.Marshal(value, jsonOptions) // Strings, numbers and valid IDs always encode.
	return encoded
}
