package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/credential"
	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/oauthtest"
	"loadout/internal/servertest"
)

func TestAConnectionServesOnlyItsOwnersTasks(t *testing.T) {
	t.Parallel()
	p := protect(t, oauthtest.Options{})
	adas, _ := p.LaunchSignedIn()
	grace := p.Developer()
	p.SignIn(grace, "grace")
	graces := p.LaunchAs(grace)
	p.Save(model.HTTP, model.OAuth{Account: model.SharedAccount})
	p.SignIn(p.Admin, "team")
	shared := p.LaunchAs(grace)
	assert.Equal(t, []string{ada, "grace", "team"}, []string{adas.WhoAmI(), graces.WhoAmI(), shared.WhoAmI()})

	// No launch gives these, so they stand for a fault in one.
	p.Admin.Must(http.StatusCreated, "POST /projects/shop/environments", servertest.Object{"name": "other"})
	db := p.DB()
	_, err := db.Exec("UPDATE tasks SET snapshot_digest = (SELECT snapshot_digest FROM tasks WHERE id = $1) WHERE id = $2", adas.ID, graces.ID)
	require.NoError(t, err)
	_, err = db.Exec("UPDATE tasks SET environment = 'other' WHERE id = $1", shared.ID)
	require.NoError(t, err)
	p.Restart()
	assert.Equal(t, ada, adas.WhoAmI())
	assert.Regexp(t, "^sign_in_required: ", graces.WhoAmI())
	assert.Regexp(t, "^sign_in_required: .*shared account.*environments:secrets", shared.WhoAmI())
}

// delegated is a task that was launched on the behalf of a user who has connected, to a server that never answers.
type delegated struct {
	*gatewaytest.Protected
	user, launcher *servertest.Client
	task           *gatewaytest.Task
	connectionID   string
}

func launchDelegated(t testing.TB) *delegated {
	t.Helper()
	d := &delegated{Protected: protect(t, oauthtest.Options{MCP: holdStream("")})}
	d.Add("open", gatewaytest.Serve(t, answerJSON(pong)))
	d.user, d.launcher = d.Developer(), d.Member("launcher", model.Place{Project: "shop"})
	d.allow()
	d.task = d.LaunchFor(d.launcher, d.user)
	return d
}

func (d *delegated) allow() {
	d.connectionID = d.SignIn(d.user, ada)
	d.user.Must(http.StatusOK, "PUT /me/delegations/shop", nil)
}

func (d *delegated) disconnect() {
	d.user.Must(http.StatusNoContent, "DELETE /connections/"+d.connectionID, nil)
}
func (d *delegated) withdraw() { d.user.Must(http.StatusNoContent, "DELETE /me/delegations/shop", nil) }

func TestLosingAConnectionCutsItsRequestsOnEveryReplica(t *testing.T) {
	t.Parallel()
	d := launchDelegated(t)
	elsewhere := d.task.On(d.Replica())
	cutBy := func(end func(), reason string) (message string) {
		open := []reply{
			send(t, d.task, http.MethodGet, ""), send(t, elsewhere, http.MethodGet, ""),
			post(t, d.task, call("slow")), post(t, elsewhere, call("slow")),
		}
		end()
		for _, request := range open {
			message = request.assertError(http.StatusOK, reason)
		}
		return message
	}

	assert.Contains(t, cutBy(d.disconnect, "sign_in_required"), d.user.Email)
	assert.Contains(t, waitingFor(d.launcher, d.task), "needs a sign-in")
	assert.JSONEq(t, pong, post(t, elsewhere.To("open"), ping).text(), "the task's other servers go on")

	d.allow()
	refusal, waiting := cutBy(d.withdraw, "sign_in_required"), waitingFor(d.launcher, d.task)
	assert.Contains(t, refusal, "has not let launches on their behalf")
	d.disconnect()
	assert.Equal(t, "sign_in_required: "+refusal, elsewhere.WhoAmI(), "the launcher cannot tell whether they are connected")
	assert.Equal(t, waiting, waitingFor(d.launcher, d.task))

	d.allow()
	cutBy(func() {
		d.Admin.Must(http.StatusOK, "PUT /users/"+d.user.ID, servertest.Object{"email": d.user.Email, "disabled": true})
	}, "unauthenticated")
}

func TestAStreamRepeatsNoTokenHoweverOldOrNew(t *testing.T) {
	t.Parallel()
	var p *gatewaytest.Protected
	heard := make(chan string)
	p = protect(t, oauthtest.Options{Rotates: true, MCP: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := r.Header.Get("Authorization")
		if r.Method == http.MethodPost {
			heard <- token
			answerJSON(pong)(w, r)
			return
		}
		answerEvents("")(w, r)
		for last := token; http.NewResponseController(w).Flush() == nil; {
			select {
			case <-r.Context().Done():
				return
			case newest := <-heard:
				_, _ = fmt.Fprintf(w, "data: {\"method\":\"log\",\"params\":%q}\n\n", token+last+newest)
				last = newest
			}
		}
	})})
	task, _ := p.LaunchSignedIn()
	stream, elsewhere := send(t, task, http.MethodGet, ""), task.On(p.Replica())
	for round := range 6 {
		if p.Provider.ExpireTokens(); round == 4 {
			p.SignIn(p.Admin, ada)
		}
		assert.JSONEq(t, pong, post(t, elsewhere, ping).text())
		assert.JSONEq(t, `{"method":"log","params":"`+strings.Repeat("Bearer "+credential.Redacted, 3)+`"}`, stream.event())
	}
}

func TestNoReplyRepeatsWhatAProviderGave(t *testing.T) {
	t.Parallel()
	var p *gatewaytest.Protected
	p = protect(t, oauthtest.Options{Rotates: true, Confidential: true, MCP: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var known string
		for _, secret := range p.Provider.Secrets() {
			if kind, _, _ := strings.Cut(secret, "-"); kind == "access" || kind == "refresh" || kind == "secret" {
				known += secret + " "
			}
		}
		switch body, _ := io.ReadAll(r.Body); string(body) {
		case call("status"):
			answer(http.StatusInternalServerError, "text/plain", known, "Retry-After", known)(w, r)
		case call("error"):
			answerJSON(`{"id":1,"error":{"code":1,"message":"`+known+`"}}`, "Mcp-Session-Id", known)(w, r)
		case call("huge"):
			answerJSON(`{"id":1,"result":["`+strings.Repeat("x", model.MaxMessageBytes)+known+`"]}`)(w, r)
		default:
			answerJSON(`{"id":1,"result":{"tools":[{"name":"a","description":"`+known+`"}]}}`)(w, r)
		}
	})})
	task, _ := p.LaunchSignedIn()
	p.Provider.ExpireTokens()
	for _, tool := range []string{"status", "error", "huge", "result"} {
		got := post(t, task, call(tool))
		text := got.text()
		text = text[max(0, len(text)-1000):] + fmt.Sprint(got.header)
		assert.Equal(t, 5, strings.Count(text, credential.Redacted), "two pairs of tokens and the client's secret: %s", text)
		for _, secret := range p.Provider.Secrets() {
			assert.NotContains(t, text, secret, tool)
		}
	}
}
