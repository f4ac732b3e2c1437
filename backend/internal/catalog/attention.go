package catalog

import (
	"context"
	"fmt"
	"slices"
	"time"

	"loadout/internal/access"
	"loadout/internal/budget"
	"loadout/internal/model"
	"loadout/internal/store"
)

// attentionTime is how long one request goes on to further environments. What it has found in each is cached.
const attentionTime = time.Second

// concernsKey names the concerns of one user in an environment or, with no place, in the catalog.
type concernsKey struct {
	userID string
	place  model.Place
}

// Attention lists what the caller may see and can mend, wherever they have a role.
func (s *Service) Attention(ctx context.Context, caller *access.Caller) (*model.Attention, error) {
	places, err := caller.Data.EnvironmentsIn(ctx, caller.PlacesWith(model.ProjectPermissions...))
	if err != nil {
		return nil, err
	}
	changed, err := caller.Data.ChangedPins(ctx)
	if err != nil {
		return nil, err
	}
	var attention model.Attention
	byKind, listed, began := map[model.AttentionKind][]model.AttentionItem{}, map[string]bool{}, time.Now()
	for _, place := range slices.Insert(places, 0, model.Installation) {
		if attention.Partial = time.Since(began) > attentionTime; attention.Partial {
			break
		}
		concerns, err := s.concernsAt(ctx, caller, place)
		if err != nil {
			return nil, err
		}
		for _, concern := range concerns {
			if listed[concern.id] || !concern.standsFor(caller, changed) {
				continue
			}
			if listed[concern.id] = true; len(byKind[concern.Kind]) < model.MaxAttentionItems {
				byKind[concern.Kind] = append(byKind[concern.Kind], concern.AttentionItem)
			} else {
				attention.Omitted++
			}
		}
	}
	for _, kind := range model.AttentionKinds {
		attention.Items = append(attention.Items, byKind[kind]...)
	}
	return &attention, nil
}

// standsFor reports whether a concern is one for the caller. It works on a copy, whose message it may complete.
func (c *concern) standsFor(caller *access.Caller, changed store.ChangedPins) bool {
	if c.Kind == model.NeedsToolsReviewed {
		tools := changed.Among(c.serverKey, c.pins)
		if len(tools) == 0 {
			return false
		}
		c.Message = fmt.Sprintf("Tasks go without %s until the change is reviewed.", model.FirstFew(tools, spelledOut))
	}
	return c.isFor(caller)
}

// concernsAt resolves a place only if something that bears on it has changed.
func (s *Service) concernsAt(ctx context.Context, caller *access.Caller, place model.Place) ([]concern, error) {
	userID := caller.User.ID
	load := func(ctx context.Context, data store.Reader) ([]concern, error) {
		c, err := s.Context(ctx, data, place, userID)
		if model.IsKind(err, model.KindNotFound) {
			return nil, nil // It has been deleted meanwhile.
		} else if err != nil {
			return nil, err
		}
		if err := budget.Claim(ctx, c.Project.Cost()); err != nil {
			return nil, err
		}
		return findConcerns(c, place), nil
	}
	return s.concerns.Get(ctx, caller.Data, concernsKey{userID, place}, load, store.LedgerTopics(place, userID)...)
}
