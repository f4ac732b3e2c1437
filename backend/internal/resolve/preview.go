package resolve

import (
	"slices"

	"loadout/internal/model"
)

// PreviewWants returns every ref that a package names: also those of its templates and of its disabled nodes.
func PreviewWants(pkg *Package) []*Want {
	w := newWants()
	mention := func(refs ...string) {
		for _, ref := range refs {
			if w.Get(ref) == nil {
				w.Add(ref, &Want{Ref: ref})
			}
		}
	}
	w.addPackage(pkg)
	for _, flow := range pkg.Flows {
		w.addFlow(pkg, &flow)
		for _, node := range flow.Nodes {
			mention(slices.Concat(node.Required, node.Additional)...)
		}
	}
	for _, template := range pkg.Templates {
		mention(template.Name)
	}
	return w.Sorted()
}

// WithPackage returns the context as it would be with a package attached, in place of any other version of it.
func (c *Context) WithPackage(pkg *Package) *Context {
	with := *c
	with.Project = c.Project.Draft()
	with.Project.Packages.Add(pkg.Name, &Attachment{Attachment: model.Attachment{Name: pkg.Name}, Package: pkg})
	return &with
}

// Preview resolves a ref of a package that the caller wrote. Anyone can write a template, so one that is not trusted
// tells nothing of the server's variables, of how a like definition has fared elsewhere, or of who connected it.
func (c *Context) Preview(want Want) model.LedgerEntry {
	winner := c.Winner(want.Ref)
	if winner == nil || winner.Scope != model.PackageScope || winner.Trusted {
		return c.ResolveForSources(want)
	}
	blind := *c
	blind.Host.Getenv = func(string) string { return anyValue }
	entry := blind.ResolveForSources(want)
	entry.LastTest, entry.Health, entry.Connection = nil, nil, nil
	return entry
}
