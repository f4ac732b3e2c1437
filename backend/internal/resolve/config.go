// Package resolve decides which server each ref stands for, and why a ref is unavailable.
//
// It is pure. The ledger, the preview, the connection test and the launch all call Context.Resolve,
// which is why they agree. The configuration types are built by the store, shared between requests
// and never modified.
package resolve

import (
	"maps"
	"slices"

	"loadout/internal/model"
)

// Named holds things by name, whatever the letter case.
type Named[T any] map[string]*T

// Get returns the thing of that name, or nil.
func (n Named[T]) Get(name string) *T { return n[model.Fold(name)] }

// Add puts a thing under its name.
func (n Named[T]) Add(name string, thing *T) { n[model.Fold(name)] = thing }

// Sorted lists the things by name.
func (n Named[T]) Sorted() []*T {
	things := make([]*T, 0, len(n))
	for _, name := range slices.Sorted(maps.Keys(n)) {
		things = append(things, n[name])
	}
	return things
}

// Find returns the thing of that name, or a not-found error.
func (n Named[T]) Find(noun, name string) (*T, error) {
	if thing := n.Get(name); thing != nil {
		return thing, nil
	}
	return nil, model.NotFound(noun, name)
}

// Page returns one page of the things, by name.
func (n Named[T]) Page(query model.PageQuery) model.Page[*T] {
	matches := query.Matcher()
	names := make([]string, 0, len(n))
	for name := range n {
		if name > query.Cursor && matches(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return model.MapPage(model.PageOf(names, query, func(name string) string { return name }), n.Get)
}

// Tests holds the latest connection test of each fingerprint.
type Tests map[string]*model.TestResult

// Platform is the installation-wide configuration.
type Platform struct {
	Servers  Named[model.Server]
	Profiles Named[model.Profile]
}

// Package is a published version with its templates as servers.
type Package struct {
	model.PackageVersion
	Servers Named[model.Server]
}

// Attachment is a package as one project uses it.
type Attachment struct {
	model.Attachment
	Package *Package
}

// EnabledFlows lists the flows that the project has not disabled.
func (a *Attachment) EnabledFlows() []model.Flow {
	isDisabled := func(flow model.Flow) bool { return slices.Contains(a.DisabledFlows, flow.ID) }
	return slices.DeleteFunc(slices.Clone(a.Package.Flows), isDisabled)
}

// Project is one project's whole configuration at one moment.
type Project struct {
	model.Project
	// Environments are keyed by their exact names, as grants are.
	Environments map[string]*Environment
	Servers      Named[model.Server]
	Bindings     Named[model.Binding]
	Packages     Named[Attachment]
	Profiles     Named[model.ProfileAttachment]
}

// Environment is an environment with its servers and secrets.
type Environment struct {
	model.Environment
	Servers Named[model.Server]
	Secrets Named[Secret]
}

// Secret is a stored secret with what is known of its values.
type Secret struct {
	model.Secret
	Facts model.ValueFacts
	// ByUser holds the personal values by user ID.
	ByUser map[string]*PersonalSecret
}

// PersonalSecret is one user's own value of a Secret.
type PersonalSecret struct {
	model.PersonalSecret
	Facts model.ValueFacts
}

// Target returns the server that a binding names, or nil if it is gone.
func (p *Project) Target(platform *Platform, target *model.Target) *model.Server {
	switch {
	case target == nil:
		return nil
	case target.Scope == model.PlatformScope:
		return platform.Servers.Get(target.Name)
	case target.Scope == model.ProjectScope:
		return p.Servers.Get(target.Name)
	}
	if attached := p.Packages.Get(target.Package); attached != nil {
		return attached.Package.Servers.Get(target.Name)
	}
	return nil
}

// Draft returns a copy of the project whose servers, bindings, packages and secrets can be added, replaced and
// removed, to see what a change would leave. The things themselves are still shared.
func (p *Project) Draft() *Project {
	draft := *p
	draft.Servers, draft.Bindings = maps.Clone(p.Servers), maps.Clone(p.Bindings)
	draft.Packages = maps.Clone(p.Packages)
	draft.Environments = make(map[string]*Environment, len(p.Environments))
	for name, environment := range p.Environments {
		draft.Environments[name] = &Environment{
			environment.Environment, maps.Clone(environment.Servers), maps.Clone(environment.Secrets),
		}
	}
	return &draft
}

// ServersAt returns the project's own servers or, given a name, those of an environment.
func (p *Project) ServersAt(environment string) Named[model.Server] {
	if environment == "" {
		return p.Servers
	}
	return p.Environments[environment].Servers
}
