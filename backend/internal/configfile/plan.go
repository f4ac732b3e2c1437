package configfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"loadout/internal/model"
	"loadout/internal/resolve"
)

// Target is what a file is compared with.
type Target struct {
	// Name is the project's, or "" for the platform.
	Name     string
	Platform *resolve.Platform
	// Project is nil if there is none yet.
	Project *resolve.Project
	// Source, if set, is the other project that the file names. It supplies the literals that its export hid.
	Source *resolve.Project
}

// Plan is the difference between a file and its target: as steps to show, and as what to give to each operation.
type Plan struct {
	model.ApplyResult
	*File
	// Settings are the project's, if it is new or they change.
	Settings     *model.ProjectSpec
	IsNew        bool
	Environments Edits[model.EnvironmentSpec]
	// Homes has one for each of the file's environments, and then one for the project or the platform.
	Homes            []HomePlan
	Bindings         Edits[model.ConfiguredBinding]
	Packages         Edits[model.ConfiguredPackage]
	AttachedProfiles Edits[ProfileName]
	Profiles         Edits[model.ProfileSpec]
	// destinations has those of each secret for which the file lists them.
	destinations map[secretKey][]string
}

// secretKey has a secret's name in lower case.
type secretKey struct{ environment, name string }

// Approvable returns those of some destinations that the file lets a secret have.
func (p *Plan) Approvable(place model.Place, secret string, destinations []string) []string {
	listed, isListed := p.destinations[secretKey{place.Environment, model.Fold(secret)}]
	if !isListed {
		return destinations
	}
	return resolve.Without(destinations, resolve.Without(destinations, listed))
}

// HomePlan is the part of a plan for one collection of servers and, in an environment, its secrets.
type HomePlan struct {
	model.Home
	Servers  Edits[model.ServerSpec]
	Trust    map[string]model.TrustRequest
	Distrust []string
	// TrustPath is that of the first server whose trust changes.
	TrustPath string
	Secrets   Edits[model.ConfiguredSecret]
	// AllSecrets has those that do not change too, in the file's order. Their destinations are nil if it has none.
	AllSecrets []model.ConfiguredSecret
}

// Unsettled returns the secrets that are not, or no longer, as the file says. A new one for which the file lists no
// destinations keeps those that are needed, and not those of the servers that the apply has since changed.
func (h *HomePlan) Unsettled(
	environment *resolve.Environment, uses func() resolve.SecretUses,
) (edits Edits[model.ConfiguredSecret]) {
	for i, wanted := range h.AllSecrets {
		stored := environment.Secrets.Get(wanted.Name)
		current := secretOf(stored)
		if existed, isSaved := h.Secrets.Existing[wanted.Name]; wanted.Destinations == nil && isSaved && !existed {
			stale := resolve.Without(current.Destinations, uses().Needed(&stored.Secret))
			wanted.Destinations = append([]string{}, resolve.Without(current.Destinations, stale)...)
		} else if wanted.Destinations == nil {
			current.Destinations = nil
		}
		if !model.Same(current, wanted) {
			edits.Save, edits.Paths = append(edits.Save, wanted), append(edits.Paths, model.Index(h.Secrets.Path, i))
		}
	}
	return edits
}

type planner struct {
	*Plan
	request *model.ApplyRequest
	faults  model.Faults
}

func (p *planner) failf(path, format string, args ...any) {
	if len(p.faults) < model.MaxFaults {
		p.faults = append(p.faults, p.fault(path, format, args...))
	}
}

func (p *planner) addFaults(path string, faults model.Faults) {
	for _, fault := range faults {
		p.failf(join(path, fault.Field), "%s", fault.Message)
	}
}

func (p *planner) addStep(step model.ApplyStep, path string) {
	step.Line = p.locate(path).Line
	p.Steps = append(p.Steps, step)
}

// warnOfUnpruned says what a prune keeps because the file leaves out its list.
func (p *planner) warnOfUnpruned(path string, count int, noun string) {
	if p.request.Prune && count > 0 {
		message := fmt.Sprintf("The file leaves out %s, so prune keeps %s. To delete all, write that key with [].",
			path, model.Plural(count, noun))
		p.Warnings = append(p.Warnings, p.Warn(path, model.Warning{Code: model.WarnLeftOut, Message: message}))
	}
}

// Compare plans an apply. It refuses a file in which something that changes is invalid by itself.
func (f *File) Compare(target Target, request *model.ApplyRequest) (*Plan, error) {
	p := planner{Plan: &Plan{File: f, ApplyResult: model.ApplyResult{Project: target.Name}}, request: request}
	switch {
	case f.Platform && target.Name != "":
		p.failf("platform", "this is the platform's file, and cannot be applied to a project")
	case !f.Platform && target.Name == "":
		p.failf("project", "this is a project's file, and cannot be applied to the platform")
	case f.Platform:
		home := HomePlan{Home: model.Home{Scope: model.PlatformScope}}
		p.compareServers(&home, "servers", f.Servers, target.Platform.Servers, nil)
		p.Homes = append(p.Homes, home)
		p.Profiles, _ = profilesOf(target.Platform).compare(&p, f.Profiles)
	default:
		p.IsNew, p.destinations = target.Project == nil, map[secretKey][]string{}
		blank := &resolve.Project{}
		p.compareProject(target.Name, cmp.Or(target.Project, blank), cmp.Or(target.Source, blank))
	}
	slices.SortStableFunc(p.faults, func(a, b model.FieldError) int { return a.Line - b.Line })
	return p.Plan, p.faults.Err()
}

func (p *planner) compareProject(name string, project, source *resolve.Project) {
	file := &p.Configuration
	p.compareSettings(name, project, source)
	p.compareEnvironments(name, project, source)

	home := HomePlan{Home: model.Home{Scope: model.ProjectScope, Project: name}}
	p.compareServers(&home, "servers", file.Servers, project.Servers, source.Servers)
	p.Homes = append(p.Homes, home)

	p.Bindings, _ = p.bindingsOf(project, source).compare(p, file.Bindings)
	p.Packages, _ = packagesOf(project).compare(p, file.Packages)
	attached := convert(file.AttachedProfiles, func(name string) ProfileName { return ProfileName{name} })
	p.AttachedProfiles, _ = attachedProfilesOf(project).compare(p, attached)
}

func (p *planner) compareSettings(name string, project, source *resolve.Project) {
	wanted := project.ProjectSpec
	wanted.Name = name
	if p.Description != nil {
		wanted.Description = unmaskProse(*p.Description, project.Description, source.Description)
	}
	if p.AllowedHostEnv != nil {
		wanted.AllowedHostEnv = p.AllowedHostEnv
	} else {
		p.warnOfUnpruned("allowedHostEnv", len(project.AllowedHostEnv), "variable")
	}
	current := project.ProjectSpec
	current.Name = name
	step := model.ApplyStep{Action: model.StepUpdate, Kind: "project", Name: name, Changes: maskedDiff(current, wanted)}
	if p.IsNew {
		step.Action = model.StepCreate
	} else if len(step.Changes) == 0 {
		return
	}
	p.Settings = &wanted
	p.addFaults("", wanted.Validate())
	p.addStep(step, "project")
}

func (p *planner) compareEnvironments(name string, project, source *resolve.Project) {
	listed := p.Configuration.Environments
	specs := convert(listed, func(e model.ConfiguredEnvironment) model.EnvironmentSpec { return e.EnvironmentSpec })
	p.Environments, _ = p.environmentsOf(project).compare(p, specs)
	for _, doomed := range p.Environments.Delete {
		// One operation deletes all this, but the plan shows what is lost.
		stored := project.Environments[doomed]
		secrets, servers := secretsOf("", stored), p.serversOf(model.Home{Environment: doomed}, "", stored.Servers, nil)
		for _, key := range slices.Sorted(maps.Keys(secrets.stored)) {
			secrets.addDeletion(p, secrets.stored[key])
		}
		for _, key := range slices.Sorted(maps.Keys(servers.stored)) {
			servers.addDeletion(p, servers.stored[key])
		}
	}
	for i, environment := range listed {
		path := model.Index("environments", i)
		blank := &resolve.Environment{Environment: model.Environment{EnvironmentSpec: environment.EnvironmentSpec}}
		stored := cmp.Or(project.Environments[environment.Name], blank)
		home := HomePlan{Home: model.Home{Scope: model.EnvironmentScope, Project: name, Environment: environment.Name}}
		home.Secrets, home.AllSecrets = secretsOf(path+".secrets", stored).compare(p, environment.Secrets)
		p.noteDestinations(&home, environment.Secrets)
		others := cmp.Or(source.Environments[environment.Name], blank).Servers
		p.compareServers(&home, path+".servers", environment.Servers, stored.Servers, others)
		p.Homes = append(p.Homes, home)
	}
}

// noteDestinations keeps the lists that the file has. Where it has none, the stored one only served to compare.
func (p *planner) noteDestinations(home *HomePlan, listed []model.ConfiguredSecret) {
	keyOf := func(secret model.ConfiguredSecret) secretKey {
		return secretKey{home.Environment, model.Fold(secret.Name)}
	}
	for i, secret := range listed {
		if secret.Destinations != nil {
			p.destinations[keyOf(secret)] = home.AllSecrets[i].Destinations
		}
	}
	for _, secrets := range [][]model.ConfiguredSecret{home.AllSecrets, home.Secrets.Save} {
		for i := range secrets {
			secrets[i].Destinations = p.destinations[keyOf(secrets[i])]
		}
	}
}

func (p *planner) compareServers(
	home *HomePlan, path string, listed []model.ConfiguredServer, stored, others resolve.Named[model.Server],
) {
	servers := p.serversOf(home.Home, path, stored, others)
	var all []model.ServerSpec
	home.Servers, all = servers.compare(p, convert(listed, func(s model.ConfiguredServer) model.ServerSpec {
		return s.ServerSpec
	}))
	if len(p.faults) > 0 {
		return
	}
	home.Trust = map[string]model.TrustRequest{}
	for i, spec := range all {
		server, current := model.NewServer(home.Home, spec), stored.Get(spec.Name)
		isTrusted := current != nil && current.Trusted && current.Digest == server.Digest
		wanted := *cmp.Or(listed[i].Trusted, new(isTrusted || server.NeedsTrust))
		var step model.ApplyStep
		switch {
		case wanted == isTrusted || !wanted && !p.request.Trust:
			continue
		case !p.request.Trust:
			p.Untrusted = append(p.Untrusted, spec.Name)
			continue
		case wanted:
			home.Trust[spec.Name] = model.TrustRequest{Digest: server.Digest}
			step = servers.step(model.StepTrust, spec, nil)
			if current != nil { // Otherwise the step that creates it shows it all.
				step.Changes = maskedDiff(nil, shortServer(spec).Definition)
			}
		default:
			home.Distrust = append(home.Distrust, spec.Name)
			step = servers.step(model.StepDistrust, spec, nil)
		}
		home.TrustPath = cmp.Or(home.TrustPath, model.Index(path, i))
		p.addStep(step, model.Index(path, i))
	}
}

// convert keeps a list that was left out apart from an empty one.
func convert[From, To any](list []From, one func(From) To) []To {
	if list == nil {
		return nil
	}
	converted := make([]To, len(list))
	for i, thing := range list {
		converted[i] = one(thing)
	}
	return converted
}
