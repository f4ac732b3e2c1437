package gateway

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/time/rate"

	"loadout/internal/model"
	"loadout/internal/tasks"
	"loadout/internal/wire"
)

// changesPerSecond bounds how fast a server's tool changes are written and audited.
const changesPerSecond = 10

// pins holds a route's pinned tools to their digests.
type pins struct {
	ref string
	// tasks keeps the tool changes of server, which every replica shares.
	tasks  *tasks.Service
	server tasks.ServerID
	// listed maps each pinned tool to its digest when it was last listed here, and changes paces the differences.
	listed  sync.Map
	changes *rate.Limiter
}

func newPins(ref string, id tasks.ServerID, service *tasks.Service, tools int) *pins {
	changes := rate.NewLimiter(changesPerSecond, 2*tools+changesPerSecond)
	return &pins{ref: ref, tasks: service, server: id, changes: changes}
}

// listedTool is one tool of a tools/list reply.
type listedTool struct {
	name string
	// definition is the tool as the server sent it. Whatever is kept of it must be redacted.
	definition []byte
	hidden     *redaction
}

// checkCall refuses a call of a tool that some replica has seen to differ from one of its distinct digests.
func (p *pins) checkCall(ctx context.Context, tool string, digests []string) error {
	// No tool matches two current pins, so that is known before any list is seen.
	first := slices.IndexFunc(digests, model.IsCurrentPin)
	changed := first >= 0 && slices.ContainsFunc(digests[first+1:], model.IsCurrentPin)
	for _, digest := range digests {
		seen, err := p.tasks.SeenDigest(ctx, p.server, model.ToolPin{Name: tool, Digest: digest})
		if err != nil {
			return fmt.Errorf("checking a pinned tool: %w", err)
		}
		changed = changed || seen != digest
	}
	if changed {
		return toolRefused(p.ref, tool, "tool_changed",
			"has changed since it was reviewed. Its managers can accept the change for new tasks")
	}
	return nil
}

// checkListed reports whether all of a listed tool's digests hold.
func (p *pins) checkListed(ctx context.Context, tool listedTool, digests []string) (bool, error) {
	if len(digests) == 0 {
		return true, nil
	}
	pinnable, err := wire.ReadPinnable(tool.definition)
	if err != nil {
		return false, badReply(p.ref, "describes the tool %q in a way that can be read in more than one way", tool.name)
	}
	// Each change is written and audited, so a server that changes a tool without end is made to wait.
	if last, known := p.listed.Swap(tool.name, pinnable.Digest); known && last != pinnable.Digest {
		if err := p.changes.Wait(ctx); err != nil {
			return false, err
		}
	}
	allHold := true
	for _, digest := range digests {
		holds, err := p.checkPin(ctx, model.ToolPin{Name: tool.name, Digest: digest}, tool, pinnable)
		if err != nil {
			return false, fmt.Errorf("noting a pinned tool's digest: %w", err)
		}
		allHold = allHold && holds
	}
	return allHold, nil
}

// checkPin reports whether one pin holds for a listed tool, and tells the other replicas if that is news.
func (p *pins) checkPin(ctx context.Context, pin model.ToolPin, tool listedTool, now *wire.Pinnable) (bool, error) {
	digest := now.Digest
	if now.Matches(pin.Digest) {
		digest = pin.Digest
	}
	seen, err := p.tasks.SeenDigest(ctx, p.server, pin)
	if err == nil && seen != digest {
		listed := model.Tool{Name: tool.name, Digest: digest, Definition: tool.hidden.definition(now.Definition)}
		err = p.tasks.SeeTool(ctx, p.server, pin, listed)
	}
	return digest == pin.Digest, err
}
