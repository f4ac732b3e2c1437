//go:build e2e

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/oauthtest"
	"loadout/internal/servertest"
)

// outage is a showcase that answers 503 while it is down. It comes back without its sessions.
type outage struct{ handler atomic.Pointer[http.Handler] }

func (o *outage) begin() { o.handler.Store(nil) }
func (o *outage) end()   { o.handler.Store(new(gatewaytest.NewShowcase().Stateful())) }

func (o *outage) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if handler := o.handler.Load(); handler != nil {
		(*handler).ServeHTTP(w, r)
		return
	}
	http.Error(w, "under maintenance", http.StatusServiceUnavailable)
}

// newSteadyProject returns a project with the shellServer steady, which no trouble of another may disturb.
func newSteadyProject(t *testing.T) *execProject {
	t.Helper()
	project := newExecProject(t, servertest.StartProcess(t))
	project.server("steady", shellServer())
	project.offer(model.Refs{Required: project.refs})
	return project
}

// steadyPID returns the ID of that server's process.
func (e *editor) steadyPID() string {
	e.t.Helper()
	e.awaitTools("steady_sh")
	pid := e.shell("steady", "echo $SERVER_PID")
	require.Regexp(e.t, `^\d+$`, pid)
	return pid
}

func TestAServerThatIsDownAppearsWhenItRecovers(t *testing.T) {
	t.Parallel()
	project, wiki := newSteadyProject(t), &outage{}
	url := gatewaytest.Serve(t, wiki)
	project.server("wiki", model.Definition{URL: url})
	project.server("direct", model.Definition{URL: url, Delivery: model.Direct})
	project.server("local", directCommand("sh", "-c", `test -e mended && exec node -e "$0"`, nodeShell))
	project.offer(model.Refs{Required: project.refs})
	user := project.desk()
	e := openEditor(t, user, project.bridge())

	steady := e.steadyPID()
	e.awaitTools(statusTool, "-wiki_echo", "-direct_echo", "-local_sh")
	for _, ref := range []string{"wiki", "direct", "local"} {
		e.awaitAnswer(statusTool, ref)
	}
	wiki.end()
	writeUserFile(t, filepath.Join(user.work, "mended"), "")
	e.awaitTools("wiki_echo", "direct_echo", "local_sh", "-"+statusTool)

	wiki.begin()
	for _, tool := range []string{"wiki_echo", "direct_echo"} {
		assert.Regexp(t, "503|Service Unavailable|under maintenance", e.call(tool))
		assert.Contains(t, e.tools(), tool)
	}
	wiki.end()
	e.awaitAnswer("wiki_echo", "{}")
	e.awaitAnswer("direct_echo", "{}")

	assert.Contains(t, e.shell("local", "kill -9 $SERVER_PID"), "local", "the call that it died in names it")
	assert.Contains(t, e.tools(), "local_sh")
	assert.Eventually(t, func() bool { return e.shell("local", "echo back") == "back" }, gatewaytest.Patience, 10*gatewaytest.Tick)
	assert.Equal(t, steady, e.steadyPID())
	assert.Len(t, project.tasks(), 1)
}

func TestAServerThatHangsHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	project, showcase := newSteadyProject(t), gatewaytest.NewShowcase().Stateful()
	released := make(chan struct{})
	project.server("wiki", model.Definition{URL: gatewaytest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-released:
			showcase.ServeHTTP(w, r)
		case <-t.Context().Done():
		}
	}))})
	const untilReleased = `until test -e released; do sleep 0.05; done`
	project.server("local", directCommand("sh", "-c", untilReleased+`; exec node -e "$0"`, nodeShell))
	project.offer(model.Refs{Required: project.refs})
	user := project.desk()
	e, marker := openEditor(t, user, project.bridge()), filepath.Join(user.work, "released")

	steady := e.steadyPID()
	e.awaitTools("-wiki_echo", "-local_sh")
	close(released)
	writeUserFile(t, marker, "")
	e.awaitTools("wiki_echo", "local_sh", "-"+statusTool)

	// While it runs a script it reads nothing, so these requests fill its pipe.
	require.NoError(t, os.Remove(marker))
	var calls sync.WaitGroup
	calls.Go(func() { assert.Equal(t, "done", e.shell("local", "touch stuck; "+untilReleased+"; echo done")) })
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		assert.FileExists(t, filepath.Join(user.work, "stuck"))
	}, gatewaytest.Patience, gatewaytest.Tick)
	for range 8 {
		calls.Go(func() { assert.Equal(t, "queued", e.shell("local", "echo queued #"+strings.Repeat("x", 100_000))) })
		assert.Equal(t, steady, e.steadyPID())
		assert.Equal(t, "{}", e.call("wiki_echo"))
	}
	writeUserFile(t, marker, "")
	calls.Wait()
}

func TestAServerThatWaitsForASignInAppearsAfterIt(t *testing.T) {
	t.Parallel()
	d := newSignInDesk(t, "developer", &model.OAuth{})
	d.project.server("steady", shellServer())
	d.project.offer(model.Refs{Required: d.project.refs})
	joined, single := openEditor(t, d.desk, d.project.bridge()), openEditor(t, d.desk, d.project.bridge("tracker"))
	remedy := "loadout connect tracker -p " + d.project.name

	steady := joined.steadyPID()
	for _, e := range []*editor{joined, single} {
		e.awaitTools(statusTool)
		assert.Contains(t, e.call(statusTool), remedy)
	}
	assert.Len(t, d.project.tasks(), 2, "waiting launches nothing")

	d.user.Connect(d.project.path("/refs/tracker"))
	single.call(statusTool)
	single.awaitTools("whoami", "-"+statusTool)
	assert.Equal(t, oauthtest.DefaultAccount, single.call("whoami"))
	joined.awaitTools("tracker_whoami", "-"+statusTool)
	assert.Equal(t, oauthtest.DefaultAccount, joined.call("tracker_whoami"))

	d.loadout(0, "disconnect", "tracker")
	joined.awaitAnswer("tracker_whoami", remedy)
	d.provider.SignInAs("grace")
	d.user.Connect(d.project.path("/refs/tracker"))
	joined.awaitAnswer("tracker_whoami", "grace")
	assert.Equal(t, steady, joined.steadyPID())

	joined.quit()
	single.quit()
	assert.NotContains(t, d.project.statuses(), model.Active)
	d.requireNoTaskFolder()
}

func TestARefusedLaunchIsExplainedAndTriedAgain(t *testing.T) {
	t.Parallel()
	project := newSteadyProject(t)
	e := openEditor(t, project.desk(), project.bridge("--require", "wiki", "--additional", "extra"))
	e.awaitTools(statusTool)
	assert.Equal(t, []string{statusTool}, e.tools())
	assert.Contains(t, e.call(statusTool), "wiki")
	assert.Empty(t, project.tasks())

	project.server("wiki", model.Definition{URL: startRemoteReporter(t, false).url})
	e.call(statusTool)
	e.awaitTools("steady_sh", "wiki_report", statusTool)
	assert.Contains(t, e.call(statusTool), "extra", "it is withheld")
	assert.Equal(t, "reported", e.call("wiki_report"))
}

func TestWithoutALoginTheBridgeSaysSoAndTakesUpALaterOne(t *testing.T) {
	t.Parallel()
	project, user := newSteadyProject(t), newDesk(t)
	e := openEditor(t, user, project.bridge())
	e.awaitTools(statusTool)
	assert.Contains(t, e.call(statusTool), "loadout login")

	user.loadoutReading(project.admin.Token, 0, "login", project.url, "--with-token")
	e.call(statusTool)
	e.awaitTools("steady_sh", "-"+statusTool)
}

func TestTheBridgeOutlivesARestartOfLoadout(t *testing.T) {
	t.Parallel()
	project, h := newHostingProject(t)
	project.server("steady", shellServer())
	project.server("wiki", model.Definition{URL: gatewaytest.Serve(t, gatewaytest.NewShowcase().Stateful())})
	project.server("legacy", model.Definition{Transport: model.SSE, URL: startRemoteReporter(t, true).url})
	project.server("hosted", h.reference("memory"))
	project.offer(model.Refs{Required: project.refs})
	answers := map[string]string{"wiki_echo": "{}", "legacy_report": "reported", "hosted_read_graph": `"entities"`}
	user := project.desk()
	early := openEditor(t, user, project.bridge())
	steady := early.steadyPID()
	early.awaitTools("wiki_echo", "legacy_report", "hosted_read_graph")

	h.Kill()
	assert.NotContains(t, early.call("wiki_echo"), "{}")
	assert.Equal(t, steady, early.steadyPID())
	late := openEditor(t, user, project.bridge())
	late.awaitTools(statusTool)
	assert.Contains(t, late.call(statusTool), strings.TrimPrefix(project.url, "http://"))

	h.Restart()
	late.awaitTools("wiki_echo", "legacy_report", "hosted_read_graph", "-"+statusTool)
	for tool, answer := range answers {
		early.awaitAnswer(tool, answer)
	}

	// This time it stops gracefully.
	h.Restart()
	for tool, answer := range answers {
		late.awaitAnswer(tool, answer)
	}
	assert.Equal(t, steady, early.steadyPID())
	assert.Equal(t, []model.TaskStatus{model.Active, model.Active}, project.statuses())
}
