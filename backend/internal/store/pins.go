package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"loadout/internal/model"
)

// pinning is the part of a server's spec, a binding, a manifest or a snapshot that pins tools.
type pinning struct {
	Tools     []model.ToolPin
	Templates []pinning
	// Servers are a snapshot's.
	Servers []struct {
		pinning
		BindingRules, Limits pinning
	}
}

func (p *pinning) addTo(pins map[string]bool) {
	for _, rule := range p.Tools {
		if rule.Digest != "" {
			pins[rule.Digest] = true
		}
	}
	for _, template := range p.Templates {
		template.addTo(pins)
	}
	for _, server := range p.Servers {
		server.addTo(pins)
		server.BindingRules.addTo(pins)
		server.Limits.addTo(pins)
	}
}

// Pins returns the tool digests that servers, bindings, packages and active tasks pin. It reads all their documents.
// Only pruning asks, and an index would cost each save and each new snapshot a row for every pin.
func (r Reader) Pins(ctx context.Context) (map[string]bool, error) {
	ctx, cancel := context.WithTimeout(ctx, bulkTimeout)
	defer cancel()
	documents := r.query(ctx).Raw(`SELECT spec FROM servers
		UNION ALL SELECT '{"tools":' || tools || '}' FROM bindings WHERE tools IS NOT NULL
		UNION ALL SELECT manifest FROM package_versions
		UNION ALL SELECT document FROM snapshots
			WHERE EXISTS (SELECT 1 FROM tasks WHERE snapshot_digest = snapshots.digest AND status = 'active')`)
	var (
		text       []byte
		unreadable error
	)
	pins := map[string]bool{}
	err := each("find the pinned tools", documents, func() {
		var document pinning
		unreadable = cmp.Or(unreadable, json.Unmarshal(text, &document))
		document.addTo(pins)
	}, &text)
	return pins, errors.Join(err, unreadable)
}
