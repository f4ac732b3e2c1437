package catalog

import (
	"cmp"
	"context"
	"slices"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/rules"
	"loadout/internal/store"
)

// Sighting is a pinned tool as its server now describes it.
type Sighting struct {
	store.DriftKey
	// Server is its name. Place and Package are where it is defined.
	Server  string
	Place   model.Place
	Package string
	// Before is the digest that was last seen.
	Before string
	// Now has the pin's own digest if that holds. Its definition must have been redacted.
	Now model.Tool
}

// SeeTool records that a pinned tool has changed, or matches again. It reports false if that was known.
func (s *Service) SeeTool(ctx context.Context, seen Sighting) (news bool, err error) {
	err = s.access.ChangeAs(ctx, access.System, store.Runtime, func(op *access.Operation) (err error) {
		if news, err = op.SeeTool(seen.DriftKey, seen.Now); !news {
			op.Unchanged()
			return err
		}
		subject := access.Subject{
			Noun: "tool", Name: seen.Server + "/" + seen.Tool, Place: seen.Place, Owner: seen.Package,
		}
		op.Record(subject, "change", model.Change{Field: "digest", Before: seen.Before, After: seen.Now.Digest})
		return err
	})
	return news, err
}

// checkPins holds the tools that a test found against their pins, as the gateway does with a list.
func (s *Service) checkPins(ctx context.Context, t savedTest, tools []model.Tool) error {
	pins := rules.Compile(t.layers...)
	if pins.PinnedTools() == 0 {
		return nil
	}
	fingerprint, home := t.server.Fingerprint(), t.server.HomeAt(t.subject.Place)
	known, err := s.store.SeenDigests(ctx, fingerprint)
	if err != nil {
		return err
	}
	for pin, tool := range sightings(pins, tools) {
		key := store.DriftKey{
			Fingerprint: fingerprint, Tool: pin.Name, PinnedDigest: pin.Digest, ServerKey: home.Key(t.server.Name),
		}
		if before := cmp.Or(known[key], pin.Digest); before != tool.Digest {
			seen := Sighting{
				DriftKey: key, Server: t.server.Name, Place: home.Place(), Package: home.Package,
				Before: before, Now: tool,
			}
			if _, err := s.SeeTool(ctx, seen); err != nil {
				return err
			}
		}
	}
	return nil
}

// sightings returns the tool of each pin. Of several with one name, one that differs counts.
func sightings(policy *rules.Policy, tools []model.Tool) map[model.ToolPin]model.Tool {
	found := map[model.ToolPin]model.Tool{}
	for _, tool := range tools {
		if tool.Digest == "" {
			continue // It can be read in two ways, which the gateway refuses outright.
		}
		for _, digest := range policy.Pins(tool.Name) {
			pin := model.ToolPin{Name: tool.Name, Digest: digest}
			if !tool.Tried().Matches(digest) {
				found[pin] = tool
			} else if _, isFound := found[pin]; !isFound {
				found[pin] = model.Tool{Name: tool.Name, Digest: digest}
			}
		}
	}
	return found
}

// markWithheld says of each tool that a test found why tasks would not get it.
func markWithheld(server *model.ResolvedServer, tools []model.Tool) {
	policy := rules.Compile(server.RuleLayers()...)
	if policy.AllowsAll() {
		return
	}
	for i, tool := range tools {
		tools[i].Withheld = policy.TryListed(tool).Reason
	}
}

func isPin(rule model.ToolRule) bool { return rule.Digest != "" }

// countChangedTools completes some described servers, with at most one query.
func countChangedTools(ctx context.Context, data store.Reader, servers ...*model.Server) error {
	hasPins := func(server *model.Server) bool { return slices.ContainsFunc(server.Tools, isPin) }
	if !slices.ContainsFunc(servers, hasPins) {
		return nil
	}
	changed, err := data.ChangedPins(ctx)
	for _, server := range servers {
		server.ChangedTools = len(changed.Among(server.Key(server.Name), server.Tools))
	}
	return err
}
