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
	if len(b.problems()) == 0 {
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

// problems needs the lock.
func (b *Bridge) problems() (problems []string) {
	if b.offers == 0 {
		problems = append(problems, "Loadout has not answered yet. Check that it can be reached from this machine.")
	} else if b.offer.Notice != "" {
		problems = append(problems, b.offer.Notice)
	}
	for _, s := range b.servers {
		switch l := s.listings[tools]; {
		case s.failure != nil:
			problems = append(problems, s.failure.Error())
		case s.attempts == 0 || l.isLate && l.answered == 0:
			problems = append(problems, s.Ref+" has not answered yet. Its tools appear when it does.")
		case l.err != nil:
			problems = append(problems, fmt.Sprintf("%s does not list its tools: %v", s.Ref, l.err))
		case len(l.omitted) > 0:
			problems = append(problems, l.describeOmitted(s.Ref, tools))
		}
	}
	return problems
}

// isStatusCall leaves the name to a single server that has such a tool itself.
func (b *Bridge) isStatusCall(params value) (isStatus bool) {
	if namePath.text(params) != statusName {
		return false
	}
	b.locked(func() {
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
	b.locked(func() {
		offers = b.offers
		for _, s := range b.servers {
			if !s.session.isOpen() {
				attempts[s] = s.attempts
				s.retry.wake()
			}
		}
	})
	b.retry.wake()
	b.awaitFor(ctx, firstWait, func() bool {
		return b.offers > offers && !slices.ContainsFunc(b.servers, func(s *server) bool {
			return !s.session.isOpen() && s.attempts == attempts[s]
		})
	})
	b.refresh(ctx, tools, b.offered())
	text := "All servers are available now."
	b.locked(func() {
		problems := b.problems()
		for _, s := range b.servers { // This passes too soon to be a reason for listing the tool.
			if l := s.listings[tools]; l.isLate && l.answered > 0 {
				problems = append(problems, s.Ref+" is slow to answer, or hangs.")
			}
		}
		if len(problems) > 0 {
			text = strings.Join(problems, "\n\n")
		}
	})
	return encode(object{"content": []object{{"type": "text", "text": text}}})
}
