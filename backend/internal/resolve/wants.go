package resolve

import (
	"loadout/internal/model"
)

// Want is a ref that something asks for.
type Want struct {
	Ref string
	// Required anywhere means required.
	Required bool
	Sources  []model.Source
}

type wants struct{ Named[Want] }

func newWants() wants { return wants{Named[Want]{}} }

func (w wants) add(ref string, source model.Source) {
	want := w.Get(ref)
	if want == nil {
		want = &Want{}
		w.Add(ref, want)
	}
	// Of several spellings the greatest is kept, which favours lower case and does not depend on order.
	want.Ref = max(want.Ref, ref)
	want.Required = want.Required || source.Required
	last := len(want.Sources) - 1
	if last >= 0 && want.Sources[last].Kind == source.Kind && want.Sources[last].Name == source.Name {
		return // One source names the ref twice. Its required refs were added first.
	}
	want.Sources = append(want.Sources, source)
}

func (w wants) addRefs(kind model.SourceKind, name string, refs model.Refs) {
	for _, ref := range refs.Required {
		w.add(ref, model.Source{Kind: kind, Name: name, Required: true})
	}
	for _, ref := range refs.Additional {
		w.add(ref, model.Source{Kind: kind, Name: name})
	}
}

func (w wants) addEnvironment(environment *Environment) {
	w.addRefs(model.FromEnvironment, environment.Name, environment.Refs)
	for _, server := range environment.Servers {
		if server.IsEnabled() {
			w.add(server.Name, model.Source{Kind: model.FromEnvironment, Name: environment.Name})
		}
	}
}

func (w wants) addPackage(pkg *Package) {
	w.addRefs(model.FromPackage, pkg.Name, model.Refs{Required: pkg.Requirements})
}

func (w wants) addFlow(pkg *Package, flow *model.Flow) {
	name := pkg.Name + "/" + flow.ID
	w.addRefs(model.FromFlow, name, flow.Refs)
	for _, node := range flow.Nodes {
		if node.Enabled {
			w.addRefs(model.FromNode, name+"/"+node.ID, node.Refs)
		}
	}
}

// LedgerWants returns every ref that the project's configuration names.
func (c *Context) LedgerWants() Named[Want] {
	w := newWants()
	w.addEnvironment(c.Environment)
	for _, attached := range c.Project.Packages.Sorted() {
		w.addPackage(attached.Package)
		for _, flow := range attached.EnabledFlows() {
			w.addFlow(attached.Package, &flow)
		}
	}
	for _, attached := range c.Project.Profiles.Sorted() {
		if profile := c.Platform.Profiles.Get(attached.Name); profile != nil {
			w.addRefs(model.FromProfile, profile.Name, profile.Refs)
		}
	}
	for _, binding := range c.Project.Bindings {
		w.add(binding.Ref, model.Source{Kind: model.FromBinding, Name: binding.Ref})
	}
	return w.Named
}

// Choices returns the ledger's refs and every other that a server's name offers.
func (c *Context) Choices() Named[Want] {
	w := c.LedgerWants()
	collections := []Named[model.Server]{c.Environment.Servers, c.Project.Servers, c.Platform.Servers}
	for _, attached := range c.Project.Packages.Sorted() {
		collections = append(collections, attached.Package.Servers)
	}
	for _, collection := range collections {
		for _, server := range collection {
			if w.Get(server.Name) == nil && c.isOffered(server) {
				w.Add(server.Name, &Want{Ref: server.Name})
			}
		}
	}
	return w
}

// EnvironmentWants returns the refs that the environment itself asks for: its lists, and its enabled servers.
func (c *Context) EnvironmentWants() Named[Want] {
	w := newWants()
	w.addEnvironment(c.Environment)
	return w.Named
}
