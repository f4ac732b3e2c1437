package model

import (
	"cmp"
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

// BindingSpec is the editable part of a binding.
type BindingSpec struct {
	// Enabled defaults to true. False opts the whole project out of the ref, and keeps what the request leaves out.
	Enabled *bool `json:"enabled,omitempty"`
	// Target is needed unless the binding is an opt-out.
	Target  *Target  `json:"target,omitempty"`
	Overlay *Overlay `json:"overlay,omitempty"`
	// Tools, unless empty, narrows the target's allow-list.
	Tools []ToolRule `json:"tools" validate:"optional"`
	// DeniedTools are never offered, beside those that the target denies. A name may end in *.
	DeniedTools []string `json:"deniedTools,omitzero" validate:"optional" example:"delete_*"`
}

// Rules returns the binding's layer.
func (b *BindingSpec) Rules() ToolRules { return ToolRules{b.Tools, b.DeniedTools} }

// IsEnabled reports whether the binding chooses a target, and is not an opt-out.
func (b *BindingSpec) IsEnabled() bool { return b.Enabled == nil || *b.Enabled }

// Inherit lets an opt-out take over what it leaves out from the binding that it replaces.
func (b *BindingSpec) Inherit(current *BindingSpec) {
	if b.IsEnabled() {
		return
	}
	b.Target, b.Overlay = cmp.Or(b.Target, current.Target), cmp.Or(b.Overlay, current.Overlay)
	if b.Tools == nil {
		b.Tools = current.Tools
	}
	if b.DeniedTools == nil {
		b.DeniedTools = current.DeniedTools
	}
}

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
			faults.PackageID("target.package", b.Target.Package)
		} else if b.Target.Package != "" {
			faults.Addf("target.package", "goes only with the package scope")
		}
	case b.IsEnabled():
		faults.Addf("target", "an enabled binding needs a target")
	}
	faults.toolRules("", b.Rules())
	if b.Overlay != nil {
		faults.overlay(b.Overlay)
	}
	return faults
}
