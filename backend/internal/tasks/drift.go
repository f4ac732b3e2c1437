package tasks

import (
	"cmp"
	"context"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/store"
)

func (id ServerID) driftKey(pin model.ToolRule) store.DriftKey {
	return store.DriftKey{Fingerprint: id.fingerprint, Tool: pin.Name, PinnedDigest: pin.Digest, ServerKey: id.key}
}

// SeenDigest returns the digest that some replica last saw for a pinned tool, which is its pin unless it changed.
func (s *Service) SeenDigest(ctx context.Context, server ServerID, pin model.ToolRule) (string, error) {
	key := server.driftKey(pin)
	seen, err := s.drifts.Get(ctx, key.Fingerprint, func(ctx context.Context) (map[store.DriftKey]string, error) {
		return s.store.SeenDigests(ctx, key.Fingerprint)
	}, store.DriftsTopic)
	return cmp.Or(seen[key], key.PinnedDigest), err
}

// SeeTool notes how a server now describes a pinned tool, whose definition the caller has redacted.
// It writes only when that is news.
func (s *Service) SeeTool(ctx context.Context, server ServerID, pin model.ToolRule, tool model.Tool) error {
	seen, err := s.SeenDigest(ctx, server, pin)
	if err != nil || seen == tool.Digest {
		return err
	}
	return s.access.ChangeAs(ctx, access.SystemActor, access.Request{}, func(change *access.Change) error {
		subject := access.Subject{Noun: "tool", Name: server.name + "/" + tool.Name, Place: server.place}
		change.Record(subject, "change", model.Change{Field: "digest", Before: seen, After: tool.Digest})
		return change.SeeTool(server.driftKey(pin), tool)
	})
}
