package tasks

import (
	"cmp"
	"context"

	"loadout/internal/access"
	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/store"
	"loadout/internal/wire"
)

func (r *Route) driftKey(tool string) store.DriftKey {
	return store.DriftKey{Fingerprint: r.Fingerprint, Tool: tool, PinnedDigest: r.pins[tool], ServerKey: r.serverKey}
}

// lastSeen returns the digest that some replica last saw for a pinned tool, which is its pin unless it changed.
func (s *Service) lastSeen(ctx context.Context, key store.DriftKey) (string, error) {
	seen, err := s.drifts.Get(ctx, key.Fingerprint, func(ctx context.Context) (map[store.DriftKey]string, error) {
		return s.store.SeenDigests(ctx, key.Fingerprint)
	}, store.DriftsTopic)
	return cmp.Or(seen[key], key.PinnedDigest), err
}

// Drifted reports whether any replica has seen a pinned tool changed.
func (s *Service) Drifted(ctx context.Context, route *Route, tool string) (bool, error) {
	key := route.driftKey(tool)
	if key.PinnedDigest == "" {
		return false, nil
	}
	seen, err := s.lastSeen(ctx, key)
	return seen != key.PinnedDigest, err
}

// SeeTool notes how a server now describes a pinned tool. It writes only when that is news.
func (s *Service) SeeTool(ctx context.Context, route *Route, tool model.Tool) error {
	key := route.driftKey(tool.Name)
	if key.PinnedDigest == "" {
		return nil
	}
	seen, err := s.lastSeen(ctx, key)
	if err != nil || seen == tool.Digest {
		return err
	}
	tool.Definition = wire.Redact(tool.Definition, credential.Redactor(&route.Connection))
	return s.access.ChangeAs(ctx, access.SystemActor, access.Request{}, func(change *access.Change) error {
		subject := access.Subject{Noun: "tool", Name: route.Server.Name + "/" + tool.Name, Place: route.place}
		change.Record(subject, "change", model.Change{Field: "digest", Before: seen, After: tool.Digest})
		return change.SeeTool(key, tool)
	})
}
