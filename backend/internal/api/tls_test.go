package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/certtest"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

// startGuarded is startUpstream behind a private CA, which also issues its clients' certificates.
func startGuarded(t *testing.T, ca *certtest.Identity) *upstream {
	t.Helper()
	u := startUpstream(t)
	u.Server = ca.Serve("upstream", u.Config.Handler)
	return u
}

func clientName(request *http.Request) string {
	return request.TLS.PeerCertificates[0].Subject.CommonName
}

func TestAServerThatDemandsAClientCertificate(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	ca := certtest.NewAuthority(t)
	u, team, own := startGuarded(t, ca), ca.Issue("team"), ca.Issue("own")
	const vault, key = shopServers + "/vault", shopEnv + "/secrets/key"
	admin.Must(http.StatusOK, "PUT "+key, object{"type": "file", "value": team.Key})
	admin.Must(http.StatusCreated, "POST "+shopServers, object{"name": "vault", "url": u.URL})
	test := func(tls object) model.TestResult {
		admin.Must(http.StatusOK, "PUT "+vault, object{"name": "vault", "url": u.URL, "tls": tls})
		return testOf(admin, vault)
	}

	assert.Contains(t, test(object{}).Remedy, "tls.ca")
	assert.Contains(t, test(object{"ca": ca.Cert, "cert": own.Cert, "key": object{"secret": "key"}}).Message, "is not the key of")
	// As it comes out of an indented file on Windows.
	pasted := "\ufeff" + strings.ReplaceAll("  "+ca.Cert, "\n", "\r\n  ")
	result := test(object{"ca": pasted, "cert": team.Cert, "key": object{"secret": "key"}})
	require.True(t, result.OK, result.Message)

	developer := s.Member("developer", inShop)
	developer.Must(http.StatusOK, "PUT "+key+"/personal", object{"value": own.Cert + own.Key})
	shared, personal := admin.Launch("shop", asClaude), developer.Launch("shop", asClaude)
	for range 2 {
		assert.Equal(t, "team", clientName(u.call(t, s, shared, "vault")))
		assert.Equal(t, "own", clientName(u.call(t, s, personal, "vault")), "nobody is lent another's connection")
	}
	assert.NotContains(t, fmt.Sprint(config(s, shared), shared.Snapshot, s.Logs()), "PRIVATE KEY")

	result = test(object{"ca": ca.Cert})
	assert.False(t, result.OK, "nor is a server with no certificate")
	assert.Contains(t, result.Remedy, "client certificate", result.Message)

	test(object{"ca": ca.Cert, "cert": team.Cert, "key": object{"secret": "key"}})
	admin.Must(http.StatusOK, "PUT "+key, object{"value": team.Cert})
	assert.Equal(t, []model.ReasonCode{model.SecretUnusable}, reasonsOf(t, admin, "vault"))
}

func TestAnOverlayReplacesTheClientCertificate(t *testing.T) {
	t.Parallel()
	ca := certtest.NewAuthority(t)
	u, platform, project := startGuarded(t, ca), ca.Issue("platform"), ca.Issue("shop")
	s := servertest.StartProcess(t, "CLIENT_KEY="+platform.Key)
	admin, request := s.Admin, model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Required: []string{"vault"}}}
	admin.Must(http.StatusCreated, "POST /projects", object{"name": "shop"})
	admin.Must(http.StatusCreated, "POST /mcp-servers", object{
		"name": "vault", "url": u.URL, "tls": object{"ca": ca.Cert, "cert": platform.Cert, "key": object{"value": "env:CLIENT_KEY"}},
	})
	admin.Trust("/mcp-servers/vault")
	assert.Equal(t, "platform", clientName(u.call(t, s, admin.Launch("shop", request), "vault")))

	admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/key", object{"value": project.Key})
	admin.Must(http.StatusOK, "PUT "+shop+"/bindings/vault", object{
		"target": object{"scope": "platform", "name": "vault"}, "overlay": object{"tls": object{"cert": project.Cert, "key": object{"secret": "key"}}},
	})
	assert.Equal(t, "shop", clientName(u.call(t, s, admin.Launch("shop", request), "vault")))
}

func TestAnOverlaysSecretNeedsTrustInItsTargetsCA(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	ca := certtest.NewAuthority(t)
	u := startGuarded(t, ca)
	admin.Must(http.StatusOK, "PUT "+token, object{"value": "abc"})
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", object{
		"name": "vault", "url": u.URL, "tls": object{"ca": ca.Cert}, "headers": []object{{"name": "X-Key", "value": "none"}},
	})
	admin.Launch("shop", model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Required: []string{"vault"}}})

	admin.Must(http.StatusOK, "PUT "+shop+"/bindings/vault", object{
		"target": object{"scope": "project", "name": "vault"}, "overlay": object{"headers": []object{{"name": "X-Key", "secret": "token"}}},
	})
	assert.Equal(t, []model.ReasonCode{model.Untrusted}, reasonsOf(t, admin, "vault"))
	admin.Trust(shop + "/mcp-servers/vault")
	assert.Empty(t, reasonsOf(t, admin, "vault"))
}

func TestAClientsKeyIsNotSaidToBeSent(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	const key, used = shopEnv + "/secrets/key", "used to sign in to https://example.com"
	client := certtest.NewAuthority(t).Issue("team")
	admin.Must(http.StatusOK, "PUT "+key, object{"type": "file", "value": client.Cert + client.Key})
	saved := servertest.As[model.Server](admin.Must(http.StatusCreated, "POST "+shopServers,
		object{"name": "vault", "url": "https://example.com", "tls": object{"key": object{"secret": "key"}}}))
	assert.Contains(t, saved.Warnings[0].Message, used)
	assert.Contains(t, saved.Effects.Summary[0], used)

	admin.Must(http.StatusOK, "PUT "+key, object{"destinations": []string{}})
	assert.Contains(t, servertest.Get[model.Server](admin, shopServers+"/vault").Warnings[0].Message, used)
	assert.Contains(t, entry(t, admin, "vault").Reasons[0].Message, used)
}

func TestBadCertificatesAreRefused(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	ca := certtest.NewAuthority(t)
	for _, test := range []struct {
		url         string
		tls         object
		field, says string
	}{
		{"https://example.com", object{"ca": "/etc/ssl/ca.pem"}, "tls.ca", "the text of a certificate"},
		{"https://example.com", object{"ca": ca.Cert + ca.Cert[:200]}, "tls.ca", "cut short"},
		{"https://example.com", object{"ca": ca.Cert + ca.Key}, "tls.ca", "private key"},
		{"https://example.com", object{"cert": ca.Cert}, "tls.key", "needs its key"},
		{"https://example.com", object{"cert": ca.Cert, "key": object{"value": ca.Key}}, "tls.key", "must name a secret"},
		{"http://example.com", object{"ca": ca.Cert}, "tls", "https"},
	} {
		reply := admin.Must(http.StatusUnprocessableEntity, "POST "+shopServers, object{"name": "vault", "url": test.url, "tls": test.tls})
		assert.Equal(t, []string{test.field}, badFields(reply))
		assert.Contains(t, reply.Body, test.says)
		assert.NotContains(t, reply.Body, strings.Split(ca.Key, "\n")[1])
	}

	direct := object{"name": "vault", "url": "https://example.com", "delivery": "direct", "tls": object{"ca": ca.Cert}}
	assert.Equal(t, []string{"tls"}, badFields(admin.Must(http.StatusUnprocessableEntity, "POST "+shopServers, direct)))

	admin.Must(http.StatusOK, "PUT "+token, object{"value": "abc"})
	server := withSecret("vault", "https://example.com", "token")
	server["tls"] = object{"ca": ca.Cert}
	saved := servertest.As[model.Server](admin.Must(http.StatusCreated, "POST "+shopServers, server))
	assert.True(t, saved.NeedsTrust, "its own CA decides who is given the secret")
}
