//go:build e2e

package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/oauth2-proxy/mockoidc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func TestReplicasServeInTurnBehindATLSProxy(t *testing.T) {
	t.Parallel()
	provider, err := mockoidc.Run()
	require.NoError(t, err)
	defer provider.Server.Close()
	proxy := httptest.NewUnstartedServer(nil)
	origin := "https://" + proxy.Listener.Addr().String()
	a, b := startOpsReplicas(t, "LOADOUT_PUBLIC_URL="+origin, "LOADOUT_TRUSTED_PROXIES=127.0.0.0/8",
		"LOADOUT_OIDC_ISSUER="+provider.Issuer(), "LOADOUT_OIDC_CLIENT_ID="+provider.ClientID, "LOADOUT_OIDC_CLIENT_SECRET="+provider.ClientSecret)

	var turn atomic.Int64
	proxy.Config.Handler = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		replica, _ := url.Parse([]string{a.URL, b.URL}[turn.Add(1)%2])
		r.SetURL(replica)
		r.SetXForwarded()
		r.Out.Host = r.In.Host
	}}
	proxy.StartTLS()
	t.Cleanup(proxy.Close)
	browser := proxy.Client()
	browser.Jar, err = cookiejar.New(nil)
	require.NoError(t, err)

	a.addWiki(startOpsWiki(t, func() {}), "wiki-key")
	a.Admin.Must(http.StatusCreated, "POST /teams", jsonObject{"name": "devs", "groups": mockoidc.DefaultUser().Groups})
	a.Admin.Must(http.StatusCreated, "POST /grants", jsonObject{"team": "devs", "role": "developer", "project": "shop"})
	// One replica starts the sign-in, and the other finishes it.
	require.Equal(t, http.StatusOK, opsSend(t, browser, "GET "+origin+"/api/v1/auth/oidc/start?next=/tasks", "").Status)

	launch := "POST " + origin + "/api/v1" + opsProject + "/launch"
	assert.Equal(t, http.StatusForbidden, opsSend(t, browser, launch, `{"agent": "claude"}`, "Origin", "https://elsewhere.example").Status)
	reply := opsSend(t, browser, launch, `{"agent": "claude"}`, "Origin", origin)
	require.Equal(t, http.StatusCreated, reply.Status, reply.Body)
	var task model.Task
	require.NoError(t, json.Unmarshal([]byte(reply.Body), &task))
	assert.Equal(t, mockoidc.DefaultUser().Email, task.User)

	reply = opsSend(t, browser, "GET "+origin+"/api/v1/tasks/self/config", "", "Authorization", "Bearer "+task.Token)
	assert.Contains(t, reply.Body, `"url":"`+origin+"/mcp/"+task.ID+`/wiki"`)
	session := opsConnect(t, browser.Transport, origin, task, "wiki")
	for range 4 {
		assert.Equal(t, "wiki-key", opsWhoami(t, session))
	}

	login := jsonText(model.Login{Email: servertest.AdminEmail, Password: servertest.AdminPassword})
	assert.Contains(t, opsSend(t, browser, "POST "+origin+"/api/v1/auth/login", login).Header.Get("Set-Cookie"), "; Secure")
}

func TestOnlyATrustedProxyNamesTheClient(t *testing.T) {
	t.Parallel()
	for proxies, want := range map[string]int{"127.0.0.0/8": http.StatusUnauthorized, "": http.StatusTooManyRequests} {
		stranger := servertest.StartProcess(t, "LOADOUT_TRUSTED_PROXIES="+proxies).With("")
		var status int
		for i := range 12 {
			wrong := model.Login{Email: servertest.AdminEmail, Password: "a wrong guess"}
			status = stranger.Do("POST /auth/login", wrong, "X-Forwarded-For", "192.0.2."+strconv.Itoa(i)).Status
		}
		assert.Equal(t, want, status, "trusted proxies %q", proxies)
	}
}
