package catalog

import (
	"context"
	"errors"
	"fmt"

	"loadout/internal/access"
	"loadout/internal/credential"
	"loadout/internal/model"
)

// Draft is a server that is not saved, with the values that its caller sent for its secrets.
type Draft struct {
	Home    model.Home
	Spec    model.ServerSpec
	Secrets map[string]string
	// Trusted lets it reach a private address.
	Trusted bool
}

// TestDraft tests a remote server for a caller who passes the rule that would save it, and trust it if it is trusted.
// Nothing but the draft's own values is sent: no stored secret, host variable or access token.
func (s *Service) TestDraft(
	ctx context.Context, caller *access.Caller, rule access.Rule, draft Draft,
) (model.TestResult, error) {
	if err := rule(caller); err != nil {
		return model.TestResult{}, err
	}
	server := &model.ResolvedServer{
		Definition: draft.Spec.Definition, StartupTimeoutSeconds: draft.Spec.StartupTimeoutSeconds,
	}
	switch {
	case caller.Request.DryRun:
		return model.TestResult{}, noDryRun()
	case server.Transport == model.Stdio || server.OAuth != nil:
		return model.TestResult{}, model.Invalid("servers",
			"a command, or a server with OAuth, is tested once it is saved")
	}
	conn, err := credential.ConnectServer(server, credential.Given(draft.Secrets))
	if unusable, ok := errors.AsType[*credential.ValueError](err); ok {
		return notRun(untestable(unusable, draft.Secrets)), nil
	} else if err != nil {
		return model.TestResult{}, err
	}
	conn.Trusted = draft.Trusted
	result, err := s.run(ctx, caller, conn)
	if err != nil {
		return result, err
	}
	subject := access.Subject{Noun: "server", Name: draft.Spec.Name, Place: draft.Home.Place()}
	return result, s.recordTest(ctx, caller, rule, subject.Place, func(op *access.Operation) error {
		op.Record(subject, "test", model.Diff(nil, map[string]any{
			"ok": result.OK, "code": result.Code, "unsaved": true, "origin": model.Origin(conn.URL),
		})...)
		return nil
	})
}

// untestable tells a value that the draft lacks from one that it has, and that cannot be sent.
func untestable(failure *credential.ValueError, given map[string]string) model.Reason {
	reason := model.Reason{
		Code: model.SecretMissing, Message: fmt.Sprintf("The test could not start: %v.", failure),
		Remedy: "Save the server, and test it then.",
	}
	if given[failure.Row.Secret] != "" {
		reason.Code, reason.Remedy = model.SecretUnusable, "Correct the value, and test again."
	}
	return reason
}
