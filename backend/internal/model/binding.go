package model

import (
	"slices"
	"strings"
)

// Target is the server that a binding chooses.
type Target struct {
	// Scope is project, platform or package.
	Scope Scope  `json:"scope"`
	Name  string `json:"name" example:"github-enterprise"`
	// Package is needed when the scope is package.
	Package string `json:"package,omitempty"`
}

// Is reports whether server is the target.
func (t *Target) Is(server *Server) bool {
	return t != nil && t.Scope == server.Scope && t.Package == server.Package && strings.EqualFold(t.Name, server.Name)
}

// Overlay replaces the values of slots that a binding's target declares.
type Overlay struct {
	Env            []Row  `json:"env" validate:"optional"`
	Headers        []Row  `json:"headers" validate:"optional"`
	BearerTokenEnv string `json:"bearerTokenEnv,omitempty" example:"env:SHOP_GITHUB_TOKEN"`
}

// Definition returns the overlay's own rows in the form that rules about rows work on.
func (o *Overlay) Definition() *Definition {
	if o == nil {
		return &Definition{}
	}
	return &Definition{Env: o.Env, Headers: o.Headers, BearerTokenEnv: o.BearerTokenEnv}
}

// IsEmpty reports whether the overlay replaces nothing.
func (o *Overlay) IsEmpty() bool {
	return o == nil || len(o.Env) == 0 && len(o.Headers) == 0 && o.BearerTokenEnv == ""
}

// Apply returns target with the overlay's values, and a fault for each slot that target does not declare.
func (o *Overlay) Apply(target Definition) (Definition, Faults) {
	if o.IsEmpty() {
		return target, nil
	}
	var faults Faults
	result := target.Clone()
	for field, row := range o.Definition().Rows() {
		rows := result.Env
		if field.List == HeaderRows {
			rows = result.Headers
		}
		sameSlot := func(slot Row) bool { return field.List.Slot(slot.Name) == field.List.Slot(row.Name) }
		at := slices.IndexFunc(rows, sameSlot)
		switch {
		case at >= 0:
			rows[at] = Row{rows[at].Name, row.Value, row.Secret, row.Prefix, row.Suffix}
		case field.List == HeaderRows && target.BearerTokenEnv != "" && strings.EqualFold(row.Name, "Authorization"):
			result.BearerTokenEnv = ""
			result.Headers = append(result.Headers, *row)
		default:
			faults.Addf("overlay."+field.String()+".name",
				"the target has no %s slot %s; an overlay only replaces values", field.List, row.Name)
		}
	}
	if o.BearerTokenEnv != "" {
		if target.BearerTokenEnv == "" {
			faults.Addf("overlay.bearerTokenEnv",
				"the target has no bearerTokenEnv slot; an overlay only replaces values")
		}
		result.BearerTokenEnv = o.BearerTokenEnv
	}
	return result, faults
}

// BindingSpec is the editable part of a binding.
type BindingSpec struct {
	// Enabled defaults to true. False opts the whole project out of the ref, and keeps what the request leaves out.
	Enabled *bool `json:"enabled,omitempty"`
	// Target is needed unless the binding is an opt-out.
	Target  *Target  `json:"target,omitempty"`
	Overlay *Overlay `json:"overlay,omitempty"`
	// Tools, unless empty, narrows the target's allow-list.
	Tools []ToolRule `json:"tools" validate:"optional"`
}

// IsEnabled reports whether the binding chooses a target, and is not an opt-out.
func (b *BindingSpec) IsEnabled() bool { return b.Enabled == nil || *b.Enabled }

// Binding is a project's decision about one ref.
type Binding struct {
	Project string `json:"-"`
	Ref     string `json:"ref" example:"github"`
	BindingSpec
	Warnings []Warning `json:"warnings"`
	ChangeReport
	Stamp
}

// Validate lists what is wrong with the binding, leaving aside what depends on its target.
func (b *BindingSpec) Validate() Faults {
	var faults Faults
	switch {
	case b.Target != nil:
		oneOf(&faults, "target.scope", b.Target.Scope, ProjectScope, PlatformScope, PackageScope)
		faults.Name("target.name", b.Target.Name)
		if b.Target.Scope == PackageScope {
			faults.Name("target.package", b.Target.Package)
		} else if b.Target.Package != "" {
			faults.Addf("target.package", "goes only with the package scope")
		}
	case b.IsEnabled():
		faults.Addf("target", "an enabled binding needs a target")
	}
	faults.tools(b.Tools)
	if b.Overlay == nil {
		return faults
	}
	faults.rows("overlay.", EnvRows, b.Overlay.Env)
	faults.rows("overlay.", HeaderRows, b.Overlay.Headers)
	faults.bearer("overlay.", b.Overlay.BearerTokenEnv, b.Overlay.Headers)
	for i, row := range b.Overlay.Env {
		if IsSteeringVariable(row.Name) {
			faults.Addf(Index("overlay.env", i)+".name",
				"%s steers how programs load or connect, so it cannot be overlaid", row.Name)
		}
	}
	return faults
}

// NarrowTools returns the allow-list that a server's and a binding's lists make together, and what keeps
// them from making one. Where both pin a tool it has the server's pin, and SecondPins the binding's.
func NarrowTools(server *ServerSpec, narrowing []ToolRule) ([]ToolRule, Faults) {
	var faults Faults
	switch {
	case len(narrowing) == 0:
		return server.Tools, nil
	case server.Delivery == Direct:
		faults.Addf("tools", "only the gateway can enforce an allow-list, and the target is delivered directly")
		return nil, faults
	case len(server.Tools) == 0:
		return narrowing, nil
	}
	kept := make(map[string]ToolRule, len(narrowing))
	for _, rule := range narrowing {
		kept[rule.Name] = rule
	}
	var tools []ToolRule
	for _, rule := range server.Tools {
		if narrowed, ok := kept[rule.Name]; ok {
			if rule.Digest == "" {
				rule = narrowed
			}
			tools = append(tools, rule)
		}
	}
	if len(tools) == 0 {
		faults.Addf("tools", "none of these tools is in the target's allow-list")
	}
	return tools, faults
}

// SecondPins returns a binding's pins of the tools that an allow-list pins to another digest.
func SecondPins(allowed, narrowing []ToolRule) []ToolRule {
	if len(narrowing) == 0 {
		return nil
	}
	pins := make(map[string]string, len(allowed))
	for _, rule := range allowed {
		pins[rule.Name] = rule.Digest
	}
	var second []ToolRule
	for _, rule := range narrowing {
		if first := pins[rule.Name]; first != "" && rule.Digest != "" && rule.Digest != first {
			second = append(second, rule)
		}
	}
	return second
}
