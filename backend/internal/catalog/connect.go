package catalog

import (
	"context"
	"errors"
	"os"
	"slices"

	"loadout/internal/access"
	"loadout/internal/connections"
	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

// ConnectServer begins the caller's sign-in to a saved server.
// A project's server is resolved in the given environment, or in the default one.
func (s *Service) ConnectServer(
	ctx context.Context, caller *access.Caller, home model.Home, name, environment string,
) (model.ConnectAttempt, error) {
	c, server, err := s.findIn(ctx, caller, home, name, environment)
	if err != nil {
		return model.ConnectAttempt{}, err
	}
	target := targetIn(c.Context, server.Name, managedWith[home.Scope])
	target.Home = &home
	effective := c.EvaluateOwn(server)
	return s.signIn(ctx, caller, target, &effective.Server, effective.Reasons)
}

// ConnectRef begins the caller's sign-in to what a ref resolves to in an environment.
func (s *Service) ConnectRef(
	ctx context.Context, caller *access.Caller, place model.Place, ref string,
) (model.ConnectAttempt, error) {
	if err := caller.Require(place, model.CreateTasks, model.AdministerProject, model.ManageSecrets); err != nil {
		return model.ConnectAttempt{}, err
	}
	c, err := s.Context(ctx, caller.Data, place, caller.User.ID)
	if err != nil {
		return model.ConnectAttempt{}, err
	}
	entry := c.Resolve(resolve.Want{Ref: ref})
	if entry.Server == nil {
		return model.ConnectAttempt{}, cannotConnect(entry.Reasons[0])
	}
	return s.signIn(ctx, caller, targetIn(c, ref, model.AdministerProject), entry.Server, entry.Reasons)
}

func targetIn(c *resolve.Context, name string, managedWith model.Permission) connections.Target {
	return connections.Target{
		ConnectTarget: model.ConnectTarget{Name: name, Project: c.Project.Name, Environment: c.Environment.Name},
		ManagedWith:   managedWith,
	}
}

func preventsSignIn(reason model.Reason) bool {
	return reason.Code != model.SignInRequired && !slices.Contains(testable, reason.Code)
}

func cannotConnect(reason model.Reason) error {
	remedy := reason.Fix.Line(reason.Remedy)
	return model.Errorf(model.KindConflict, string(reason.Code), "%s %s", reason.Message, remedy)
}

func (s *Service) signIn(
	ctx context.Context, caller *access.Caller, target connections.Target,
	server *model.ResolvedServer, reasons []model.Reason,
) (attempt model.ConnectAttempt, err error) {
	if err := checkAccount(target, server.OAuth); err != nil {
		return attempt, err
	}
	target.Account = server.OAuth.Account
	if err := target.Rule(caller); err != nil {
		return attempt, err
	}
	if at := slices.IndexFunc(reasons, preventsSignIn); at >= 0 {
		return attempt, cannotConnect(reasons[at])
	}
	release, err := s.testSlots.take(caller.User.ID)
	if err != nil {
		return attempt, err
	}
	defer release()
	versions, err := caller.Data.SecretValues(ctx, server.Secrets)
	if err != nil {
		return attempt, err
	}
	filled, err := credential.ConnectServer(server, credential.ValuesFor(server, os.Getenv, versions))
	if _, ok := errors.AsType[*credential.ValueError](err); ok {
		return attempt, model.Errorf(model.KindConflict, string(model.SecretUnusable),
			"The sign-in could not start: %v. Correct the value, and connect again.", err)
	} else if err != nil {
		return attempt, err
	}
	return s.options.Connections.Begin(ctx, caller, target, &server.Definition, &filled)
}

// checkAccount fails unless a server's OAuth, which may be nil, has an account that can be connected at the target.
func checkAccount(target connections.Target, oauth *model.OAuth) error {
	switch {
	case oauth == nil:
		return model.Errorf(model.KindConflict, "no_oauth",
			"%s does not use OAuth. If it asks for a sign-in, turn OAuth on in its definition first.", target.Name)
	case oauth.Account == model.ClientAccount:
		return model.Errorf(model.KindConflict, "client_account",
			"Nobody signs in to %s: its client's ID and secret get the tokens. Test it instead.", target.Name)
	case oauth.Account == model.SharedAccount && target.Environment == "":
		return model.Errorf(model.KindConflict, "environment_required",
			"%s has a shared account, which is connected in each environment that uses it. "+
				"Open the server from a project, and press Connect there.", target.Name)
	default:
		return nil
	}
}
