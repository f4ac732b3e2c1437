package probe

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/wire"
)

const maxPages = 1000

type toolPage struct {
	Tools toolList `json:"tools"`
	// NextCursor is nil on the last page. An empty one is a cursor like any other.
	NextCursor *string `json:"nextCursor"`
}

// inventory is a server's tools, each once.
type inventory struct {
	tools []model.Tool
	// names has the name of each tool that the server listed, and digests each digest.
	names, digests map[string]bool
	// hidden counts the tools with a credential in the name, and unreadable those that no client can read.
	hidden, unreadable int
	// schemaless names the tools that take no object as input.
	schemaless []string
}

// listedTool is a tool as it was read, or zero if it cannot be.
type listedTool struct {
	model.Tool
	isRead, takesObject bool
}

const unreadableTool = "without a name, or whose name or description is not text"

// listTools passes a list of which any tool can be used, since an allow-list would remove the others.
func (s *session) listTools() (*inventory, *failure) {
	list, failed := s.readPages()
	if failed == nil && len(list.tools) == 0 && list.unreadable > 0 {
		return nil, serverError("The server lists a tool " + unreadableTool + ".")
	}
	return list, failed
}

func (s *session) readPages() (*inventory, *failure) {
	list := &inventory{tools: []model.Tool{}, names: map[string]bool{}, digests: map[string]bool{}}
	deadline := time.Now().Add(s.Timeout)
	// Some clients list the tools of a server that does not say that it has any, and stop at an empty cursor.
	// So those pages are asked for, but the server need not have them.
	optional := !wire.IsObject(s.hello.Capabilities.Tools)
	params, asked := object{}, map[string]bool{}
	for range maxPages {
		due := deadline
		if optional {
			due = time.Now().Add(min(s.fallbackDelay, time.Until(deadline)))
		}
		tools, next, failed := s.toolPage(due, params)
		if failed != nil && optional && failed.code != model.TestTooLarge {
			return list, nil
		} else if failed != nil {
			return nil, failed
		}
		isNew := func(tool listedTool) bool { return tool.Name != "" && !list.names[tool.Name] }
		if next != nil && asked[*next] && !slices.ContainsFunc(tools, isNew) {
			return list, nil // It goes round in circles.
		}
		for _, tool := range tools {
			list.add(tool, s.sanitizer.long)
		}
		if len(list.tools) > model.MaxTools {
			return nil, tooLarge(fmt.Sprintf("%d tools", model.MaxTools))
		}
		if next == nil {
			return list, nil
		}
		params, optional, asked[*next] = object{"cursor": *next}, *next == "", true
	}
	return nil, tooLarge(fmt.Sprintf("%d pages of tools", maxPages))
}

func (l *inventory) add(tool listedTool, credentials credential.Long) {
	if !tool.isRead {
		l.unreadable++
	}
	key := cmp.Or(tool.Digest, tool.Name)
	if l.digests[key] || tool.Name == "" { // No rule can name the latter.
		return
	}
	l.digests[key], l.names[tool.Name] = true, true
	if credentials.In([]byte(tool.Name)) { // The gateway hides these too.
		l.hidden++
		return
	}
	l.tools = append(l.tools, tool.Tool)
	if !tool.takesObject {
		l.schemaless = append(l.schemaless, tool.Name)
	}
}

// warnings says what is amiss with a server that passes.
func (s *session) warnings(list *inventory) (warnings []string) {
	const refusedBy = "Agents that use the official TypeScript client"
	if list.hidden > 0 {
		warnings = append(warnings, "Left out: "+model.Plural(list.hidden, "tool")+" with a credential in the name.")
	}
	if list.unreadable > 0 {
		warnings = append(warnings, "Left out: "+model.Plural(list.unreadable, "tool")+" "+unreadableTool+". "+
			refusedBy+" refuse a whole list that has one. Have the server corrected, or give it an allow-list.")
	}
	if len(list.schemaless) > 0 {
		warnings = append(warnings, fmt.Sprintf(`The inputSchema of %s is not of "type": "object" (%s). `+
			"%s refuse a whole list that has one. Have the server corrected, or deny those tools.",
			model.Plural(len(list.schemaless), "tool"), s.sanitizer.excerpt(strings.Join(list.schemaless, ", ")),
			refusedBy))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hasExtraMembers {
		warnings = append(warnings, "The server's answers have members beside jsonrpc, id and result. "+
			refusedBy+" refuse them. Have the server corrected.")
	}
	return warnings
}

func (s *session) toolPage(deadline time.Time, params object) (tools []listedTool, next *string, failed *failure) {
	result, failed := s.await(s.request(deadline, s.agreedRevision(), "tools/list", params))
	if failed != nil {
		return nil, nil, failed
	}
	var page toolPage
	if err := json.Unmarshal(result, &page, lenientJSON); errors.Is(err, errTooManyTools) {
		return nil, nil, tooLarge(fmt.Sprintf("%d tools", model.MaxTools))
	} else if err != nil {
		return nil, nil, serverError("The server's answer to tools/list is not a list of tools.")
	}
	tools = make([]listedTool, len(page.Tools))
	for i, raw := range page.Tools {
		tools[i] = s.readTool(raw)
	}
	return tools, page.NextCursor, nil
}

// digestSlots leaves half of the cores to other requests, however many long lists of tools are being read.
var digestSlots = make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2))

func (s *session) readTool(raw jsontext.Value) listedTool {
	digestSlots <- struct{}{}
	defer func() { <-digestSlots }()
	var fields struct {
		Name        *string        `json:"name"`
		Description string         `json:"description"`
		InputSchema jsontext.Value `json:"inputSchema"`
		Annotations jsontext.Value `json:"annotations"`
	}
	if json.Unmarshal(raw, &fields, lenientJSON) != nil || fields.Name == nil {
		return listedTool{}
	}
	// A name stays as allow-lists need it, although a short secret such as "postgres" may be part of it.
	tool := model.Tool{Name: credential.Printable(*fields.Name), Description: s.sanitizer.text(fields.Description)}
	// A tool that can be read in two ways has no digest. It can be used, but not pinned.
	if pinnable, err := wire.ReadPinnable(raw); err == nil {
		tool.Digest, tool.OlderDigests = pinnable.Digest, pinnable.OlderDigests()
		tool.Definition = wire.Redact(pinnable.Definition, s.sanitizer.redactor)
	}
	var hints struct {
		ReadOnly bool `json:"readOnlyHint"`
	}
	tool.ReadOnly = json.Unmarshal(fields.Annotations, &hints, lenientJSON) == nil && hints.ReadOnly
	var schema struct {
		Type string `json:"type"`
	}
	_ = json.Unmarshal(fields.InputSchema, &schema, lenientJSON) // Anything else has no type.
	return listedTool{Tool: tool, isRead: true, takesObject: schema.Type == "object"}
}
