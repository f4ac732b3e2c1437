package resolve

import (
	"loadout/internal/model"
)

// TestFix returns the command that may mend what a test of a server at a place has found.
func TestFix(place model.Place, server *model.ResolvedServer, result model.TestResult) (fix model.Fix) {
	home, isEditable := server.HomeAt(place), server.Scope != model.PackageScope
	switch code := result.Code; {
	case code == model.TestOAuthRequired:
		fix.Advice = "The server wants an OAuth sign-in. " +
			"If its provider also gives out fixed tokens, an Authorization header can send one instead."
	case result.OK:
	case result.Partial, code == model.TestAddressBlocked && server.Trust == nil:
		fix.Command = home.CommandOn("trust", server.Name)
	case code == model.TestWrongTransport && isEditable && server.Transport == model.HTTP:
		fix.Command = home.CommandOn("edit", server.Name, "--transport", string(model.SSE))
	case code == model.TestWrongTransport && isEditable:
		fix.Command = home.CommandOn("edit", server.Name, "--transport", string(model.HTTP))
	case code == model.TestRedirect && isEditable:
		fix.Command = home.CommandOn("edit", server.Name, "--url", "URL")
	case code == model.TestUnauthorized && server.OAuth != nil:
		fix.Command = place.CommandOn("connect", server.Ref)
	case code == model.TestUnauthorized && len(server.Secrets) == 1:
		fix.Command = SecretCommand(place, "set", server.Secrets[0])
	}
	return fix
}
