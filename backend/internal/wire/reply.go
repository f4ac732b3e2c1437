package wire

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"loadout/internal/model"
)

// Reply is a message from a server.
type Reply struct {
	// IsAnswer says that it has a result or an error, and so is not the server's own request or notification.
	IsAnswer bool
	// ID is that of the request that it answers.
	ID ID
	// Failed says that it is an error, a result marked as one, or word of a job that ended in either.
	Failed bool
	Job    Job

	// Data is the message, with only the last of any repeated key.
	Data []byte

	tools, cacheScope span
}

// Answers reports whether a client would take the message for the answer to a request.
func (r *Reply) Answers(request ID) bool { return r.IsAnswer && r.ID.standsFor(request) }

// Refusal returns the JSON-RPC error of an answer that is one. A result that is marked as an error is not.
func (r *Reply) Refusal() (refusal Error, ok bool) {
	if !r.Failed {
		return Error{}, false
	}
	var message struct {
		Error *Error `json:"error"`
	}
	_ = json.Unmarshal(r.Data, &message, jsonOptions) // An error's data may have any shape.
	if message.Error == nil {
		return Error{}, false
	}
	return *message.Error, true
}

// ReadReply reads one whole message. The Reply may refer to data.
//
// An error says that parsers could read it differently, or that only a forgiving one can, as Python's does NaN.
// The Reply is then a guess, whose tools cannot be filtered.
func ReadReply(data []byte) (reply Reply, err error) {
	if err = checkWidth(data); err == nil {
		reply, err = readReply(data)
	}
	if errors.Is(err, jsontext.ErrDuplicateName) {
		data = withoutRepeats(data)
		reply, err = readReply(data)
	}
	if err != nil {
		reply = ReadReplyStart(data)
		reply.Data, reply.Failed = data, MayHaveFailed(data) || !reply.IsAnswer && !IsObject(data)
	}
	return reply, err
}

func readReply(data []byte) (Reply, error) {
	var message struct {
		envelope
		Method span `json:"method"`
		Params span `json:"params"`
		Error  span `json:"error"`
		Result *struct {
			IsError    span `json:"isError"`
			Tools      span `json:"tools"`
			CacheScope span `json:"cacheScope"`
			// Task is where 2025-11-25 puts a job that has just begun.
			Task span `json:"task"`
			jobFields
			// The bulk of a result is quicker to take whole than to skip.
			Content           span `json:"content"`
			StructuredContent span `json:"structuredContent"`
		} `json:"result"`
	}
	if err := json.Unmarshal(data, &message, jsonOptions); err != nil {
		return Reply{}, err
	}
	reply := Reply{Data: data, Failed: isSet(message.Error.in(data).Kind())}
	reply.IsAnswer = reply.Failed || message.Result != nil
	if reply.IsAnswer {
		reply.ID = idOf(message.ID.in(data))
	}
	if message.Result != nil {
		reply.Failed = reply.Failed || message.Result.IsError.in(data).Kind() == 't'
		reply.tools, reply.cacheScope = message.Result.Tools, message.Result.CacheScope
		reply.Job = cmp.Or(message.Result.in(data), readJob(message.Result.Task.in(data)))
	} else if isJobNotice(text(message.Method.in(data))) {
		reply.Job = readJob(message.Params.in(data))
	}
	reply.Failed = reply.Failed || reply.Job.Outcome == model.CallError
	return reply, nil
}

func isSet(kind jsontext.Kind) bool { return kind != jsontext.KindInvalid && kind != 'n' }

// ReadReplyStart reads what it can from the start of a message that is too large to hold. The ID may lie beyond.
func ReadReplyStart(head []byte) Reply {
	var reply Reply
	decoder := jsontext.NewDecoder(bytes.NewBuffer(head), lenientOptions)
	if opening, _ := decoder.ReadToken(); opening.Kind() != '{' {
		return reply
	}
	for decoder.PeekKind() == '"' {
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		name := token.String()
		if (name == "result" || name == "error") && isSet(decoder.PeekKind()) {
			reply.IsAnswer, reply.Failed = true, reply.Failed || name == "error"
		}
		value, err := decoder.ReadValue()
		if err != nil {
			break
		}
		if name == "id" {
			reply.ID = idOf(value)
		}
	}
	if !reply.IsAnswer {
		return Reply{}
	}
	return reply
}

// EditReplies replaces a message, or each message of a batch, with what edit returns.
// Text that only starts like a batch goes to edit whole.
func EditReplies(data []byte, edit func(message []byte) ([]byte, error)) ([]byte, error) {
	if IsBatch(data) && IsValid(data) {
		return editElements(data, edit)
	}
	return edit(data)
}

// FilterTools returns the message with each tool as show returns it, or without it for nil, marked as a list that no
// cache may share. Every other byte is as it was.
//
// It goes by the shape of the result, not by what was asked: on a resumed or legacy stream the gateway never saw
// the request, and a server can slip an answer into the stream of another. Tools without a name are dropped.
func (r *Reply) FilterTools(show func(name string, tool []byte) ([]byte, error)) ([]byte, error) {
	tools := r.tools.in(r.Data)
	if tools.Kind() != '[' {
		return r.Data, nil
	}
	kept, err := editElements(tools, func(tool []byte) ([]byte, error) {
		name := toolName(tool)
		if name == "" {
			return nil, nil
		}
		return show(name, tool)
	})
	if err != nil {
		return nil, err
	}
	data, list, scope, private := r.Data, r.tools, r.cacheScope, []byte(`"private"`)
	switch {
	case scope == span{}:
		return slices.Concat(data[:list.start], kept, data[list.end:]), nil
	case scope.start < list.start:
		return slices.Concat(data[:scope.start], private, data[scope.end:list.start], kept, data[list.end:]), nil
	default:
		return slices.Concat(data[:list.start], kept, data[list.end:scope.start], private, data[scope.end:]), nil
	}
}

func toolName(tool []byte) string {
	var named struct {
		Name string `json:"name"`
	}
	if err := json.Unmarshal(tool, &named, jsonOptions); err != nil {
		return ""
	}
	return named.Name
}
