package cli

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"loadout/internal/model"
)

// limitFlags collect a launch's own tool rules.
type limitFlags struct{ byRef map[string]*refLimits }

type refLimits struct {
	tools, denied []string
	arguments     map[string][]any
}

func (l *limitFlags) register(flags *pflag.FlagSet) {
	flags.Var(&repeated{add: l.addLimit}, "limit",
		"allow one value, as `REF.ARGUMENT=VALUE` (repeat it for more), or only some tools, as REF=TOOL,TOOL")
	flags.Var(&repeated{add: l.addDenial}, "deny", "never offer these tools, as `REF=TOOL,TOOL`; a name may end in *")
}

func (l *limitFlags) of(ref string) *refLimits {
	if l.byRef == nil {
		l.byRef = map[string]*refLimits{}
	}
	if ref = model.Fold(ref); l.byRef[ref] == nil {
		l.byRef[ref] = &refLimits{arguments: map[string][]any{}}
	}
	return l.byRef[ref]
}

func (l *limitFlags) addLimit(text string) error {
	subject, value, _ := strings.Cut(text, "=")
	ref, argument, isArgument := strings.Cut(subject, ".")
	// An empty value is most likely a variable that is not set.
	if !model.IsName(ref) || value == "" || isArgument && argument == "" {
		return errors.New("write REF.ARGUMENT=VALUE, as in github.repo=shop, or REF=TOOL,…")
	}
	limits := l.of(ref)
	if !isArgument {
		limits.tools = append(limits.tools, splitNames(value)...)
		return nil
	}
	limits.arguments[argument] = append(limits.arguments[argument], argumentValues(value)...)
	return nil
}

// argumentValues returns what a typed value may mean: a command line does not say whether 42 is a number or a name.
func argumentValues(text string) []any {
	return slices.Compact([]any{text, model.ArgumentValue(text)})
}

func (l *limitFlags) addDenial(text string) error {
	ref, names, _ := strings.Cut(text, "=")
	if !model.IsName(ref) || names == "" {
		return errors.New("write REF=TOOL,…, as in github=delete_*")
	}
	limits := l.of(ref)
	limits.denied = append(limits.denied, splitNames(names)...)
	return nil
}

func splitNames(text string) (names []string) {
	for name := range strings.SplitSeq(text, ",") {
		names = append(names, strings.TrimSpace(name))
	}
	return names
}

// rules puts the arguments on each tool that was named, or else on all.
func (l *limitFlags) rules() map[string]model.ToolRules {
	if len(l.byRef) == 0 {
		return nil
	}
	byRef := map[string]model.ToolRules{}
	for ref, limits := range l.byRef {
		layer, names := model.ToolRules{DeniedTools: limits.denied}, model.SortedSet(limits.tools)
		if len(names) == 0 && len(limits.arguments) > 0 {
			names = []string{"*"}
		}
		for _, name := range names {
			layer.Tools = append(layer.Tools, model.ToolRule{Name: name, Arguments: limits.arguments})
		}
		byRef[ref] = layer
	}
	return byRef
}

// repeated is a flag whose values are checked one by one, and never split.
type repeated struct {
	add   func(string) error
	given []string
}

func (r *repeated) Set(text string) error {
	r.given = append(r.given, text)
	return r.add(text)
}

func (r *repeated) String() string     { return strings.Join(r.given, " ") }
func (r *repeated) GetSlice() []string { return r.given }
func (*repeated) Type() string         { return "string" }

// describeTools lists an allow-list, with its pins and the values that its arguments may have.
func describeTools(tools []model.ToolRule) string {
	words := make([]string, len(tools))
	for i, tool := range tools {
		var notes []string
		if tool.Digest != "" {
			notes = append(notes, "pinned")
		}
		if len(tool.Arguments) > 0 {
			notes = append(notes, describeArguments(tool.Arguments))
		}
		if words[i] = tool.Name; len(notes) > 0 {
			words[i] += " (" + model.Join(notes) + ")"
		}
	}
	return model.Join(words)
}

func describeArguments(arguments map[string][]any) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		var values []string
		for _, value := range arguments[name] {
			values = append(values, model.ArgumentText(value))
		}
		words = append(words, name+"="+strings.Join(slices.Compact(values), "|"))
	}
	return strings.Join(words, " ")
}

// limits says what a launch has added to a server's rules.
func (p printer) limits(server *model.ResolvedServer) {
	if server.Limits == nil {
		return
	}
	if tools := server.Limits.Tools; len(tools) > 0 {
		p.linef("%s is limited to: %s", server.Ref, describeTools(tools))
	}
	if denied := server.Limits.DeniedTools; len(denied) > 0 {
		p.linef("%s is denied: %s", server.Ref, model.Join(denied))
	}
}
