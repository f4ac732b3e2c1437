package resolve

import (
	"cmp"
	"fmt"
	"slices"

	"loadout/internal/model"
)

// ResolveForSources is Resolve for a ledger. It judges each source with the agent of its own launches, unless the
// context has one, as a launch that names an agent does. The entry is ready if every source would get the ref.
func (c *Context) ResolveForSources(want Want) (entry model.LedgerEntry) {
	sources := slices.Clone(want.Sources)
	for i, group := range c.byAgent(sources) {
		own := c.withAgent(group.agent).Resolve(want)
		for at, source := range sources {
			if source.Kind != model.FromBinding && c.launchedAs(source) == group.agent {
				sources[at].Unavailable = !own.Ready()
			}
		}
		if c.Agent == "" && group.agent != c.Environment.DefaultAgent {
			nameLaunches(own.Reasons, group)
		}
		if i == 0 || entry.Ready() {
			entry = own
			continue
		}
		for _, reason := range own.Reasons {
			if isAboutAgent(reason) {
				entry.Reasons = append(entry.Reasons, reason)
			}
		}
	}
	entry.Sources = sources
	return entry
}

// agentGroup is the sources whose launches run one agent.
type agentGroup struct {
	agent   model.Agent
	sources []model.Source
}

// byAgent returns at least one group. A binding launches nothing, so it is in none.
func (c *Context) byAgent(sources []model.Source) (groups []agentGroup) {
	for _, source := range sources {
		if source.Kind == model.FromBinding {
			continue
		}
		agent := c.launchedAs(source)
		at := slices.IndexFunc(groups, func(group agentGroup) bool { return group.agent == agent })
		if at < 0 {
			at, groups = len(groups), append(groups, agentGroup{agent: agent})
		}
		groups[at].sources = append(groups[at].sources, source)
	}
	if len(groups) == 0 {
		return []agentGroup{{agent: cmp.Or(c.Agent, c.Environment.DefaultAgent)}}
	}
	return groups
}

func (c *Context) launchedAs(source model.Source) model.Agent {
	return cmp.Or(c.Agent, c.agentOf(source))
}

func (c Context) withAgent(agent model.Agent) *Context {
	c.Agent = agent
	return &c
}

// nameLaunches says, in the reasons that hold for just one agent, who asks for the ref with it.
func nameLaunches(reasons []model.Reason, group agentGroup) {
	for i, reason := range reasons {
		if isAboutAgent(reason) {
			reasons[i].Message += fmt.Sprintf(" %s runs %s.", describeLaunches(group.sources), group.agent)
		}
	}
}

func isAboutAgent(reason model.Reason) bool {
	return reason.Code == model.AgentUnsupported || reason.Code == model.TransportUnsupported
}
