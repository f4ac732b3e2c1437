package rules

import (
	"cmp"
	"slices"

	"loadout/internal/model"
)

// Bind returns what a server's and a binding's rules allow together, and what keeps them from fitting. That is one
// layer where one can say it, and otherwise the server's and the rest of the binding's.
func Bind(server *model.ServerSpec, binding model.ToolRules) (
	both model.ToolRules, rest *model.ToolRules, faults model.Faults,
) {
	faults.Enforceable("", binding, server.Delivery)
	both = server.Rules()
	if len(binding.DeniedTools) > 0 {
		both.DeniedTools = model.SortedSet(slices.Concat(server.DeniedTools, binding.DeniedTools))
	}
	switch {
	case len(binding.Tools) == 0:
	case len(server.Tools) == 0:
		both.Tools = binding.Tools
	case !Overlap(server.Tools, binding.Tools):
		faults.Addf("tools", "none of these tools is in the target's allow-list")
		fallthrough
	default:
		if shared := sharedNames(server.Tools, binding.Tools); shared != nil {
			both.Tools = shared
		} else {
			rest = &model.ToolRules{Tools: binding.Tools}
		}
	}
	return both, rest, faults
}

// Overlap reports whether some tool's name matches a rule of each of two allow-lists.
func Overlap(a, b []model.ToolRule) bool { return reaches(a, b) || reaches(b, a) }

// reaches reports whether one allow-list covers the whole of some rule of another.
func reaches(rules, others []model.ToolRule) bool {
	list := newAllowList(rules)
	return slices.ContainsFunc(others, func(other model.ToolRule) bool {
		return list.names.covers(stemOf(other), other.IsPattern())
	})
}

// sharedNames merges two lists of plain names. It returns nil for any others, or if they pin a tool differently.
func sharedNames(server, binding []model.ToolRule) (shared []model.ToolRule) {
	isIntricate := func(rule model.ToolRule) bool { return rule.IsPattern() || len(rule.Arguments) > 0 }
	if slices.ContainsFunc(server, isIntricate) || slices.ContainsFunc(binding, isIntricate) {
		return nil
	}
	pins := make(map[string]string, len(binding))
	for _, rule := range binding {
		pins[rule.Name] = rule.Digest
	}
	for _, rule := range server {
		pin, isKept := pins[rule.Name]
		if rule.Digest = cmp.Or(rule.Digest, pin); pin != "" && pin != rule.Digest {
			return nil
		} else if isKept {
			shared = append(shared, rule)
		}
	}
	return shared
}
