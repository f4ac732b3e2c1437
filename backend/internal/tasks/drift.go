package tasks

import (
	"cmp"
	"context"

	"loadout/internal/catalog"
	"loadout/internal/model"
	"loadout/internal/store"
)

func (id ServerID) driftKey(pin model.ToolPin) store.DriftKey {
	return store.DriftKey{Fingerprint: id.fingerprint, Tool: pin.Name, PinnedDigest: pin.Digest, ServerKey: id.key}
}

// SeenDigest returns the digest that some replica last saw for a pinned tool, which is its pin unless it changed.
func (s *Service) SeenDigest(ctx context.Context, server ServerID, pin model.ToolPin) (string, error) {
	key := server.driftKey(pin)
	load := func(ctx context.Context, data store.Reader) (map[store.DriftKey]string, error) {
		return data.SeenDigests(ctx, key.Fingerprint)
	}
	seen, err := s.drifts.Get(ctx, s.store.Reader, key.Fingerprint, load, store.DriftTopic(key.Fingerprint))
	return cmp.Or(seen[key], key.PinnedDigest), err
}

// SeeTool notes how a server now describes a pinned tool, whose definition the caller has redacted.
// It writes only when that is news.
func (s *Service) SeeTool(ctx context.Context, server ServerID, pin model.ToolPin, tool model.Tool) error {
	seen, err := s.SeenDigest(ctx, server, pin)
	if err != nil || seen == tool.Digest {
		return err
	}
	news, err := s.catalog.SeeTool(ctx, catalog.Sighting{
		DriftKey: server.driftKey(pin), Server: server.name, Place: server.place, Package: server.pkg,
		Before: seen, Now: tool,
	})
	if err != nil || news {
		return err
	}
	// Another replica was first. The task's next call must go by what it recorded.
	return s.store.Sync(ctx)
}
