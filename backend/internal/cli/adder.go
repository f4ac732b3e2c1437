package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"loadout/internal/client"
	"loadout/internal/model"
)

// adder is one run of "add". It completes an import of one server, and saves that in one transaction at the end.
type adder struct {
	addOptions
	declinesTrust bool
	api           *client.Client
	prompt        prompter
	out           printer

	request model.ImportRequest
	// saved is the server that already has the name, if one does.
	saved *model.Server
	// isTested says that the server has answered a test.
	isTested bool
	// isShown says that its definition has been printed.
	isShown bool
	// isKept says that the request is for the saved server, as it is.
	isKept bool
	// token is the one that was read, with any scheme.
	token string
}

func (a *adder) entry() *model.ImportEntry { return &a.request.Servers[0] }
func (a *adder) spec() *model.ServerSpec   { return &a.entry().Server }

func (a *adder) add(ctx context.Context) (*addedServer, error) {
	planned, err := a.begin(ctx)
	if err != nil {
		return nil, err
	}
	if a.wantsToken() {
		if err := a.readToken(ctx); err != nil {
			return nil, err
		}
	}
	if a.spec().Transport != model.Stdio && !a.noTest {
		if err := a.discover(ctx); err != nil {
			return nil, err
		}
	}
	if planned.NeedsTrust {
		if _, err := a.offerTrust(ctx, a.name+" reaches tasks only once it is trusted:"); err != nil {
			return nil, err
		}
	}
	outcome, err := a.save(ctx)
	if err != nil {
		return nil, err
	}
	return a.finish(ctx, outcome)
}

// begin refuses what cannot be saved, or not by this caller, before any question.
func (a *adder) begin(ctx context.Context) (*importOutcome, error) {
	entry, err := a.draft(ctx, a.api)
	if err != nil {
		return nil, err
	}
	a.request = model.ImportRequest{
		Project: a.place.Project, Environment: a.place.Environment, Servers: []model.ImportEntry{*entry},
		Trust: a.trust, Replace: true, // Whether it may replace is settled when all is known.
	}
	planned, err := a.plan(ctx, a.request)
	if isForbidden(err) && a.place.Environment == "" && a.spec().Transport != model.Stdio {
		// Someone who manages just the default environment adds to that.
		narrower := a.request
		narrower.Environment = model.DefaultEnvironment
		if other, refusal := a.plan(ctx, narrower); refusal == nil {
			a.request, planned, err = narrower, other, nil
		}
	}
	if isForbidden(err) {
		return nil, fmt.Errorf("you may not add %s to %s: %w\nAn admin of the project can run the same command",
			a.name, a.place.Project, err)
	} else if err != nil {
		return nil, err
	}
	if planned.Replaces || planned.Status == model.ImportUnchanged {
		a.saved, err = client.Servers(a.api, planned.Home).Get(ctx, a.name)
	}
	return planned, err
}

// plan returns what saving would do. A refusal of the server is an error.
func (a *adder) plan(ctx context.Context, request model.ImportRequest) (*importOutcome, error) {
	preview, err := a.api.PreviewImport(ctx, request)
	if err != nil {
		return nil, err
	}
	planned := outcomesOf(preview)[0]
	if planned.isRefused() {
		return nil, planned.Problem
	}
	return planned, nil
}

// offerTrust reports whether the server is to be trusted. To find out if the caller may, it plans that.
func (a *adder) offerTrust(ctx context.Context, why string) (bool, error) {
	if a.request.Trust || a.declinesTrust {
		return a.request.Trust, nil
	}
	trusting := a.request
	trusting.Trust = true
	planned, err := a.plan(ctx, trusting)
	if isForbidden(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if a.isRepeated() && a.saved.Trusted && !planned.NeedsTrust {
		a.request.Trust, a.isShown = true, true // It is only the address that takes trust, and that has been reviewed.
		return true, nil
	}
	a.out.linef("%s", why)
	a.out.definition(&planned.Server.Definition)
	if a.request.Trust = true; !a.yes {
		if agreed, err := a.prompt.confirm("Trust it?"); !agreed {
			return false, cmp.Or(err, fmt.Errorf("%w; --trust=false adds it without trust", errDeclined))
		}
	}
	a.isShown = true
	return true, nil
}

func (a *adder) save(ctx context.Context) (*importOutcome, error) {
	planned, err := a.plan(ctx, a.request)
	if err != nil {
		return nil, err
	}
	for _, note := range slices.DeleteFunc(planned.Notes, isSuperseded) {
		switch {
		case note.Field == "transport" && a.isTested: // The test has settled what the note guesses at.
		case note.Field == "delivery" && planned.Server.Transport == model.Stdio:
			a.out.linef("%s --hosted does that.", note.Message)
		default:
			a.out.linef("%s", note.Message)
		}
	}
	if !a.isShown && (planned.Server.Transport == model.Stdio || a.request.Trust) {
		a.out.linef("%s:", a.name)
		a.out.definition(&planned.Server.Definition)
	}
	if planned.Replaces && !a.replace {
		if err := a.askToReplace(); err != nil {
			return nil, err
		}
		a.replace = true
	}
	if a.request.Replace = a.replace; a.saved != nil { // Its description, tools and timeouts are no difference.
		definition := a.spec().Definition
		*a.spec() = a.saved.ServerSpec
		a.spec().Definition = definition
	}
	result, err := a.api.Import(ctx, a.request, false)
	if errors.Is(err, client.ErrUnreachable) {
		return nil, fmt.Errorf("%w\nIt is safe to run the same command again", err)
	} else if err != nil {
		return nil, err
	}
	planned.set(result.Servers[0])
	planned.Saved = true
	a.out.savedServer(planned, true)
	if slices.ContainsFunc(planned.Values, func(value model.ImportValue) bool { return value.Ignored }) {
		a.out.linef("  --replace does that.")
	}
	if wasTrusted := a.saved != nil && a.saved.Trusted && !planned.Replaces; a.request.Trust && !wasTrusted {
		a.out.linef("Trusted %s.", a.name)
	}
	if planned.Replaces && a.saved != nil {
		a.out.unusedSecrets(ctx, a.api, a.request.Place(), a.saved)
	}
	return planned, nil
}

func (a *adder) askToReplace() error {
	if a.yes || a.saved == nil || !a.prompt.isAttended() {
		return fmt.Errorf("another server is already called %s: pass --replace, or choose another name", a.name)
	}
	a.out.linef("The %s already has another %s:", a.saved.Scope, a.saved.Name)
	a.out.definition(&a.saved.Definition)
	return a.prompt.agree("Replace it?")
}
