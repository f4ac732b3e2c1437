package cli

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loadout/internal/model"
)

// bindingFlags describe a change to a binding.
type bindingFlags struct {
	target                  model.Target
	optOut, optIn           bool
	headers, env, variables []string
	unset, tools, denied    []string
	noOverlay               bool
}

func (b *bindingFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&b.target.Name, "server", "", "the server's `name` (default: the ref)")
	choiceFlag(cmd, &b.target.Scope, "scope", "where the server is (default: the project if it has it)",
		model.ProjectScope, model.PlatformScope)
	flags.StringVar(&b.target.Package, "package", "", "the attached package whose template the server is")
	flags.BoolVar(&b.optOut, "opt-out", false, "keep the ref from all of the project's tasks")
	flags.BoolVar(&b.optIn, "opt-in", false, "end an opt-out")
	flags.StringArrayVarP(&b.headers, "header", "H", nil, "overlay a header, as `'NAME: VALUE'`")
	flags.StringArrayVar(&b.env, "env", nil, "overlay a command's variable, as `NAME=VALUE`")
	flags.StringArrayVar(&b.variables, "variable", nil, "overlay a {NAME} of the URL or the args, as `NAME=VALUE`")
	flags.StringSliceVar(&b.unset, "unset", nil, "stop overlaying these `slots`")
	flags.BoolVar(&b.noOverlay, "no-overlay", false, "drop the overlay that it has")
	flags.StringSliceVar(&b.tools, "tools", nil, "allow only these `tools`, or with \"\" all of the server's")
	flags.StringSliceVar(&b.denied, "deny", nil, "never offer these `tools`, which may end in *, or with \"\" none")
	cmd.MarkFlagsMutuallyExclusive("scope", "package")
	cmd.MarkFlagsMutuallyExclusive("opt-out", "opt-in")
}

func (b *bindingFlags) apply(cmd *cobra.Command, binding *model.Binding) error {
	if b.optOut || b.optIn || b.target != (model.Target{}) {
		binding.Enabled = new(!b.optOut)
	}
	if b.target != (model.Target{}) || binding.Target == nil && binding.IsEnabled() {
		target, old := b.target, cmp.Or(binding.Target, &model.Target{})
		target.Name = cmp.Or(target.Name, old.Name, binding.Ref)
		if target.Package != "" {
			target.Scope = model.PackageScope
		} else if target.Scope == "" {
			target.Scope, target.Package = old.Scope, old.Package
		}
		binding.Target = &target
	}
	if cmd.Flags().Changed("tools") {
		var err error
		if binding.Tools, err = allowOnly(binding.Tools, b.tools); err != nil {
			return err
		}
	}
	if cmd.Flags().Changed("deny") {
		binding.DeniedTools = append([]string{}, b.denied...)
	}
	addsRows := len(b.headers)+len(b.env)+len(b.variables) > 0
	if b.noOverlay && binding.Overlay != nil || addsRows && binding.Overlay == nil {
		binding.Overlay = &model.Overlay{}
	}
	return b.overlay(cmp.Or(binding.Overlay, &model.Overlay{}))
}

func (b *bindingFlags) overlay(overlay *model.Overlay) error {
	lists := []struct {
		kind  model.RowList
		rows  *[]model.Row
		given []string
	}{
		{model.HeaderRows, &overlay.Headers, b.headers},
		{model.EnvRows, &overlay.Env, b.env},
		{model.VariableRows, &overlay.Variables, b.variables},
	}
	slotIn := func(kind model.RowList, name string) func(model.Row) bool {
		return func(row model.Row) bool { return kind.Slot(row.Name) == kind.Slot(name) }
	}
	for _, slot := range b.unset {
		slots := len(overlay.Slots())
		for _, list := range lists {
			*list.rows = slices.DeleteFunc(*list.rows, slotIn(list.kind, slot))
		}
		if len(overlay.Slots()) == slots {
			return usagef("the overlay has no row named %s; --no-overlay drops all of it", slot)
		}
	}
	for _, list := range lists {
		for _, text := range list.given {
			row, err := overlayRow(list.kind, text)
			if err != nil {
				return err
			}
			if at := slices.IndexFunc(*list.rows, slotIn(list.kind, row.Name)); at >= 0 {
				(*list.rows)[at] = row
			} else {
				*list.rows = append(*list.rows, row)
			}
		}
	}
	return nil
}

var overlayReference = regexp.MustCompile(`\{(secret|env):([^{}]*)\}`)

// overlayRow reads a header's "NAME: VALUE", or NAME=VALUE. No error quotes it, since it may hold a credential.
func overlayRow(kind model.RowList, text string) (model.Row, error) {
	separator := either(kind == model.HeaderRows, ":", "=")
	name, value, ok := strings.Cut(text, separator)
	if kind == model.HeaderRows {
		value = strings.TrimSpace(value)
	}
	references := overlayReference.FindAllStringSubmatch(value, -1)
	switch {
	case !ok || len(references) > 1:
		return model.Row{}, usagef("each of the %s is NAME%sVALUE, with at most one {secret:NAME} or {env:NAME}",
			kind, separator)
	case len(references) == 0:
		return model.Row{Name: name, Value: value}, nil
	}
	row, reference := model.Row{Name: name}, references[0]
	if row.Prefix, row.Suffix, _ = strings.Cut(value, reference[0]); reference[1] == "secret" {
		row.Secret = reference[2]
	} else {
		row.Value = model.HostPrefix + reference[2]
	}
	return row, nil
}
