package cli

import (
	"context"
	"os/exec"
	"slices"
	"strings"

	"loadout/internal/model"
)

// finish signs in to a saved server, tests it as tasks get it, and says what is left.
func (a *adder) finish(ctx context.Context, outcome *importOutcome) (added *addedServer, err error) {
	added = &addedServer{importOutcome: outcome}
	server := &outcome.Server
	if a.connect && slices.ContainsFunc(outcome.Reasons, isSignIn) {
		c := connector{api: a.api, prompt: a.prompt, place: a.place, ref: a.name, noBrowser: a.noBrowser}
		if err := c.complete(ctx); err != nil {
			a.out.linef("%s is saved, and tasks go without it until you have signed in. Run this again, "+
				"or add --with-token --replace if it also takes a token.", a.name)
			return nil, err
		}
		outcome.Reasons, a.isTested = slices.DeleteFunc(outcome.Reasons, isSignIn), true
	}
	if a.isTested && len(outcome.Reasons) == 0 && server.Delivery == model.ViaGateway {
		if added.Test, err = a.api.TestServer(ctx, outcome.Home, a.name, a.place.Environment); err != nil {
			return nil, err
		} else if !added.Test.OK {
			return nil, testFailure(a.name, added.Test, "It is saved all the same.")
		}
		a.out.linef("%s answers over %s, with %s.",
			a.name, server.Transport, model.Plural(added.Test.ToolCount, "tool"))
	}
	a.sayWhatIsLeft(outcome)
	return added, nil
}

func (a *adder) sayWhatIsLeft(outcome *importOutcome) {
	place, server := a.request.Place(), &outcome.Server
	isLocal := server.Transport == model.Stdio && !server.IsHosted()
	if _, err := exec.LookPath(server.Command); isLocal && err != nil && !strings.Contains(server.Command, "/") {
		a.out.linef("warning: %s is not on this machine's PATH.", server.Command)
	}
	switch {
	case outcome.NeedsTrust:
		a.out.linef("No task gets it until a global admin has reviewed and trusted it:")
		a.out.linef("  %s", outcome.Home.CommandOn("trust", a.name))
	case len(outcome.Reasons) > 0:
		a.out.linef("It is not ready yet:")
	case !outcome.Asked:
		a.out.linef("The environment does not ask for it. To change that: %s",
			place.CommandOn("environments ask", a.name))
	case isLocal || server.IsHosted():
		a.out.linef("Tasks in %s get it. To try it: %s%s",
			pathOf(place), place.CommandOn("test", a.name), either(isLocal, " --local", ""))
	default:
		a.out.linef("Tasks in %s get it.", pathOf(place))
	}
	a.out.reasons(a.name, slices.DeleteFunc(slices.Clone(outcome.Reasons), func(reason model.Reason) bool {
		return outcome.NeedsTrust && (reason.Code == model.Untrusted || reason.Code == model.AddressBlocked)
	}))
}
