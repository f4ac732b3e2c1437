package resolve

import (
	"fmt"
	"slices"

	"loadout/internal/model"
	"loadout/internal/rules"
)

// Effective is a server as one context would use it.
type Effective struct {
	Server     model.ResolvedServer
	Reasons    []model.Reason
	LastTest   *model.TestResult
	Health     *model.Health
	Connection *model.OAuthConnection
}

func (e *Effective) add(code model.ReasonCode, subject, remedy, format string, args ...any) {
	e.addReason(model.Reason{Code: code, Subject: subject, Remedy: remedy, Message: fmt.Sprintf(format, args...)})
}

func (e *Effective) addReason(reason model.Reason) {
	if !slices.Contains(e.Reasons, reason) {
		e.Reasons = append(e.Reasons, reason)
	}
}

// Evaluate applies a binding, which may be nil, to a server and finds every reason why the result is not ready.
func (c *Context) Evaluate(server *model.Server, binding *model.Binding) *Effective {
	return c.evaluateAs(server.Name, server, binding)
}

func (c *Context) evaluateAs(ref string, server *model.Server, binding *model.Binding) *Effective {
	e := &Effective{Server: model.ResolvedServer{
		Ref: ref, Scope: server.Scope, Name: server.Name, Package: server.Package, Version: server.Version,
		Via:        model.ViaPrecedence,
		Definition: server.Definition, Tools: server.Tools, DeniedTools: server.DeniedTools,
		StartupTimeoutSeconds: server.StartupTimeoutSeconds, ToolTimeoutSeconds: server.ToolTimeoutSeconds,
	}}
	if server.Trusted {
		e.Server.Trust = server.Trust
	}
	if binding != nil {
		c.applyBinding(e, server, binding)
	}
	c.pinSecrets(e)
	c.checkOwnValues(e)
	c.checkServer(e, server)
	c.pinConnection(e)
	c.checkHost(e)
	e.LastTest, e.Health = c.lastTest(&e.Server), c.Health.Of(&e.Server, c.UserID, c.Host.TaskEnv != nil)
	for i, reason := range e.Reasons {
		if reason.Fix == (model.Fix{}) {
			e.Reasons[i].Fix = c.fixServer(reason, server)
		}
	}
	return e
}

func (c *Context) applyBinding(e *Effective, server *model.Server, binding *model.Binding) {
	e.Server.Via = model.ViaBinding
	var overlayFaults model.Faults
	e.Server.Definition, overlayFaults = binding.Overlay.Apply(server.Definition)
	both, rest, toolFaults := rules.Bind(&server.ServerSpec, binding.Rules())
	e.Server.Tools, e.Server.DeniedTools, e.Server.BindingRules = both.Tools, both.DeniedTools, rest
	unfit := func(faults model.Faults, advice string, flags ...string) {
		for _, fault := range faults {
			e.addReason(model.Reason{
				Code: model.OverlayInvalid, Remedy: "Edit the binding to match its target.",
				Message: fmt.Sprintf("The binding no longer fits %s: %s.", server.Name, fault.Message),
				Fix:     model.Fix{Advice: advice, Command: c.bind(binding.Ref, flags...)},
			})
		}
	}
	unfit(overlayFaults, "Take that slot out of the overlay, with --unset, or drop the whole overlay.", "--no-overlay")
	lifted := []string{"--tools", ""}
	if server.Delivery == model.Direct && len(binding.DeniedTools) > 0 {
		lifted = append(lifted, "--deny", "")
	}
	unfit(toolFaults, "Give the binding other tools, or let it allow all of the server's.", lifted...)
	if binding.Overlay.IsEmpty() {
		return
	}
	e.Server.Overlaid = binding.Overlay.Slots()
	for _, name := range c.Project.UnallowedVariables(binding.Overlay, &e.Server.Definition) {
		e.add(model.EnvNotAllowed, name,
			"Ask a global admin to add it to the project's allowedHostEnv, or overlay the slot with a stored secret.",
			"With this overlay the server reads %s, which the project may not use.", name)
	}
}

// UnallowedVariables lists the host variables that an overlay needs and the project's allowedHostEnv lacks.
func (p *Project) UnallowedVariables(overlay *model.Overlay, overlaid *model.Definition) []string {
	needed := overlay.Definition().HostVariables()
	if overlaid.Transport == model.Stdio && !overlay.IsEmpty() {
		// Any changed value, such as a host name, can take the command's own credentials elsewhere.
		needed = overlaid.HostVariables()
	}
	return slices.DeleteFunc(needed, func(name string) bool {
		return name == model.WorkspaceVariable || model.AllowsVariable(p.AllowedHostEnv, name)
	})
}

func (c *Context) checkServer(e *Effective, server *model.Server) {
	if !server.IsEnabled() {
		e.add(model.TargetDisabled, "", "Enable the server, or bind the ref to another one.",
			"The %s server %s is disabled.", server.Scope, server.Name)
	}
	if server.NeedsTrust && !server.Trusted {
		e.add(model.Untrusted, "", "Ask a global admin to review and trust it.",
			"This definition of the %s server %s is not trusted.", server.Scope, server.Name)
	} else if !server.Trusted && e.Server.ChoosesRecipient() {
		e.add(model.Untrusted, "", "Ask a global admin to review and trust it.",
			"The overlay gives a secret to the %s server %s, whose own CA is not trusted.", server.Scope, server.Name)
	}
	if c.Agent != "" {
		e.Reasons = append(e.Reasons, unsuited(server, c.Agent)...)
	}
}

// unsuited lists why an agent cannot have a server.
func unsuited(server *model.Server, agent model.Agent) []model.Reason {
	var e Effective
	if len(server.Agents) > 0 && !slices.Contains(server.Agents, agent) {
		e.add(model.AgentUnsupported, "",
			fmt.Sprintf("Add %s to the server's agents, or launch another agent.", agent),
			"%s is offered only to %s.", server.Name, model.Join(server.Agents))
	}
	if !agent.Speaks(server.Transport) {
		e.add(model.TransportUnsupported, "", "Switch the server to http, or launch another agent.",
			"The agent %s cannot use the %s transport.", agent, server.Transport)
	}
	return e.Reasons
}

func (c *Context) checkHost(e *Effective) {
	server := &e.Server
	c.checkValues(e)
	if c.judgedByTask(server) {
		return
	}
	if server.IsHosted() {
		if obstacle := c.Host.Hosting(); obstacle != nil {
			e.addReason(*obstacle)
		}
	} else if server.Delivery == model.ViaGateway && c.Host.Blocks(server.URL, server.Trust != nil) {
		e.add(model.AddressBlocked, "",
			"Ask a global admin to trust the server or to add its network to LOADOUT_ALLOWED_NETWORKS. "+
				"Link-local addresses are never allowed.",
			"Loadout does not connect to %s for this definition.", model.Origin(server.URL))
	}
}

// HasTests reports whether any server may have a test result here.
func (c *Context) HasTests() bool { return len(c.ProjectTests) > 0 || len(c.PlatformTests) > 0 }

// lastTest returns the newest result for the effective definition, from the project or from the catalog.
func (c *Context) lastTest(server *model.ResolvedServer) *model.TestResult {
	if !c.HasTests() {
		return nil
	}
	fingerprint := server.Fingerprint()
	own, shared := c.ProjectTests[fingerprint], c.PlatformTests[fingerprint]
	if own == nil || shared != nil && shared.TestedAt.After(own.TestedAt) {
		return shared
	}
	return own
}
