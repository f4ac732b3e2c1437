package projects

import (
	"context"
	"slices"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/rules"
)

// BindingDrifts lists the tools that a binding's tasks do not get because the gateway has seen them changed,
// whether the binding pins them, its target, or both.
func (s *Service) BindingDrifts(
	ctx context.Context, caller *access.Caller, project, ref string,
) (drifts model.Page[model.ToolDrift], err error) {
	c, binding, err := s.findBinding(ctx, caller, project, ref)
	if err != nil {
		return drifts, err
	}
	target := c.Project.Target(c.Platform, binding.Target)
	if target == nil {
		return drifts, nil
	}
	key := target.Key(target.Name)
	if drifts.Items, err = caller.Data.ToolDrifts(ctx, key, binding.Tools, model.PinnedByBinding); err != nil {
		return drifts, err
	}
	inherited, err := caller.Data.ToolDrifts(ctx, key, inheritedRules(target, binding), model.PinnedByServer)
	position := make(map[string]int, len(drifts.Items))
	for i, drift := range drifts.Items {
		position[drift.Tool] = i
	}
	for _, drift := range inherited {
		if at, both := position[drift.Tool]; both {
			drifts.Items[at].PinnedBy = []string{model.PinnedByServer, model.PinnedByBinding}
		} else {
			drifts.Items = append(drifts.Items, drift)
		}
	}
	return drifts, err
}

// inheritedRules returns the target's own rules for the tools that a binding keeps.
func inheritedRules(target *model.Server, binding *model.Binding) []model.ToolRule {
	kept := rules.Compile(binding.Rules())
	return slices.DeleteFunc(slices.Clone(target.Tools), func(rule model.ToolRule) bool {
		_, refusal := kept.Tool(rule.Name)
		return refusal != nil
	})
}
