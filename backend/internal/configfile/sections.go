package configfile

import (
	"cmp"

	"loadout/internal/model"
	"loadout/internal/resolve"
)

// In the functions here, a list that an operation would keep if it were nil is made empty: a file says all of a thing.

func (p *planner) serversOf(
	home model.Home, path string, stored, others resolve.Named[model.Server],
) section[model.ServerSpec] {
	return section[model.ServerSpec]{
		kind: "server", path: path, environment: home.Environment, short: shortServer,
		stored: storedAs(stored, func(server *model.Server) model.ServerSpec { return server.ServerSpec }),
		name:   func(spec model.ServerSpec) string { return spec.Name },
		complete: func(path string, spec model.ServerSpec, _ *model.ServerSpec) model.ServerSpec {
			spec = fullServer(spec)
			if home.Scope == model.PlatformScope {
				spec.Projects = append([]string{}, spec.Projects...)
			}
			p.unmaskServer(path, &spec, stored.Get(spec.Name), others.Get(spec.Name))
			return spec
		},
		validate: func(spec *model.ServerSpec) model.Faults { return spec.Validate(home.Scope) },
	}
}

func (p *planner) environmentsOf(project *resolve.Project) section[model.EnvironmentSpec] {
	specOf := func(environment *resolve.Environment) model.EnvironmentSpec { return environment.EnvironmentSpec }
	return section[model.EnvironmentSpec]{
		kind: "environment", path: "environments", stored: storedAs(project.Environments, specOf),
		name: func(spec model.EnvironmentSpec) string { return spec.Name },
		complete: func(path string, spec model.EnvironmentSpec, current *model.EnvironmentSpec) model.EnvironmentSpec {
			if spec.Normalize(); current == nil {
				return spec
			}
			if spec.Name != current.Name {
				p.failf(path+".name", "the environment is called %s, and cannot be renamed", current.Name)
			}
			spec.Description = unmaskProse(spec.Description, current.Description)
			return spec
		},
		validate: (*model.EnvironmentSpec).Validate,
		loses:    func(model.EnvironmentSpec) string { return "its grants and its connections" },
	}
}

func secretsOf(path string, environment *resolve.Environment) section[model.ConfiguredSecret] {
	type settings = model.ConfiguredSecret
	return section[settings]{
		kind: "secret", path: path, environment: environment.Name, short: shortSecret,
		stored: storedAs(environment.Secrets, secretOf),
		name:   func(secret settings) string { return secret.Name },
		complete: func(_ string, secret settings, current *settings) settings {
			secret = fullSecret(secret)
			var faults model.Faults // validate reports them.
			if normal := faults.Destinations(secret.Destinations); faults == nil && len(normal) > 0 {
				secret.Destinations = normal
			}
			if current != nil {
				secret.Name, secret.Description = current.Name, unmaskProse(secret.Description, current.Description)
				if secret.Destinations == nil {
					secret.Destinations = current.Destinations
				}
			}
			return secret
		},
		validate: func(secret *settings) model.Faults {
			faults := new(secret.Input()).Validate()
			faults.Name("name", secret.Name)
			return faults
		},
		loses: func(secret settings) string {
			if environment.Secrets.Get(secret.Name).VersionID != "" {
				return "its shared value, and any personal values"
			}
			return "any personal values"
		},
	}
}

func (p *planner) bindingsOf(project, source *resolve.Project) section[model.ConfiguredBinding] {
	type binding = model.ConfiguredBinding
	return section[binding]{
		kind: "binding", path: "bindings", stored: storedAs(project.Bindings, bindingOf), short: shortBinding,
		name: func(b binding) string { return b.Ref },
		complete: func(path string, b binding, current *binding) binding {
			b = fullBinding(b)
			p.unmaskOverlay(path, &b.BindingSpec, project.Bindings.Get(b.Ref), source.Bindings.Get(b.Ref))
			if current != nil {
				b.Ref = current.Ref
				b.Inherit(&current.BindingSpec)
			}
			return b
		},
		validate: func(b *binding) model.Faults {
			faults := b.Validate()
			faults.Name("ref", b.Ref)
			return faults
		},
	}
}

func packagesOf(project *resolve.Project) section[model.ConfiguredPackage] {
	type attached = model.ConfiguredPackage
	return section[attached]{
		kind: "attachment", path: "packages", stored: storedAs(project.Packages, packageOf),
		name: func(a attached) string { return a.Name },
		complete: func(_ string, a attached, current *attached) attached {
			a.Name, a.DisabledFlows = cmp.Or(current, &a).Name, append([]string{}, a.DisabledFlows...)
			return a
		},
		validate: func(a *attached) (faults model.Faults) {
			faults.PackageID("name", a.Name)
			return faults
		},
	}
}

// ProfileName is all that a file says of an attached profile.
type ProfileName struct {
	Name string `json:"name"`
}

func attachedProfilesOf(project *resolve.Project) section[ProfileName] {
	nameOf := func(a *model.ProfileAttachment) ProfileName { return ProfileName{a.Name} }
	return section[ProfileName]{
		kind: "profile-attachment", path: "attachedProfiles",
		stored:   storedAs(project.Profiles, nameOf),
		name:     func(a ProfileName) string { return a.Name },
		complete: func(_ string, a ProfileName, current *ProfileName) ProfileName { return *cmp.Or(current, &a) },
		validate: func(a *ProfileName) (faults model.Faults) {
			faults.Name("", a.Name)
			return faults
		},
	}
}

func profilesOf(platform *resolve.Platform) section[model.ProfileSpec] {
	return section[model.ProfileSpec]{
		kind: "profile", path: "profiles",
		stored: storedAs(platform.Profiles, func(p *model.Profile) model.ProfileSpec { return p.ProfileSpec }),
		name:   func(spec model.ProfileSpec) string { return spec.Name },
		complete: func(_ string, spec model.ProfileSpec, current *model.ProfileSpec) model.ProfileSpec {
			if spec.Normalize(); current != nil {
				spec.Name, spec.Description = current.Name, unmaskProse(spec.Description, current.Description)
			}
			return spec
		},
		validate: (*model.ProfileSpec).Validate,
	}
}
