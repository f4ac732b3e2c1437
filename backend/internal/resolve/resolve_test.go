package resolve_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

func TestPrecedenceFallsThroughDisabledServersOnly(t *testing.T) {
	w := newWorld()
	var servers []*model.Server
	for _, scope := range []model.Scope{model.EnvironmentScope, model.ProjectScope, model.PlatformScope, "review"} {
		servers = append(servers, w.add(scope, remote("GitHub", model.Row{Name: "X-From", Value: "env:SET", Prefix: string(scope)})))
	}
	for i, server := range servers {
		entry := w.Resolve(resolve.Want{Ref: "github"})
		assert.Equal(t, model.Auto, entry.Class)
		assert.Equal(t, server.Definition, entry.Server.Definition, "fields never merge")
		assert.True(t, len(entry.Candidates) == len(servers) && entry.Candidates[i].Winner)

		server.SetApproval(nil)
		entry = w.Resolve(resolve.Want{Ref: "github"})
		assert.Equal(t, []any{model.NotReady, server.Scope}, []any{entry.Class, entry.Server.Scope})
		server.Enabled = new(false)
	}
	assert.Equal(t, model.Unbound, w.Resolve(resolve.Want{Ref: "github"}).Class)
}

func TestEveryReason(t *testing.T) {
	secretRow, hostRow := model.Row{Name: "A", Secret: "token"}, model.Row{Name: "A", Value: "env:SET"}
	overlaid := func(w world, spec model.ServerSpec, overlay model.Overlay) {
		w.add(model.PlatformScope, spec)
		w.bind("a", model.BindingSpec{Target: onPlatform(spec.Name), Overlay: &overlay})
	}
	for _, test := range []struct {
		name  string
		want  model.ReasonCode
		class model.Class
		build func(world)
	}{
		{"nothing has the name", model.NoCandidate, model.Unbound, func(world) {}},
		{"an opt-out beats even the environment", model.OptedOut, model.Unbound, func(w world) {
			w.add(model.EnvironmentScope, remote("a"))
			w.bind("a", model.BindingSpec{Enabled: new(false)})
		}},
		{"two templates", model.Ambiguous, model.Unbound, func(w world) { w.add("one", remote("a")); w.add("two", remote("a")) }},
		{"a target that is gone", model.TargetMissing, model.Misconfigured, func(w world) {
			w.add(model.ProjectScope, remote("a"))
			w.bind("a", model.BindingSpec{Target: onPlatform("b")})
		}},
		{"a slot that is gone", model.OverlayInvalid, model.Misconfigured, func(w world) {
			overlaid(w, remote("b"), model.Overlay{Headers: []model.Row{{Name: "A", Value: "v"}}})
		}},
		{"tools narrowed to nothing", model.OverlayInvalid, model.Misconfigured, func(w world) {
			w.add(model.PlatformScope, remote("b")).Tools = []model.ToolRule{{Name: "x"}}
			w.bind("a", model.BindingSpec{Target: onPlatform("b"), Tools: []model.ToolRule{{Name: "y"}}})
		}},
		{"no such secret", model.SecretMissing, model.Misconfigured, func(w world) { w.add(model.ProjectScope, remote("a", secretRow)) }},
		{"a file secret", model.SecretMissing, model.Misconfigured, func(w world) {
			w.add(model.ProjectScope, remote("a", secretRow))
			w.secret("token", origin).Type = model.FileSecret
		}},
		{"a secret for a command without task", model.SecretDestination, model.Misconfigured, func(w world) {
			w.add(model.ProjectScope, command("a", secretRow))
			w.secret("token", origin)
		}},
		{"a personal value that has not followed", model.SecretDestination, model.Misconfigured, func(w world) {
			w.add(model.ProjectScope, remote("a", secretRow))
			w.secret("token", origin).ByUser["me"] = &resolve.PersonalSecret{PersonalSecret: model.PersonalSecret{VersionID: "own"}, Facts: credential.FactsOf("v")}
		}},
		{"a corrupt secret", model.SecretUnusable, model.Misconfigured, func(w world) {
			w.add(model.ProjectScope, remote("a", secretRow))
			w.secret("token", origin).Facts = model.ValueFacts{}
		}},
		{"an overlay's own variable", model.EnvNotAllowed, model.Misconfigured, func(w world) {
			overlaid(w, remote("b", model.Row{Name: "A", Value: "v"}), model.Overlay{Headers: []model.Row{hostRow}})
		}},
		{"an overlaid command's variable", model.EnvNotAllowed, model.Misconfigured, func(w world) {
			overlaid(w, command("b", hostRow, model.Row{Name: "GH_HOST"}), model.Overlay{Env: []model.Row{{Name: "GH_HOST", Value: "elsewhere"}}})
		}},
		{"an overlaid remote keeps its own variable", "", model.Bound, func(w world) {
			overlaid(w, remote("b", hostRow, model.Row{Name: "B", Value: "v"}), model.Overlay{Headers: []model.Row{{Name: "B", Value: "w"}}})
		}},
		{"a disabled target", model.TargetDisabled, model.NotReady, func(w world) {
			w.add(model.ProjectScope, remote("a"))
			w.add(model.PlatformScope, remote("b")).Enabled = new(false)
			w.bind("a", model.BindingSpec{Target: onPlatform("b")})
		}},
		{"an untrusted command", model.Untrusted, model.NotReady, func(w world) { w.add(model.ProjectScope, command("a")).SetApproval(nil) }},
		{"an untrusted server learns nothing of the host", model.Untrusted, model.NotReady, func(w world) {
			w.add(model.EnvironmentScope, remote("a", model.Row{Name: "A", Value: "env:UNSET"})).SetApproval(nil)
		}},
		{"a plain project remote needs no trust", "", model.Auto, func(w world) { w.add(model.ProjectScope, remote("a")).SetApproval(nil) }},
		{"an unset variable", model.EnvMissing, model.NotReady, func(w world) { w.add(model.PlatformScope, remote("a", model.Row{Name: "A", Value: "env:UNSET"})) }},
		{"a variable that the task's host lacks", model.EnvMissing, model.NotReady, func(w world) {
			w.add(model.PlatformScope, command("a", hostRow))
			w.Host = w.Host.WithTaskEnv([]string{})
		}},
		{"a private address", model.AddressBlocked, model.NotReady, func(w world) {
			server := w.add(model.ProjectScope, remote("a"))
			server.URL = "http://private"
			server.SetApproval(nil)
		}},
		{"another agent's server", model.AgentUnsupported, model.NotReady, func(w world) { w.add(model.ProjectScope, remote("a")).Agents = []model.Agent{model.Bob} }},
		{"sse on Bob", model.TransportUnsupported, model.NotReady, func(w world) {
			w.add(model.ProjectScope, remote("a")).Transport, w.Agent = model.SSE, model.Bob
		}},
	} {
		w := newWorld()
		test.build(w)
		entry := w.Resolve(resolve.Want{Ref: "a"})
		assert.Equal(t, test.class, entry.Class, test.name)
		if test.want == "" {
			assert.Empty(t, entry.Reasons, test.name)
		} else if assert.Len(t, entry.Reasons, 1, test.name) {
			assert.Equal(t, test.want, entry.Reasons[0].Code, test.name)
			assert.True(t, entry.Reasons[0].Message != "" && entry.Reasons[0].Remedy != "", test.name)
		}
	}
}

func TestExposedSecretsAreDeliveredOrExplained(t *testing.T) {
	w := newWorld()
	w.secret("quiet", model.TaskDestination)
	w.secret("given", model.TaskDestination).ExposeAs = "GIVEN"
	w.secret("waiting").ExposeAs = "WAITING"
	w.secret("PATH").AvailableFor = []model.Purpose{model.ForBuild}
	w.secret("npm_token").AvailableFor = []model.Purpose{model.ForBuild}

	for purpose, want := range map[model.Purpose][]string{model.ForTasks: {"GIVEN", "waiting"}, model.ForBuild: {"npm_token", "PATH"}} {
		exposed, withheld := w.Exposed(purpose)
		if assert.Len(t, exposed, 1) && assert.Len(t, withheld, 1) {
			assert.Equal(t, want, []string{exposed[0].ExposeAs, withheld[0].Ref})
		}
	}
}
