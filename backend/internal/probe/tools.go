package probe

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"loadout/internal/model"
	"loadout/internal/wire"
)

const maxPages = 1000

// lenientJSON reads JSON as agents' parsers do, so that a test does not fail a server that they can use.
var lenientJSON = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

type toolPage struct {
	Tools      toolList `json:"tools"`
	NextCursor string   `json:"nextCursor"`
}

// listTools reads every page. A cursor that was seen before ends the list, and a repeated tool is listed once.
func (s *session) listTools() ([]model.Tool, *failure) {
	tools := []model.Tool{}
	if offers := s.client.InitializeResult().Capabilities; offers == nil || offers.Tools == nil {
		return tools, nil
	}
	s.timer.Reset(s.Timeout)
	asked, listed := map[string]bool{}, map[string]bool{}
	for cursor := ""; !asked[cursor]; {
		if len(asked) == maxPages {
			return nil, tooLarge(fmt.Sprintf("%d pages of tools", maxPages))
		}
		asked[cursor] = true
		page, failed := s.toolPage(cursor)
		if failed != nil {
			return nil, failed
		}
		for _, raw := range page.Tools {
			tool, failed := s.readToolInTurn(raw)
			if failed != nil {
				return nil, failed
			}
			if key := cmp.Or(tool.Digest, tool.Name); !listed[key] {
				listed[key] = true
				tools = append(tools, tool)
			}
			if len(tools) > model.MaxTools {
				return nil, tooLarge(fmt.Sprintf("%d tools", model.MaxTools))
			}
		}
		cursor = page.NextCursor
	}
	return tools, nil
}

func (s *session) toolPage(cursor string) (page toolPage, failed *failure) {
	if _, err := s.client.ListTools(s.ctx, &mcp.ListToolsParams{Cursor: cursor}); err != nil {
		return page, s.diagnose()
	}
	if err := json.Unmarshal(s.recorder.lastReplies().page, &page, lenientJSON); errors.Is(err, errTooManyTools) {
		return page, tooLarge(fmt.Sprintf("%d tools", model.MaxTools))
	} else if err != nil {
		return page, serverError("The server's answer to tools/list is not a list of tools.")
	}
	return page, nil
}

func (s *session) readTool(raw jsontext.Value) (model.Tool, *failure) {
	var fields struct {
		Name        string `json:"name"`
		Description string `json:"description"`
	}
	if json.Unmarshal(raw, &fields, lenientJSON) != nil || fields.Name == "" {
		return model.Tool{}, serverError(
			"The server lists a tool without a name, or whose name or description is not text.")
	}
	// A name stays as allow-lists need it, although a short secret such as "postgres" may be part of it.
	tool := model.Tool{Name: printable(fields.Name), Description: s.sanitizer.text(fields.Description)}
	// A tool that can be read in two ways has no digest. It can be used, but not pinned.
	if pinnable, err := wire.ReadPinnable(raw); err == nil {
		tool.Digest, tool.OlderDigests = pinnable.Digest, pinnable.OlderDigests()
		tool.Definition = wire.Redact(pinnable.Definition, s.sanitizer.redactor)
	}
	return tool, nil
}
