package catalog

import (
	"maps"
	"slices"
	"strings"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

// concern is something that may need a user. Finding it takes no account of their permissions.
type concern struct {
	model.AttentionItem
	// id is the same wherever one act would mend it.
	id string
	// isFor reports whether a caller may see it and can mend it.
	isFor func(*access.Caller) bool
	// pins are those of the server with serverKey. They are a concern only while the gateway sees one changed.
	pins      []model.ToolRule
	serverKey string
}

// concernFinder collects the concerns of one place.
type concernFinder struct {
	*resolve.Context
	place model.Place
	found []concern
}

// findConcerns looks at the refs of an environment and the project's other servers, or else at the platform's.
func findConcerns(c *resolve.Context, place model.Place) []concern {
	f := &concernFinder{Context: c, place: place}
	if place == model.Installation {
		for _, server := range c.Platform.Servers.Sorted() {
			f.inServer(server)
		}
		return f.found
	}
	inUse := map[*model.Server]bool{}
	for _, want := range c.LedgerWants().Sorted() {
		if server := c.Winner(want.Ref); server != nil && server.IsEnabled() {
			inUse[server] = true
			f.inRef(*want, server)
		}
	}
	for _, server := range slices.Concat(c.Environment.Servers.Sorted(), c.Project.Servers.Sorted()) {
		if !inUse[server] && server.IsEnabled() {
			f.inServer(server)
		}
	}
	// A launch can ask for a shared server that the project never names. Only its failures here show that.
	for _, name := range slices.Sorted(maps.Keys(c.Health.Project)) {
		if server := c.Winner(name); server != nil && !inUse[server] && server.Project == "" {
			if entry := c.Resolve(resolve.Want{Ref: name}); entry.Health != nil {
				f.failing(model.AttentionItem{Name: name, Place: place}, entry.Server, entry.Health)
			}
		}
	}
	_, withheld := f.forOthers().Exposed(model.ForTasks)
	for _, secret := range withheld {
		f.approvals(secret.Reasons)
	}
	return f.found
}

// forOthers is the context of someone who has no values of their own, which would hide what the shared ones lack.
func (f *concernFinder) forOthers() *resolve.Context {
	c := *f.Context
	c.UserID, c.Person = "", resolve.Person{}
	return &c
}

func (f *concernFinder) inRef(want resolve.Want, server *model.Server) {
	entry := f.Resolve(want)
	f.trust(server, entry.Reasons)
	if slices.ContainsFunc(entry.Server.Secrets, isPersonal) {
		f.approvals(f.forOthers().Resolve(want).Reasons)
	} else {
		f.approvals(entry.Reasons)
	}
	f.ownReasons(&entry)
	if server.Scope != model.PlatformScope {
		f.serverPins(server)
	}
	if binding := f.Project.Bindings.Get(want.Ref); binding != nil {
		f.bindingPins(binding, server)
	}
	if entry.Health != nil {
		item := model.AttentionItem{Name: entry.Ref, Place: f.place}
		f.failing(item, entry.Server, entry.Health)
	}
}

// inServer is for a server that no ref asks for here, and so one that nobody need sign in to.
func (f *concernFinder) inServer(server *model.Server) {
	effective := f.forOthers().Evaluate(server, nil)
	f.trust(server, effective.Reasons) // A platform server is disabled until it is first trusted.
	if !server.IsEnabled() {
		return
	}
	f.approvals(effective.Reasons)
	f.serverPins(server)
	if own := f.Evaluate(server, nil); own.Health != nil {
		item := onServer(server, "")
		item.Place = f.place
		f.failing(item, &own.Server, own.Health)
	}
}

func onServer(server *model.Server, command string) model.AttentionItem {
	return model.AttentionItem{Name: server.Name, Place: server.Place(), Home: new(server.Home), Command: command}
}

// add takes the parts of the concern's ID, beside its kind.
func (f *concernFinder) add(kind model.AttentionKind, c concern, id ...string) {
	c.Kind, c.id = kind, string(kind)+" "+strings.Join(id, " ")
	f.found = append(f.found, c)
}

func (f *concernFinder) trust(server *model.Server, reasons []model.Reason) {
	home := server.Home
	for _, reason := range reasons {
		if reason.Code != model.Untrusted {
			continue
		}
		c := concern{AttentionItem: onServer(server, reason.Fix.Command), isFor: func(caller *access.Caller) bool {
			return caller.CanOnceConfirmed(model.TrustServers, model.Installation) && views(home)(caller) == nil
		}}
		if c.Message = "No task gets it until its definition is trusted."; server.Reviewed != nil {
			c.Message = "Its definition has changed since it was trusted, so no new task gets it."
		}
		f.add(model.NeedsTrustReview, c, home.Key(server.Name), home.Version)
	}
}

// approvals takes reasons that rest on no personal value.
func (f *concernFinder) approvals(reasons []model.Reason) {
	place, project := f.place, f.place.WholeProject()
	for _, reason := range reasons {
		switch reason.Code {
		case model.SecretDestination:
			f.add(model.NeedsDestination, concern{
				AttentionItem: ofReason(reason.Subject, place, reason),
				isFor: func(caller *access.Caller) bool {
					return caller.CanOnceConfirmed(model.ManageSecrets, place) &&
						caller.CanAny(place, model.ViewProjects, model.ManageSecrets)
				},
			}, place.String(), reason.Message)
		case model.EnvNotAllowed:
			c := concern{
				AttentionItem: ofReason(reason.Subject, project, reason),
				isFor: func(caller *access.Caller) bool {
					return caller.CanOnceConfirmed(model.TrustServers, model.Installation) &&
						caller.CanOnceConfirmed(model.AdministerProject, project) && readsLedger(caller, place)
				},
			}
			c.Message = "An overlay reads this host variable, which the project may not use."
			f.add(model.NeedsVariableAllowed, c, project.Project, reason.Subject)
		default:
		}
	}
}

func ofReason(name string, place model.Place, reason model.Reason) model.AttentionItem {
	return model.AttentionItem{Name: name, Place: place, Message: reason.Message, Command: reason.Fix.Command}
}

func readsLedger(caller *access.Caller, place model.Place) bool {
	return caller.CanAny(place, model.ViewProjects, model.CreateTasks, model.AdministerProject)
}

// ownReasons adds what My connections lists as waiting.
func (f *concernFinder) ownReasons(entry *model.LedgerEntry) {
	place := f.place
	for _, reason := range reasonsToAct(f.Context, entry) {
		isShared := isSharedSignIn(reason)
		c := concern{AttentionItem: ofReason(reason.Subject, place, reason), isFor: func(caller *access.Caller) bool {
			return caller.Can(model.CreateTasks, place) &&
				(!isShared || caller.CanOnceConfirmed(model.ManageSecrets, place))
		}}
		if reason.Code != model.SignInRequired {
			f.add(model.NeedsOwnValue, c, place.String(), reason.Message)
			continue
		}
		if c.Name = entry.Ref; !isShared && entry.Connection == nil {
			c.Message = "You have not connected to " + model.Origin(entry.Server.URL) + "."
		}
		f.add(model.NeedsSignIn, c, entry.Server.ConnectionID)
	}
}

func (f *concernFinder) serverPins(server *model.Server) {
	home := server.Home
	f.pins(concern{
		AttentionItem: onServer(server, ""),
		isFor:         func(caller *access.Caller) bool { return mayMend(caller, home) },
		pins:          server.Tools, serverKey: home.Key(server.Name),
	}, home.Version)
}

func (f *concernFinder) bindingPins(binding *model.Binding, target *model.Server) {
	project := f.place.WholeProject()
	f.pins(concern{
		AttentionItem: model.AttentionItem{Name: binding.Ref, Place: project},
		isFor: func(caller *access.Caller) bool {
			return caller.CanOnceConfirmed(model.AdministerProject, project) && readsLedger(caller, project)
		},
		pins: binding.Tools, serverKey: target.Key(target.Name),
	}, project.Project+"/"+binding.Ref)
}

func (f *concernFinder) pins(c concern, pinnedBy string) {
	if slices.ContainsFunc(c.pins, isPin) {
		f.add(model.NeedsToolsReviewed, c, c.serverKey, pinnedBy)
	}
}

func canManage(caller *access.Caller, home model.Home) bool {
	return caller.CanOnceConfirmed(managedWith[home.Scope], home.Place())
}

// mayMend reports whether a caller can open a server's page, and change it.
func mayMend(caller *access.Caller, home model.Home) bool {
	return canManage(caller, home) && views(home)(caller) == nil
}

// failing is for whoever can change the server or a credential that it was sent, or whose own host reaches it.
func (f *concernFinder) failing(item model.AttentionItem, server *model.ResolvedServer, health *model.Health) {
	place, home, isBound := f.place, server.HomeAt(f.place), server.Via == model.ViaBinding
	signsIn := server.OAuth.NeedsSignIn()
	isOwn := server.Delivery == model.Direct || slices.ContainsFunc(server.Secrets, isPersonal) ||
		signsIn && server.OAuth.Account == model.PersonalAccount
	isShared := len(server.Secrets) > 0 || signsIn
	item.Message, item.Command = health.Message, place.CommandOn("test", item.Name)
	if server.Delivery == model.Direct && health.Source == model.SeenInTask {
		item.Command = place.CommandOn("test", item.Name, "--local")
	}
	f.add(model.NeedsFailureMended, concern{AttentionItem: item, isFor: func(caller *access.Caller) bool {
		if place == model.Installation {
			return mayMend(caller, home)
		}
		return readsLedger(caller, place) && (canManage(caller, home) ||
			isOwn && caller.Can(model.CreateTasks, place) ||
			isShared && caller.CanOnceConfirmed(model.ManageSecrets, place) ||
			isBound && caller.CanOnceConfirmed(model.AdministerProject, place.WholeProject()))
	}}, home.Key(server.Name), server.Fingerprint())
}
