package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loadout/internal/model"
	"loadout/internal/rules"
)

// toolFlags change a server's tool rules.
type toolFlags struct {
	allow, deny   []string
	readOnly, pin bool
	// limits has the values of arguments, by tool and argument.
	limits map[string]map[string][]any
}

var toolFlagNames = []string{"read-only", "allow", "deny", "pin", "limit"}

func (f *toolFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.readOnly, "read-only", false, "allow only the tools that say they change nothing, and pin them")
	flags.StringSliceVar(&f.allow, "allow", nil,
		"allow only these `tools`, which may end in *, or with \"\" all, with no pin or limit")
	flags.StringSliceVar(&f.deny, "deny", nil, "also deny these `tools`, which may end in *, or with \"\" none")
	flags.BoolVar(&f.pin, "pin", false, "pin each allowed tool as it is now")
	flags.Var(&repeated{add: f.addLimit}, "limit",
		"allow an argument only this value, as `TOOL.ARGUMENT=VALUE` (repeat it for more)")
	cmd.MarkFlagsMutuallyExclusive("read-only", "allow")
}

func (f *toolFlags) addLimit(text string) error {
	subject, value, _ := strings.Cut(text, "=")
	dot := strings.LastIndexByte(subject, '.') // A tool's name may have dots too.
	if dot < 1 || dot == len(subject)-1 || value == "" {
		return errors.New("write TOOL.ARGUMENT=VALUE, as in read_rows.table=orders")
	}
	tool, argument := subject[:dot], subject[dot+1:]
	if f.limits == nil {
		f.limits = map[string]map[string][]any{}
	}
	if f.limits[tool] == nil {
		f.limits[tool] = map[string][]any{}
	}
	f.limits[tool][argument] = append(f.limits[tool][argument], argumentValues(value)...)
	return nil
}

// apply returns a layer with the flags' changes. It asks for the server's tools only to pin them.
func (f *toolFlags) apply(
	cmd *cobra.Command, layer model.ToolRules, listed func() ([]model.Tool, error),
) (_ model.ToolRules, err error) {
	layer.Tools = slices.Clone(layer.Tools)
	if len(f.deny) > 0 {
		layer.DeniedTools = adding(layer.DeniedTools, f.deny...)
	} else {
		ifGiven(cmd, "deny", &layer.DeniedTools, nil)
	}
	if cmd.Flags().Changed("allow") {
		if layer.Tools, err = allowOnly(layer.Tools, f.allow); err != nil {
			return layer, err
		}
	}
	if f.readOnly || f.pin {
		tools, err := listed()
		if err != nil {
			return layer, err
		}
		if layer.Tools, err = f.pinned(layer, tools); err != nil {
			return layer, err
		}
	}
	for _, tool := range slices.Sorted(maps.Keys(f.limits)) {
		if layer.Tools, err = withLimits(layer.Tools, tool, f.limits[tool]); err != nil {
			return layer, err
		}
	}
	return layer, nil
}

// allowOnly returns an allow-list of some names, which keep their pins and limits. It refuses one in which a tool would
// escape the pin or limit of a rule that goes.
func allowOnly(current []model.ToolRule, names []string) ([]model.ToolRule, error) {
	chosen, position := make([]model.ToolRule, len(names)), map[string]int{}
	for i, name := range names {
		chosen[i].Name, position[name] = name, i
	}
	var dropped []model.ToolRule
	for _, old := range current {
		if at, stays := position[old.Name]; stays {
			chosen[at] = old
		} else if old.Digest != "" || len(old.Arguments) > 0 {
			dropped = append(dropped, old)
		}
	}
	if !rules.Overlap(chosen, dropped) {
		return chosen, nil
	}
	escaped := slices.IndexFunc(dropped, func(old model.ToolRule) bool {
		return rules.Overlap(chosen, []model.ToolRule{old})
	})
	return nil, usagef(`these tools would no longer be held by the rule %s. `+
		`Edit the rules in %s or the dashboard, or first drop them all with "" as the list`,
		describeTools(dropped[escaped:escaped+1]), projectFileName)
}

// pinned returns a layer's allow-list with a pin for each allowed tool, or with only the read-only ones.
func (f *toolFlags) pinned(layer model.ToolRules, tools []model.Tool) (list []model.ToolRule, err error) {
	policy, digests := rules.Compile(layer), map[string]string{}
	var names []string
	for _, tool := range tools {
		if _, refusal := policy.Tool(tool.Name); f.readOnly && !tool.ReadOnly || !f.readOnly && refusal != nil {
			continue
		}
		if tool.Digest == "" {
			return nil, fmt.Errorf("the tool %q cannot be pinned, as its definition is ambiguous", tool.Name)
		}
		names, digests[tool.Name] = append(names, tool.Name), tool.Digest
	}
	switch list = layer.Tools; {
	case len(names) == 0 && f.readOnly: // An empty list would allow all.
		return nil, errors.New("no tool says that it is read-only, so name those that are with --allow, and add --pin")
	case len(names) == 0:
		return nil, errors.New("the server lists no allowed tool to pin")
	case f.readOnly:
		if list, err = allowOnly(list, names); err != nil {
			return nil, err
		}
	}
	for i := range list {
		if digest, isListed := digests[list[i].Name]; isListed {
			list[i].Digest = digest
			delete(digests, list[i].Name)
		}
	}
	for _, name := range names {
		if digest, hasNoRule := digests[name]; hasNoRule {
			list = append(list, model.ToolRule{Name: name, Digest: digest})
		}
	}
	return list, nil
}

// withLimits returns an allow-list that limits some arguments of a tool, and allows the same tools as before.
func withLimits(list []model.ToolRule, tool string, arguments map[string][]any) ([]model.ToolRule, error) {
	if len(list) == 0 {
		list = []model.ToolRule{{Name: "*"}}
	}
	at := slices.IndexFunc(list, func(rule model.ToolRule) bool { return rule.Name == tool })
	if at < 0 {
		covers := func(rule model.ToolRule) bool {
			return rule.IsPattern() && strings.HasPrefix(tool, strings.TrimSuffix(rule.Name, "*"))
		}
		if !slices.ContainsFunc(list, covers) {
			return nil, usagef("%s is not on the allow-list, so it cannot be limited", tool)
		}
		at, list = len(list), append(list, model.ToolRule{Name: tool})
	}
	merged := map[string][]any{}
	maps.Copy(merged, list[at].Arguments)
	maps.Copy(merged, arguments)
	list[at].Arguments = merged
	return list, nil
}
