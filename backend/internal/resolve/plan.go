package resolve

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"loadout/internal/model"
)

// launch is a request with its names looked up.
type launch struct {
	agent   model.Agent
	profile *model.Profile
	pkg     *Package
	flow    *model.Flow
	own     model.Refs
}

// Plan works out what a launch would give. The snapshot's digest is left for whoever encodes it.
// It fails if the request names a flow or profile that the project lacks, or leaves the agent open.
func (c Context) Plan(request *model.LaunchRequest) (model.Preview, error) {
	l, err := c.lookUp(request)
	if err != nil {
		return model.Preview{}, err
	}
	c.Agent, c.Host = l.agent, c.Host.WithTaskEnv(request.HostEnv)
	wanted := l.wants(c.Environment)
	if len(wanted.Named) > model.MaxRefs {
		return model.Preview{}, model.Invalid("required",
			"the launch wants %d refs in all; the limit is %d", len(wanted.Named), model.MaxRefs)
	}

	snapshot := &model.Snapshot{
		Project: c.Project.Name, Environment: c.Environment.Name, Agent: l.agent, Requested: l.own,
		Limits: request.Limits, OnOtherHost: request.HostEnv != nil,
	}
	preview := model.Preview{Snapshot: snapshot}
	size := 0
	for _, want := range wanted.Sorted() {
		entry := c.Resolve(*want)
		if size += textBytesOf(&entry); size > model.MaxSnapshotBytes {
			return model.Preview{}, model.ErrSnapshotTooLarge
		}
		switch {
		case entry.Ready():
			snapshot.Servers = append(snapshot.Servers, *entry.Server)
		case want.Required && !joinsLater(l.agent, entry.Reasons):
			preview.Unresolved = append(preview.Unresolved, model.Omission{Ref: want.Ref, Reasons: entry.Reasons})
		default:
			snapshot.Withheld = append(snapshot.Withheld, model.Omission{Ref: want.Ref, Reasons: entry.Reasons})
		}
	}
	if err := applyLimits(snapshot, wanted); err != nil {
		return model.Preview{}, err
	}
	if snapshot.OnOtherHost {
		snapshot.HostEnv = c.Host.dispensable(snapshot)
	}
	snapshot.Secrets, snapshot.WithheldSecrets = c.Exposed(model.ForTasks)
	if err := c.CheckDelivery("required", snapshot.Servers, snapshot.Secrets); err != nil {
		return model.Preview{}, err
	}
	if l.profile != nil {
		snapshot.Profile = l.profile.Name
	}
	if l.flow != nil {
		snapshot.Flow = l.pkg.Name + "/" + l.flow.ID
		snapshot.Nodes = nodeSets(l.flow, wanted, snapshot.Servers)
	}
	preview.OK = len(preview.Unresolved) == 0
	return preview, nil
}

// applyLimits gives each server its own. A limit that would not be enforced, as for a misspelt ref, is a fault.
func applyLimits(snapshot *model.Snapshot, wanted wants) error {
	var faults model.Faults
	for _, ref := range slices.Sorted(maps.Keys(snapshot.Limits)) {
		if wanted.Get(ref) == nil {
			faults.Addf("limits."+ref, "the launch asks for no such ref, so this would limit nothing")
		} else if server := snapshot.Server(ref); server != nil {
			server.Limits = new(snapshot.Limits[ref])
			faults.Enforceable("limits."+ref+".", *server.Limits, server.Delivery)
		}
	}
	return faults.Err()
}

// joinsLater reports whether a launch goes ahead without a required ref. An editor runs whatever the answer is, and
// nobody is there to be asked before it starts, so a refusal would only keep the other servers from it.
func joinsLater(agent model.Agent, reasons []model.Reason) bool {
	return agent == model.Editor && len(reasons) == 1 && reasons[0].Code == model.SignInRequired
}

// dispensable lists the variables that the task's host has, and that a snapshot's servers could do without.
func (h Host) dispensable(snapshot *model.Snapshot) (names []string) {
	for variable, row := range snapshot.TaskVariables() {
		if row.MayBeUnset() && h.TaskEnv[variable] {
			names = append(names, variable)
		}
	}
	return model.SortedSet(names)
}

func (c *Context) lookUp(request *model.LaunchRequest) (launch, error) {
	var faults model.Faults
	l := launch{own: model.Refs{
		Required: model.SortedSet(request.Required), Additional: model.SortedSet(request.Additional),
	}}
	var profileAgent model.Agent
	if request.Profile != "" {
		l.profile = c.Platform.Profiles.Get(request.Profile)
		if l.profile == nil || c.Project.Profiles.Get(request.Profile) == nil {
			faults.Addf("profile", "no agent profile %q is attached to the project", request.Profile)
		} else {
			profileAgent = l.profile.Agent
		}
	}
	if request.Flow != "" {
		if l.pkg, l.flow = c.Project.flow(request.Flow); l.flow == nil {
			faults.Addf("flow",
				`the project has no enabled flow %q; name one of an attached package as "package/flow"`, request.Flow)
		}
	}
	if l.agent = cmp.Or(request.Agent, profileAgent, c.Environment.DefaultAgent); l.agent == "" {
		faults.Addf("agent",
			"name one of %s, or a profile, or give the environment a default agent", model.Join(model.Agents))
	}
	return l, faults.Err()
}

func (p *Project) flow(name string) (*Package, *model.Flow) {
	packageName, id, _ := strings.Cut(name, "/")
	attached := p.Packages.Get(packageName)
	if attached == nil {
		return nil, nil
	}
	for _, flow := range attached.EnabledFlows() {
		if flow.ID == id {
			return attached.Package, &flow
		}
	}
	return nil, nil
}

func (l *launch) wants(environment *Environment) wants {
	w := newWants()
	w.addEnvironment(environment)
	if l.flow != nil {
		w.addPackage(l.pkg)
		w.addFlow(l.pkg, l.flow)
	}
	if l.profile != nil {
		w.addRefs(model.FromProfile, l.profile.Name, l.profile.Refs)
	}
	w.addRefs(model.FromRequest, "", l.own)
	return w
}

// nodeSets gives each enabled node its own delivered refs, and those that were wanted for the whole task.
func nodeSets(flow *model.Flow, wanted wants, delivered []model.ResolvedServer) map[string][]string {
	spelling := make(map[string]string, len(delivered))
	var common []string
	for i := range delivered {
		ref := delivered[i].Ref
		spelling[model.Fold(ref)] = ref
		isTaskWide := func(source model.Source) bool { return source.Kind != model.FromNode }
		if slices.ContainsFunc(wanted.Get(ref).Sources, isTaskWide) {
			common = append(common, ref)
		}
	}
	sets := make(map[string][]string, len(flow.Nodes))
	for _, node := range flow.Nodes {
		if !node.Enabled {
			continue
		}
		refs := slices.Clone(common)
		for _, ref := range slices.Concat(node.Required, node.Additional) {
			if spelled, ok := spelling[model.Fold(ref)]; ok {
				refs = append(refs, spelled)
			}
		}
		sets[node.ID] = model.SortedSet(refs)
	}
	return sets
}
