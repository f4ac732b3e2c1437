package resolve

import (
	"cmp"
	"iter"
	"maps"
	"reflect"
	"slices"
	"sync"

	"loadout/internal/model"
)

// Sides is a thing before and after a change.
type Sides[T any] struct{ Before, After T }

// Edit is the part of the configuration that a change wrote. The rest is the same on both sides.
type Edit struct {
	Platform Sides[*Platform]
	// Projects leaves out those that the change created or deleted.
	Projects map[string]Sides[*Project]
	// Templates are those whose trust changed.
	Templates []Sides[*model.Server]
	// Values are those of the user who made the change, if it wrote any.
	Values Sides[Values]
}

// InOldEnvironments returns the edit without the environments that it creates.
func (e *Edit) InOldEnvironments() *Edit {
	old := *e
	old.Projects = maps.Clone(e.Projects)
	for name, project := range e.Projects {
		after := project.After.Draft()
		isNew := func(name string, _ *Environment) bool { return project.Before.Environments[name] == nil }
		maps.DeleteFunc(after.Environments, isNew)
		old.Projects[name] = Sides[*Project]{project.Before, after}
	}
	return &old
}

// Differing returns, in order, the keys of the things that were added, removed or changed.
func Differing[T any](before, after Named[T]) []string {
	var keys []string
	kept := 0
	for key, thing := range after {
		was := before[key]
		if was != nil {
			kept++
		}
		if differ(was, thing) {
			keys = append(keys, key)
		}
	}
	if kept < len(before) {
		for key := range before {
			if after[key] == nil {
				keys = append(keys, key)
			}
		}
	}
	slices.Sort(keys)
	return keys
}

// differ is quick for a thing that both sides share, as they do most.
func differ[T any](before, after *T) bool {
	return before != after && !reflect.DeepEqual(before, after)
}

// Comparison is one environment before and after a change.
type Comparison struct {
	Place model.Place
	Sides[*Context]
	// Owners may be left nil. Of the values for all projects, only those that are given to Consider then count.
	Owners Owners
	// values are by user ID.
	values map[string]Sides[Values]
	wants  Sides[Named[Want]]
	// changedServers are the names, in order, of those that differ in the environment or above it.
	changedServers []string
	// uses returns all those in the environment. Most changes do not need it.
	uses func() Sides[SecretUses]
	*projectChange
}

// projectChange is what the comparisons of a project's environments share.
type projectChange struct {
	// changedUses are those of the project's own servers and bindings.
	changedUses Sides[SecretUses]
	// changed holds the names of the servers above the environments that differ.
	changed []string
	// gone describes the profiles and flows that a launch can no longer name.
	gone []string
}

// Compare yields the environments of a project that the edit may reach, as a user on a host has them.
// platformChanges are the names of the platform's servers that differ.
func (e *Edit) Compare(stored *Project, platformChanges []string, host Host, userID string) iter.Seq[*Comparison] {
	project := e.sidesOf(stored)
	before, after := project.Before, project.After
	uses := sync.OnceValues(func() (SecretUses, SecretUses) {
		return before.SecretUses(e.Platform.Before), after.SecretUses(e.Platform.After)
	})
	shared := &projectChange{
		changedUses: ChangedUses(e.Platform, project),
		changed:     slices.Concat(platformChanges, Differing(before.Servers, after.Servers)),
		gone:        Without(before.launchable(), after.launchable()),
	}
	for _, name := range Differing(before.Packages, after.Packages) {
		if attached := before.Packages[name]; attached != nil {
			shared.changed = slices.AppendSeq(shared.changed, maps.Keys(attached.Package.Servers))
		}
	}
	onlyEnvironments := len(shared.changed) == 0 && e.Platform.Before == e.Platform.After &&
		sameAboveEnvironments(*before, *after)
	values := Differing(e.Values.Before, e.Values.After)
	side := func(platform *Platform, project *Project, environment *Environment) *Context {
		return &Context{Platform: platform, Project: project, Environment: environment, Host: host, UserID: userID}
	}

	return func(yield func(*Comparison) bool) {
		for _, name := range slices.Sorted(maps.Keys(after.Environments)) {
			was, is := cmp.Or(before.Environments[name], &Environment{}), after.Environments[name]
			hasSecret := func(name string) bool { return is.Secrets.Get(name) != nil }
			if onlyEnvironments && !slices.ContainsFunc(values, hasSecret) && reflect.DeepEqual(was, is) {
				continue
			}
			c := &Comparison{Place: model.Place{Project: after.Name, Environment: name}, projectChange: shared}
			c.values = map[string]Sides[Values]{}
			c.Before, c.After = side(e.Platform.Before, before, was), side(e.Platform.After, after, is)
			c.wants = Sides[Named[Want]]{c.Before.LedgerWants(), c.After.LedgerWants()}
			c.changedServers = model.SortedSet(slices.Concat(shared.changed, Differing(was.Servers, is.Servers)))
			c.uses = sync.OnceValue(func() Sides[SecretUses] {
				then, now := uses()
				return Sides[SecretUses]{then.In(was), now.In(is)}
			})
			if !yield(c) {
				return
			}
		}
	}
}

// sameAboveEnvironments leaves out the servers, too.
func sameAboveEnvironments(before, after Project) bool {
	before.Environments, after.Environments, before.Servers, after.Servers = nil, nil, nil, nil
	return reflect.DeepEqual(before, after)
}

// sidesOf works whether or not the stored project already has the edit.
func (e *Edit) sidesOf(stored *Project) Sides[*Project] {
	project, written := e.Projects[stored.Name]
	if !written {
		project = Sides[*Project]{stored, stored}
	}
	for _, template := range slices.Backward(e.Templates) {
		project.Before = project.Before.withTrustOf(template.Before)
	}
	for _, template := range e.Templates {
		project.After = project.After.withTrustOf(template.After)
	}
	return project
}

// withTrustOf returns the project with a template's trust, which holds in every version that has the same definition.
func (p *Project) withTrustOf(template *model.Server) *Project {
	attached := p.Packages.Get(template.Package)
	if attached == nil {
		return p
	}
	own := attached.Package.Servers.Get(template.Name)
	if own == nil || own.Digest != template.Digest {
		return p
	}
	server, pkg, project := *own, *attached.Package, *p
	server.SetApproval(template.Approval())
	pkg.Servers, project.Packages = maps.Clone(pkg.Servers), maps.Clone(p.Packages)
	pkg.Servers.Add(server.Name, &server)
	project.Packages.Add(template.Package, &Attachment{attached.Attachment, &pkg})
	return &project
}

// obstacles lists what keeps a ref from a user's launch of an agent, on any host. No connection is consulted, since
// those are not configuration.
func (c Context) obstacles(ref, userID string, agent model.Agent) []model.Reason {
	c.UserID, c.Agent = userID, agent
	entry := c.Resolve(Want{Ref: ref})
	return slices.DeleteFunc(entry.Reasons, func(reason model.Reason) bool {
		return reason.Code == model.SignInRequired ||
			reason.Code == model.EnvMissing && entry.Server.Delivery == model.Direct
	})
}
