package resolve_test

import (
	"strings"

	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

// world builds a context step by step. The variable SET is the only one that the server has.
type world struct{ *resolve.Context }

func newWorld() world {
	environment := &resolve.Environment{Servers: resolve.Named[model.Server]{}, Secrets: resolve.Named[resolve.Secret]{}}
	environment.Name = model.DefaultEnvironment
	return world{&resolve.Context{
		Platform: &resolve.Platform{Servers: resolve.Named[model.Server]{}, Profiles: resolve.Named[model.Profile]{}},
		Project: &resolve.Project{
			Environments: map[string]*resolve.Environment{environment.Name: environment},
			Servers:      resolve.Named[model.Server]{}, Bindings: resolve.Named[model.Binding]{},
			Packages: resolve.Named[resolve.Attachment]{}, Profiles: resolve.Named[model.ProfileAttachment]{},
		},
		Environment: environment, Agent: model.Claude, UserID: "me",
		Host: resolve.Host{
			Getenv: func(name string) string { return map[string]string{"SET": "value"}[name] },
			Blocks: func(url string, trusted bool) bool { return strings.Contains(url, "private") && !trusted },
		},
	}}
}

const origin = "https://mcp.example.com"

func remote(name string, headers ...model.Row) model.ServerSpec {
	return model.ServerSpec{Name: name, Definition: model.Definition{URL: origin + "/" + name, Headers: headers}}
}

func command(name string, env ...model.Row) model.ServerSpec {
	return model.ServerSpec{Name: name, Definition: model.Definition{Transport: model.Stdio, Command: name, Env: env}}
}

// add puts a trusted server in a scope, or, for any other word, in the package of that name.
func (w world) add(scope model.Scope, spec model.ServerSpec) *model.Server {
	home := model.Home{Scope: scope}
	servers := map[model.Scope]resolve.Named[model.Server]{
		model.EnvironmentScope: w.Environment.Servers, model.ProjectScope: w.Project.Servers, model.PlatformScope: w.Platform.Servers,
	}[scope]
	if servers == nil {
		home, servers = model.Home{Scope: model.PackageScope, Package: string(scope)}, w.pkg(string(scope)).Servers
	}
	server := model.NewServer(home, spec)
	server.SetApproval(&model.Approval{Trust: model.Trust{Digest: server.Digest}})
	servers.Add(spec.Name, server)
	return server
}

func (w world) pkg(name string) *resolve.Package {
	if w.Project.Packages.Get(name) == nil {
		pkg := &resolve.Package{Servers: resolve.Named[model.Server]{}}
		pkg.Name = name
		w.Project.Packages.Add(name, &resolve.Attachment{Package: pkg})
	}
	return w.Project.Packages.Get(name).Package
}

func (w world) bind(ref string, spec model.BindingSpec) {
	w.Project.Bindings.Add(ref, &model.Binding{Ref: ref, BindingSpec: spec})
}

func onPlatform(name string) *model.Target {
	return &model.Target{Scope: model.PlatformScope, Name: name}
}

func (w world) secret(name string, destinations ...string) *resolve.Secret {
	secret := &resolve.Secret{Facts: credential.FactsOf("value"), ByUser: map[string]*resolve.PersonalSecret{}, Secret: model.Secret{
		Name: name, Type: model.ValueSecret, AvailableFor: []model.Purpose{model.ForTasks}, Destinations: destinations, Version: 1, VersionID: name + "-1",
	}}
	w.Environment.Secrets.Add(name, secret)
	return secret
}
