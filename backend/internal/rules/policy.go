// Package rules decides which tools a task may see and call, and with which arguments. It is pure.
//
// A server, a binding and a launch each have a layer of rules, and a call must pass every layer. Within a layer it must
// match some rule of the allow-list, satisfy all the rules that it matches, and match no denial. So no layer can widen
// another.
//
// Servers differ in how they read a name. What allows therefore matches exactly, and what restricts matches any
// spelling that a server might take for the same.
package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"loadout/internal/model"
)

// Policy is some layers, made ready for calls. It is safe for concurrent use.
type Policy struct {
	allowLists []allowList
	// denied and limited are by folded name.
	denied  index[bool]
	limited index[*limits]
	pins    map[string][]string
	// isConfined says that every tool which may be called has limited arguments.
	isConfined bool
}

// limits are the rules with arguments that have one name or pattern.
type limits struct {
	own []map[string][]any
	// all adds those of the patterns that cover it.
	all func() []Argument
}

// Compile takes valid layers.
func Compile(layers ...model.ToolRules) *Policy {
	p := &Policy{pins: map[string][]string{}}
	for _, layer := range layers {
		for _, pattern := range layer.DeniedTools {
			name, isPrefix := strings.CutSuffix(foldName(pattern), "*")
			p.denied.set(name, isPrefix, true)
		}
		if len(layer.Tools) > 0 {
			p.allowLists = append(p.allowLists, newAllowList(layer.Tools))
		}
		for _, rule := range layer.Tools {
			if rule.Digest != "" && !slices.Contains(p.pins[rule.Name], rule.Digest) {
				p.pins[rule.Name] = append(p.pins[rule.Name], rule.Digest)
			}
			if len(rule.Arguments) > 0 {
				named := p.limitsOf(foldName(stemOf(rule)), rule.IsPattern())
				named.own = append(named.own, rule.Arguments)
			}
		}
	}
	p.isConfined = !p.limited.isEmpty() && slices.ContainsFunc(layers, func(layer model.ToolRules) bool {
		return len(layer.Tools) > 0 && !slices.ContainsFunc(layer.Tools, p.leavesFree)
	})
	return p
}

func (p *Policy) limitsOf(name string, isPrefix bool) *limits {
	if named := p.limited.get(name, isPrefix); named != nil {
		return named
	}
	named := &limits{}
	named.all = sync.OnceValue(func() (arguments []Argument) {
		if covering := p.limited.around(name, isPrefix); covering != nil {
			arguments = slices.Clone(covering.all())
		}
		for _, rule := range named.own {
			for _, argument := range slices.Sorted(maps.Keys(rule)) {
				arguments = withLimit(arguments, argument, valuesOf(rule[argument]))
			}
		}
		return arguments
	})
	p.limited.set(name, isPrefix, named)
	return named
}

// leavesFree reports whether a rule allows some tool with any arguments.
func (p *Policy) leavesFree(rule model.ToolRule) bool {
	name := foldName(stemOf(rule))
	return !p.denied.covers(name, rule.IsPattern()) && !p.limited.covers(name, rule.IsPattern())
}

// AllowsAll reports whether there are no rules.
func (p *Policy) AllowsAll() bool { return len(p.allowLists) == 0 && p.denied.isEmpty() }

// PinnedTools counts the tools that have a pin.
func (p *Policy) PinnedTools() int { return len(p.pins) }

// The codes of a Refusal.
const (
	ToolNotAllowed     = "tool_not_allowed"
	ArgumentNotAllowed = "argument_not_allowed"
	OnlyTools          = "only_tools_allowed"
)

// Refusal says why a tool may not be called, or not in some way. It quotes nothing of the call.
type Refusal struct {
	Code string
	// Why is the rest of a sentence that starts with the tool.
	Why string
}

func refuse(code, format string, args ...any) *Refusal {
	return &Refusal{code, fmt.Sprintf(format, args...)}
}

// Tool is what a policy asks of the calls of a tool that it allows.
type Tool struct {
	// Pins are the digests that must all hold.
	Pins []string
	// Arguments are those whose values are limited. They must not be changed.
	Arguments []Argument
}

// Tool judges a tool by its name.
func (p *Policy) Tool(name string) (Tool, *Refusal) {
	if p.AllowsAll() {
		return Tool{}, nil
	}
	folded := foldName(name)
	if !p.denied.isEmpty() && (folded == "" || p.denied.find(folded)) {
		return Tool{}, refuse(ToolNotAllowed, "is among its denied tools")
	}
	for i := range p.allowLists {
		if !p.allowLists[i].allows(name, folded) {
			return Tool{}, refuse(ToolNotAllowed, "is not on this task's allow-list")
		}
	}
	tool := Tool{Pins: p.pins[name]}
	if named := p.limited.find(folded); named != nil {
		tool.Arguments = named.all()
	}
	for _, argument := range tool.Arguments {
		if argument.values.isEmpty() {
			return Tool{}, refuse(ArgumentNotAllowed, "has rules that leave its argument %q no value", argument.Name)
		}
	}
	return tool, nil
}

// AllowsMethod reports whether a task may send a message with a method, which is empty for an answer.
//
// Resources, prompts and completions can reach whatever tools can, and have no arguments that a rule could limit. So
// where every tool is limited, only tools are offered.
func (p *Policy) AllowsMethod(method string) bool {
	switch method {
	case "", "initialize", "server/discover", "ping", "logging/setLevel", "subscriptions/listen",
		"tools/list", "tools/call", "tasks/get", "tasks/result", "tasks/update", "tasks/cancel":
		return true
	}
	return !p.isConfined || strings.HasPrefix(method, "notifications/")
}

// Pins returns the digests that must all hold for a tool, whether or not it is allowed.
func (p *Policy) Pins(name string) []string { return p.pins[name] }

// Try says what the policy makes of a tool.
func (p *Policy) Try(tried model.TriedTool) model.ToolVerdict {
	pins := p.pins[tried.Name]
	verdict := model.ToolVerdict{Name: tried.Name, Pinned: len(pins) > 0}
	verdict.Changed = slices.ContainsFunc(pins, func(pin string) bool { return !tried.Matches(pin) })
	tool, refusal := p.Tool(tried.Name)
	if refusal == nil && len(tool.Arguments) > 0 && len(tried.InputSchema) > 0 {
		refusal = tool.CheckSchema(ReadSchema(tried.InputSchema))
	}
	switch {
	case refusal != nil:
		verdict.Reason = refusal.Why
	case verdict.Changed:
		verdict.Reason = "has changed since it was pinned"
	default:
		verdict.Allowed, verdict.Arguments = true, map[string][]any{}
		for _, argument := range tool.Arguments {
			verdict.Arguments[argument.Name] = argument.values.allowed()
		}
	}
	return verdict
}

// TryListed is Try for a tool that a connection test found.
func (p *Policy) TryListed(tool model.Tool) model.ToolVerdict {
	tried := tool.Tried()
	tried.InputSchema = []byte(readObject(tool.Definition).values["inputSchema"])
	return p.Try(tried)
}
