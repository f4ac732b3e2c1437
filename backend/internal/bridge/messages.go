package bridge

import (
	stdjson "encoding/json"
	"math"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"loadout/internal/wire"
)

const rpcVersion = "2.0"

// envelope is any JSON-RPC message. go-sdk's own codec takes ten times as long over a large one.
type envelope struct {
	Version string     `json:"jsonrpc"`
	ID      value      `json:"id,omitzero"`
	Method  *string    `json:"method,omitzero"`
	Params  value      `json:"params,omitzero"`
	Result  value      `json:"result,omitzero"`
	Error   *errorBody `json:"error,omitzero"`
}

type errorBody struct {
	Code    int64              `json:"code"`
	Message string             `json:"message"`
	Data    stdjson.RawMessage `json:"data,omitzero"`
}

// eachMessage visits a message, or those of a batch, and passes over anything else.
func eachMessage(data []byte, visit func(message jsonrpc.Message, text []byte)) {
	wire.BlankMark(data)
	texts := []value{data}
	if wire.IsBatch(data) {
		texts = decode[[]value](data)
	}
	for _, text := range texts {
		if message := decodeMessage(text); message != nil {
			visit(message, text)
		}
	}
}

// decodeMessage returns nil for what is no message.
func decodeMessage(text value) jsonrpc.Message {
	var e envelope
	if json.Unmarshal(text, &e, jsonOptions) != nil || e.Version != rpcVersion {
		return nil
	}
	id, err := decodeID(e.ID)
	switch {
	case err != nil:
		return nil
	case e.Method != nil:
		return &jsonrpc.Request{ID: id, Method: *e.Method, Params: stdjson.RawMessage(e.Params)}
	case !id.IsValid():
		return nil
	case e.Error != nil:
		return &jsonrpc.Response{ID: id, Error: (*jsonrpc.Error)(e.Error)}
	}
	return &jsonrpc.Response{ID: id, Result: stdjson.RawMessage(e.Result)}
}

// encodeMessage writes no line break.
func encodeMessage(message jsonrpc.Message) ([]byte, error) {
	e := envelope{Version: rpcVersion}
	switch message := message.(type) {
	case *jsonrpc.Request:
		e.ID, e.Method, e.Params = encodeID(message.ID), &message.Method, value(message.Params)
	case *jsonrpc.Response:
		if e.ID, e.Result = encodeID(message.ID), value(message.Result); message.Error != nil {
			e.Error = (*errorBody)(asRPCError(message.Error))
		}
	}
	return json.Marshal(e, jsonOptions)
}

// verbatim starts an ID that holds a number as it was written. No decoded string has this byte.
const verbatim = "\xff"

// decodeID keeps the text of a number that go-sdk would round, since its sender looks for exactly that in the answer.
func decodeID(text value) (jsonrpc.ID, error) {
	id := decode[any](text)
	if number, ok := id.(float64); ok && (number != math.Trunc(number) || math.Abs(number) >= 1<<53) {
		id = verbatim + string(text)
	}
	return jsonrpc.MakeID(id)
}

func encodeID(id jsonrpc.ID) value {
	if text, _ := id.Raw().(string); strings.HasPrefix(text, verbatim) {
		return value(text[len(verbatim):])
	} else if !id.IsValid() {
		return nil
	}
	return encode(id.Raw())
}
