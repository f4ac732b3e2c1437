package wire

import (
	"bytes"
	"cmp"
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

	data  []byte
	tools span
}

// ReadReply reads one whole message. The Reply refers to data.
func ReadReply(data []byte) (Reply, error) {
	if err := checkWidth(data); err != nil {
		return Reply{}, err
	}
	var message struct {
		ID     span `json:"id"`
		Method span `json:"method"`
		Params span `json:"params"`
		Error  span `json:"error"`
		Result *struct {
			IsError span `json:"isError"`
			Tools   span `json:"tools"`
			// Task is where 2025-11-25 puts a job that has just begun.
			Task span `json:"task"`
			jobFields
		} `json:"result"`
	}
	if err := json.Unmarshal(data, &message, jsonOptions); err != nil {
		return Reply{}, err
	}
	reply := Reply{data: data, Failed: isSet(message.Error.in(data).Kind())}
	reply.IsAnswer = reply.Failed || message.Result != nil
	if reply.IsAnswer {
		reply.ID = idOf(message.ID.in(data))
	}
	if message.Result != nil {
		reply.Failed = reply.Failed || message.Result.IsError.in(data).Kind() == 't'
		reply.tools = message.Result.Tools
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
	if IsBatch(data) && checkWidth(data) == nil && jsontext.Value(data).IsValid(jsonOptions) {
		return editElements(data, edit)
	}
	return edit(data)
}

// FilterTools returns the message with only the tools that keep approves, and every other byte as it was.
// It goes by the shape of the result, not by what was asked: on a resumed or legacy stream the gateway never saw
// the request, and a server can slip an answer into the stream of another. Tools without a name are dropped.
func (r *Reply) FilterTools(keep func(name string, tool []byte) (bool, error)) ([]byte, error) {
	tools := r.tools.in(r.data)
	if tools.Kind() != '[' {
		return r.data, nil
	}
	kept, err := editElements(tools, func(tool []byte) ([]byte, error) {
		name := toolName(tool)
		if name == "" {
			return nil, nil
		}
		if ok, err := keep(name, tool); !ok {
			return nil, err
		}
		return tool, nil
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat(r.data[:r.tools.start], kept, r.data[r.tools.end:]), nil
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
