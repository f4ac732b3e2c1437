package importer

import (
	"maps"
	"slices"
	"strings"

	"loadout/internal/model"
)

// toolRule allows or denies the tools that match a pattern. Of those that match a tool, the last decides.
type toolRule struct {
	pattern string
	// separator follows the server's name, in a pattern that starts with one.
	separator string
	allow     bool
}

// toolSet holds names of tools, and the starts of names followed by *.
type toolSet map[string]bool

// covers reports whether the set has every tool that a name or a pattern stands for.
func (s toolSet) covers(pattern string) bool {
	if len(s) == 0 {
		return false
	}
	for end := range min(len(pattern), model.MaxLabelBytes) + 1 {
		if s[pattern[:end]+"*"] {
			return true
		}
	}
	return s[pattern]
}

func (s toolSet) intersect(other toolSet) toolSet {
	both := toolSet{}
	for _, set := range []toolSet{s, other} {
		for pattern := range set {
			if s.covers(pattern) && other.covers(pattern) {
				both[pattern] = true
			}
		}
	}
	return both
}

// toolFilter is as much of a client's rules as Loadout can enforce. Where they differ it is the narrower.
type toolFilter struct {
	// allowed is nil unless only some tools are. A tool that is in both sets is denied.
	allowed, denied toolSet
	// narrowed is set if a rule that allows was left out, and unenforceable if one that denies was.
	narrowed, unenforceable bool
}

func filterOf(rules []toolRule) (f toolFilter) {
	for _, rule := range rules {
		switch name := rule.pattern; {
		case name == "*" && rule.allow:
			f = toolFilter{}
		case name == "*":
			f = toolFilter{allowed: toolSet{}}
		case rule.allow:
			f.allow(name)
		case !isEnforceable(name):
			f.unenforceable = true
		default:
			f.deny(name)
		}
	}
	return f
}

func isEnforceable(pattern string) bool {
	return pattern != "" && !strings.ContainsAny(strings.TrimSuffix(pattern, "*"), "*?")
}

func (f *toolFilter) allow(pattern string) {
	delete(f.denied, pattern)
	if !isEnforceable(pattern) {
		f.narrowed = f.narrowed || f.allowed != nil || len(f.denied) > 0
		return
	}
	// Loadout has no exception to a denial, which this may be.
	f.narrowed = f.narrowed || f.denied.covers(pattern) || strings.HasSuffix(pattern, "*") && len(f.denied) > 0
	if f.allowed != nil {
		f.allowed[pattern] = true
	}
}

func (f *toolFilter) deny(pattern string) {
	if f.denied == nil {
		f.denied = toolSet{}
	}
	f.denied[pattern] = true
}

// narrow leaves the tools that both filters allow.
func (f *toolFilter) narrow(other toolFilter) {
	if f.allowed == nil {
		f.allowed = other.allowed
	} else if other.allowed != nil {
		f.allowed = f.allowed.intersect(other.allowed)
	}
	for pattern := range other.denied {
		f.deny(pattern)
	}
	f.narrowed, f.unenforceable = f.narrowed || other.narrowed, f.unenforceable || other.unenforceable
}

// readTools reads an entry's own lists of tools, and leaves the keys that are none.
func (d *draft) readTools(e *entry) {
	for _, key := range []string{"enabled_tools", "includeTools", patternsKey} {
		d.allowOnly(e.take(key))
	}
	if available := e.take("available_tools"); !available.isEmpty() { // Goose writes an empty list for all.
		d.allowOnly(available)
	}
	for _, key := range []string{"disabled_tools", "excludeTools", "deniedTools"} {
		d.refuse(e.take(key))
	}
	tools := e.take("tools")
	if tools.kind != object {
		d.allowOnly(tools)
	}
	approvals := false
	for _, tool := range tools.members() {
		switch {
		case tool.key == "include":
			d.allowOnly(tool)
		case tool.key == "exclude":
			d.refuse(tool)
		case tool.isFalse() || tool.get("enabled").isFalse():
			d.tools.narrow(filterOf([]toolRule{{pattern: tool.key}}))
		default: // Codex's table says which tools run without asking, and hides none.
			approvals = true
		}
	}
	if approvals {
		d.dropf(tools.key, noApprovals)
	}
}

// patternsKey is the one allow-list whose clients read patterns. Codex, Gemini and Goose take a * for part of a name.
const patternsKey = "allowedTools"

func (d *draft) allowOnly(names value) {
	if names.kind == absent {
		return
	}
	rules := []toolRule{{pattern: "*"}}
	for _, name := range toolNames(names) {
		name, _, _ = strings.Cut(name, "(") // Gemini takes search(query) for search.
		if foldKey(names.key) != foldKey(patternsKey) && name != "*" && strings.HasSuffix(name, "*") {
			d.tools.narrowed = true
			continue
		}
		rules = append(rules, toolRule{pattern: name, allow: true})
	}
	d.tools.narrow(filterOf(rules))
}

func (d *draft) refuse(names value) {
	var rules []toolRule
	for _, name := range toolNames(names) {
		rules = append(rules, toolRule{pattern: name})
	}
	d.tools.narrow(filterOf(rules))
	if len(rules) < len(names.children) {
		d.tools.unenforceable = true
	}
}

// toolNames reads a list of names, or names with commas between them.
func toolNames(v value) (names []string) {
	for name := range strings.SplitSeq(v.text, ",") {
		names = append(names, strings.TrimSpace(name))
	}
	for _, item := range v.items() {
		names = append(names, item.text)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

var (
	filterWords   = lazyRegexp(`den[yi]|block|exclu|disa[bl]|ignor|hid|inclu|allow|enabl|only|filter|list`)
	approvalWords = lazyRegexp(`auto|always|approv`)
)

// isToolFilter reports whether an unknown key, once folded, may hide some tools.
func isToolFilter(key string) bool {
	return strings.Contains(key, "tool") && filterWords().MatchString(key) && !approvalWords().MatchString(key)
}

// applyToolFilter carries the filter over. Where Loadout cannot enforce it, the server is
// disabled rather than given tools that its owner had switched off.
func (d *draft) applyToolFilter() {
	const unfiltered = "The server is disabled because it would offer tools that the file switches off"
	filter := &d.tools
	maps.DeleteFunc(filter.allowed, func(name string, _ bool) bool { return filter.denied.covers(name) })
	if filter.allowed != nil {
		maps.DeleteFunc(filter.denied, func(name string, _ bool) bool { return !filter.allowed.covers(name) })
	}
	switch {
	case filter.allowed == nil && len(filter.denied) == 0 && !filter.unenforceable:
		return
	case filter.allowed != nil && len(filter.allowed) == 0 && !filter.narrowed:
		d.disable("The file allows none of this server's tools, or only to some of its agents, so it is disabled.")
		return
	case d.Server.Transport == model.Stdio && runsAnywhere(&d.Server):
		d.Server.Delivery = model.ViaGateway
		d.notef("delivery", noteConverted, "Only the gateway can filter tools, so Loadout hosts this server, "+
			"and it sees none of the task's files. If it needs them, set delivery to direct and remove the filter.")
	case d.Server.Transport == model.Stdio || d.Server.Delivery == model.Direct:
		d.disable(unfiltered + ": only the gateway can filter tools, and this server must run beside the task. " +
			"Enable it if that is acceptable.")
		return
	}
	switch {
	case filter.unenforceable || filter.allowed != nil && len(filter.allowed) == 0:
		d.disable(unfiltered + ", by a rule that Loadout cannot follow. " +
			"Choose its tools after a connection test, then enable it.")
	case filter.narrowed:
		d.notef("tools", noteDropped, "A rule that allows tools as an exception, or by a pattern that clients "+
			"read differently, was left out. The server may offer fewer than it did. "+
			"Choose its tools after a connection test.")
	}
	for _, name := range slices.Sorted(maps.Keys(filter.allowed)) {
		d.Server.Tools = append(d.Server.Tools, model.ToolRule{Name: name})
	}
	d.Server.DeniedTools = slices.Sorted(maps.Keys(filter.denied))
}
