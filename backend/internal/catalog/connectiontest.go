package catalog

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"loadout/internal/access"
	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/resolve"
	"loadout/internal/store"
	"loadout/internal/worker"
)

// TestServer tests a saved server.
// A project's server is tested with the secrets of the given environment, or of the default one.
func (s *Service) TestServer(
	ctx context.Context, caller *access.Caller, home model.Home, name, environment string,
) (model.TestResult, error) {
	if err := Manages(home)(caller); err != nil {
		return model.TestResult{}, err
	}
	c, server, err := s.findIn(ctx, caller, home, name, environment)
	if err != nil {
		return model.TestResult{}, err
	}
	effective := c.EvaluateOwn(server)
	return s.test(ctx, caller, savedTest{
		rule: Manages(home), subject: serverSubject(server), server: &effective.Server, reasons: effective.Reasons,
		layers: layersOf(server, c.OwnBinding(server)),
	})
}

// TestRef tests what a ref resolves to in an environment, with its overlay and the caller's secrets.
func (s *Service) TestRef(
	ctx context.Context, caller *access.Caller, place model.Place, ref string,
) (model.TestResult, error) {
	rule := access.Needs(place, model.CreateTasks, model.AdministerProject)
	if err := rule(caller); err != nil {
		return model.TestResult{}, err
	}
	c, err := s.Context(ctx, caller.Data, place, caller.User.ID)
	if err != nil {
		return model.TestResult{}, err
	}
	entry := c.Resolve(resolve.Want{Ref: ref})
	if entry.Server == nil {
		return notRun(entry.Reasons[0]), nil
	}
	return s.test(ctx, caller, savedTest{
		rule: rule, subject: access.Subject{Noun: "ref", Name: ref, Place: place},
		server: entry.Server, reasons: entry.Reasons, layers: layersOf(c.Winner(ref), c.Project.Bindings.Get(ref)),
	})
}

// savedTest is the test of a saved server, or of a ref.
type savedTest struct {
	rule    access.Rule
	subject access.Subject
	server  *model.ResolvedServer
	reasons []model.Reason
	// layers have all the pins to check. The effective rules lack those of the tools that a binding leaves out.
	layers []model.ToolRules
}

func layersOf(server *model.Server, binding *model.Binding) []model.ToolRules {
	if binding == nil {
		return []model.ToolRules{server.Rules()}
	}
	return []model.ToolRules{server.Rules(), binding.Rules()}
}

// testable are the reasons that do not keep a server from being tested.
var testable = []model.ReasonCode{
	model.TargetDisabled, model.AgentUnsupported, model.TransportUnsupported, model.WorkerNotShared,
}

func (s *Service) test(ctx context.Context, caller *access.Caller, t savedTest) (model.TestResult, error) {
	subject, server, reasons := t.subject, t.server, t.reasons
	untrusted := slices.ContainsFunc(reasons, func(reason model.Reason) bool { return reason.Code == model.Untrusted })
	switch {
	case caller.Request.DryRun:
		return model.TestResult{}, noDryRun()
	case server.Transport == model.Stdio && untrusted:
		return model.TestResult{}, model.Errorf(model.KindConflict, "untrusted",
			"The command of %s is not trusted, so it cannot run. Ask a global admin to review and trust it: %s",
			server.Name, server.HomeAt(subject.Place).CommandOn("trust", server.Name))
	case server.Transport == model.Stdio && !s.options.StdioTests:
		return model.TestResult{}, model.Errorf(model.KindConflict, "stdio_tests_disabled",
			"This installation does not start commands. Run loadout test --local on your own host.")
	case server.Transport == model.Stdio && !server.IsHosted() && slices.ContainsFunc(server.Secrets, isFile) &&
		!caller.Can(model.TrustServers, model.Installation):
		// It was trusted to run in a task, and a file such as a kubeconfig can name programs to run.
		return model.TestResult{}, model.Errorf(model.KindConflict, "stdio_tests_disabled",
			"On Loadout's server, only a global admin can test a command that reads a file secret. "+
				"Run loadout test --local on your own host.")
	case server.Transport == model.Stdio && !server.IsHosted() && slices.ContainsFunc(server.Secrets, isPersonal) &&
		slices.ContainsFunc(server.HostVariables(), isSetHere):
		// As a host's name, the caller's own value could lead that variable away.
		return model.TestResult{}, model.Errorf(model.KindConflict, "stdio_tests_disabled",
			"This test would give a command both your personal value and a variable of Loadout's server. "+
				"Run loadout test --local on your own host.")
	case untrusted && server.OAuth == nil:
		if bare := withoutReferences(*server); bare != nil {
			result, err := s.connect(ctx, caller, bare)
			result.Partial = true
			result.Fix = resolve.TestFix(subject.Place, server, result)
			return result, err
		}
	}
	preventsTest := func(reason model.Reason) bool { return !slices.Contains(testable, reason.Code) }
	if at := slices.IndexFunc(reasons, preventsTest); at >= 0 {
		return notRun(reasons[at]), nil
	}
	result, err := s.connect(ctx, caller, server)
	if unrun, ok := errors.AsType[*worker.Error](err); ok {
		return withoutWorker(server, unrun), nil // That says nothing about the server, so it is not kept.
	} else if err != nil {
		return result, err
	}
	if err := s.keepResult(ctx, caller, t, result); err != nil {
		return result, err
	}
	// These are not kept, since the result also serves other environments and other rules.
	result.Fix = resolve.TestFix(subject.Place, server, result)
	markWithheld(server, result.Tools)
	return result, s.checkPins(ctx, t, result.Tools)
}

func noDryRun() error {
	return model.Invalid("dryRun", "a connection test really connects and is audited, so it has no dry run")
}

func withoutWorker(server *model.ResolvedServer, failure *worker.Error) model.TestResult {
	reason := model.Reason{Code: model.ReasonCode(failure.Reason), Message: failure.Message}
	if !server.IsHosted() {
		reason.Remedy = "Tasks run this command on their own host, so test it there, with loadout test --local."
	}
	return notRun(reason)
}

func isFile(pin model.SecretPin) bool     { return pin.File }
func isPersonal(pin model.SecretPin) bool { return pin.Personal }

func isSetHere(variable string) bool {
	return variable != model.WorkspaceVariable && os.Getenv(variable) != ""
}

func (s *Service) keepResult(ctx context.Context, caller *access.Caller, t savedTest, result model.TestResult) error {
	subject, server := t.subject, t.server
	if err := s.store.KeepTools(ctx, result.Tools); err != nil {
		return err
	}
	return s.recordTest(ctx, caller, t.rule, subject.Place, func(op *access.Operation) error {
		op.Record(subject, "test", model.Diff(nil, map[string]any{"ok": result.OK, "code": result.Code})...)
		key := store.HealthKey{Server: server.Name, Fingerprint: server.Fingerprint(), Project: subject.Place.Project}
		if err := op.SaveTest(key.Project, key.Fingerprint, result); err != nil || result.Inconclusive {
			return err
		}
		if health := result.Health(op.Now()); health != nil {
			return op.SaveFailure(key, *health)
		}
		key.UserID = caller.User.ID // Whoever asks for a test can be rid of their own host's failure too.
		return op.ClearFailures(key, op.Now())
	})
}

func (s *Service) recordTest(
	ctx context.Context, caller *access.Caller, rule access.Rule, place model.Place,
	record func(*access.Operation) error,
) error {
	// A test can take minutes, in which the caller may have lost the right to it.
	if err := s.access.Sync(ctx); err != nil {
		return err
	}
	return s.access.RuntimeChange(ctx, caller, func(change access.Change) error {
		return change.Do(ctx, rule, func(op *access.Operation) error {
			if err := op.LockPlace(place); err != nil {
				return err
			}
			return record(op)
		})
	})
}

func (s *Service) connect(
	ctx context.Context, caller *access.Caller, server *model.ResolvedServer,
) (model.TestResult, error) {
	versions, err := caller.Data.SecretValues(ctx, server.Secrets)
	if err != nil {
		return model.TestResult{}, err
	}
	conn, err := worker.Connect(server, credential.ValuesFor(server, os.Getenv, versions))
	if unusable, ok := errors.AsType[*credential.ValueError](err); ok {
		return notRun(model.Reason{
			Code: model.SecretUnusable, Subject: unusable.Row.Secret,
			Message: fmt.Sprintf("The test could not start: %v.", err), Remedy: "Correct the value, and test again.",
		}), nil
	} else if err != nil {
		return model.TestResult{}, err
	}
	return s.run(ctx, caller, conn)
}

// run makes a test's connection, in one of the caller's slots.
func (s *Service) run(ctx context.Context, caller *access.Caller, conn model.Connection) (model.TestResult, error) {
	release, err := s.testSlots.take(caller.User.ID)
	if err != nil {
		return model.TestResult{}, err
	}
	defer release()
	if s.running.Err() != nil {
		return model.TestResult{}, context.Cause(s.running)
	}
	testing, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.running, func() { cancel(context.Cause(s.running)) })()
	result, err := s.try(testing, conn)
	if err != nil {
		return result, err // A test that was cut short says nothing about the server.
	}
	s.options.Metrics.CountTest(result)
	return result, nil
}

// withoutReferences leaves a server with what its author could have sent by themselves.
// It returns nil if the URL cannot do without a reference.
func withoutReferences(server model.ResolvedServer) *model.ResolvedServer {
	server.Definition, server.Secrets = server.Clone(), nil
	server.BearerTokenEnv = ""
	if server.TLS != nil {
		server.TLS.ClientCertificate = model.ClientCertificate{}
	}
	for field, row := range server.Rows() {
		switch {
		case row.IsLiteral():
		case field.List == model.VariableRows && !row.MayBeUnset():
			return nil
		default:
			// A secret that has no pin is unset.
			row.Value, row.Secret, row.Optional = "", row.Name, row.Default == ""
		}
	}
	return &server
}

func notRun(reason model.Reason) model.TestResult {
	return model.TestResult{
		TestedAt: model.Now(), Code: model.TestCode(reason.Code), Message: reason.Message, Remedy: reason.Remedy,
		Fix: reason.Fix,
	}
}
