// Package echo is an MCP server that answers at once, so that what stands in front of it is what is measured.
// It imports little, since the time that it takes to start is measured too.
package echo

import (
	"bufio"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"sync"
)

// Result is that of the tool echo.
const Result = `{"content":[{"type":"text","text":"Echo: hello"}]}`

const (
	handshake = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},` +
		`"serverInfo":{"name":"echo","version":"1"}}`
	// line is part of a JSON string, with escapes as source code has them.
	line = `\tif err := run(ctx, \"echo\"); err != nil { return fail(err) }\n`
)

// LargeResult returns that of the tool large, which is 1 MB.
var LargeResult = sync.OnceValue(func() string {
	return `{"content":[{"type":"text","text":"` + strings.Repeat(line, 1<<20/len(line)) + `"}]}`
})

// Tools are those that the server lists.
var Tools = []string{"echo", "large", "search", "read", "create", "update", "delete", "comment", "assign", "close"}

func toolList() string {
	var tools []string
	for _, name := range Tools {
		tools = append(tools, `{"name":"`+name+`","description":"Does what its name says to an issue of the tracker.",`+
			`"inputSchema":{"type":"object","properties":{"message":{"type":"string","description":"What to say."}}}}`)
	}
	return `{"tools":[` + strings.Join(tools, ",") + `]}`
}

// Answer returns the line that answers a message, or nil for a notification.
func Answer(message []byte) []byte {
	var request struct {
		ID     json.RawMessage
		Method string
		Params struct{ Name string }
	}
	if json.Unmarshal(message, &request) != nil || request.ID == nil {
		return nil
	}
	result := Result
	switch {
	case request.Method == "initialize":
		result = handshake
	case request.Method == "tools/list":
		result = toolList()
	case request.Params.Name == "large":
		result = LargeResult()
	}
	answer := slices.Concat([]byte(`{"jsonrpc":"2.0","id":`), request.ID, []byte(`,"result":`))
	return append(append(slices.Grow(answer, len(result)+2), result...), "}\n"...)
}

// ServeStdio writes each answer by itself, until the input ends.
func ServeStdio(input io.Reader, output io.Writer) {
	for lines := bufio.NewScanner(input); lines.Scan(); {
		if answer := Answer(lines.Bytes()); answer != nil {
			_, _ = output.Write(answer) // A client that has gone ends the input too.
		}
	}
}
