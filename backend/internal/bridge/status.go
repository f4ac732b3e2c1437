package bridge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const statusName = ownName + "_status"

// statusTools needs the lock. It returns the bridge's own tool, but only while that has something to say.
func (b *Bridge) statusTools() []value {
	if len(b.troubles()) == 0 {
		return nil
	}
	description := "Some of the user's MCP servers or tools are unavailable. This tries them again, and says what " +
		"is wrong and what the user can do. Call it when a tool that you need is missing or fails, and pass that on."
	if b.offer.Notice != "" {
		const maxNoticeBytes = 700 // Some editors refuse a description of more than 1,024.
		description += "\n\n" + strings.ToValidUTF8(cut(b.offer.Notice, maxNoticeBytes), "")
	}
	return []value{encode(mcp.Tool{
		Name: statusName, Title: "Why Loadout's servers are missing", Description: description,
		InputSchema: object{"type": "object", "properties": object{}},
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	})}
}

// troubles needs the lock.
func (b *Bridge) troubles() (troubles []string) {
	if b.offers == 0 {
		troubles = append(troubles, "Loadout has not answered yet. Check that it can be reached from this machine.")
	} else if b.offer.Notice != "" {
		troubles = append(troubles, b.offer.Notice)
	}
	for _, s := range b.servers {
		switch l := s.listings[tools]; {
		case s.trouble != nil:
			troubles = append(troubles, s.trouble.Error())
		case s.attempts == 0 || l.isLate && l.answered == 0:
			troubles = append(troubles, s.Ref+" has not answered yet. Its tools appear when it does.")
		case l.err != nil:
			troubles = append(troubles, fmt.Sprintf("%s does not list its tools: %v", s.Ref, l.err))
		case len(l.omitted) > 0:
			troubles = append(troubles, l.describeOmitted(s.Ref, tools))
		}
	}
	return troubles
}

// isStatusCall leaves the name to a single server that has such a tool itself.
func (b *Bridge) isStatusCall(params value) (isStatus bool) {
	if namePath.text(params) != statusName {
		return false
	}
	b.read(func() {
		isStatus = !b.IsSingle || !slices.ContainsFunc(b.servers, func(s *server) bool {
			return slices.ContainsFunc(s.listings[tools].items, func(i item) bool { return i.id == statusName })
		})
	})
	return isStatus
}

// status tries everything that is missing once more, and says what still is.
func (b *Bridge) status(ctx context.Context) value {
	turnOf(ctx).leave()
	var offers int
	attempts := map[*server]int{}
	b.read(func() {
		offers = b.offers
		for _, s := range b.servers {
			if !s.session.isOpen() {
				attempts[s] = s.attempts
				s.retry.hurry()
			}
		}
	})
	b.retry.hurry()
	b.awaitFor(ctx, patience, func() bool {
		return b.offers > offers && !slices.ContainsFunc(b.servers, func(s *server) bool {
			return !s.session.isOpen() && s.attempts == attempts[s]
		})
	})
	b.refresh(ctx, tools, b.offered())
	text := "All servers are available now."
	b.read(func() {
		troubles := b.troubles()
		for _, s := range b.servers { // This passes too soon to be a reason for listing the tool.
			if l := s.listings[tools]; l.isLate && l.answered > 0 {
				troubles = append(troubles, s.Ref+" is slow to answer, or hangs.")
			}
		}
		if len(troubles) > 0 {
			text = strings.Join(troubles, "\n\n")
		}
	})
	return encode(object{"content": []object{{"type": "text", "text": text}}})
}
