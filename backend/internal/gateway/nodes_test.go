package gateway_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

const (
	flowsEnvironment = "/projects/flows/environments/default"
	deployKey        = "the-key-of-the-deploying-node"
)

// flowShop has a flow whose nodes share docs. Only deploy has prod, the direct server vault, and legacy, which is missing.
type flowShop struct{ *gatewaytest.Loadout }

func startFlowShop(t *testing.T, upstream http.Handler) flowShop {
	loadout, url := gatewaytest.Start(t), gatewaytest.Serve(t, upstream)
	admin := loadout.Admin
	admin.Must(http.StatusCreated, "POST /projects", servertest.Object{"name": "flows"})
	admin.Must(http.StatusOK, "PUT "+flowsEnvironment+"/secrets/key", model.SecretInput{Value: new(deployKey)})
	admin.Must(http.StatusOK, "PUT "+flowsEnvironment+"/secrets/npm", model.SecretInput{Value: new("for-all"), ExposeAs: new("NPM_TOKEN")})
	for _, server := range []servertest.Object{
		{"name": "docs", "url": url},
		{"name": "prod", "url": url},
		{"name": "vault", "url": url, "delivery": "direct", "headers": []model.Row{{Name: "X-Key", Secret: "key"}}},
	} {
		admin.Must(http.StatusCreated, "POST /projects/flows/mcp-servers", server)
	}
	admin.Must(http.StatusCreated, "POST /packages", model.PackageFiles{Files: map[string]string{
		"package.yaml": "{schemaVersion: 1, name: ship, version: 1.0.0, flows: [{id: it, path: it.yaml}]}",
		"it.yaml": `{schemaVersion: 1, name: it, mcps: [docs],
			nodes: [{id: read_it}, {id: deploy, settings: {mcps: [prod, vault, legacy]}}]}`,
	}})
	admin.Must(http.StatusOK, "PUT /projects/flows/packages/ship", model.AttachmentSpec{Version: "1.0.0"})
	return flowShop{loadout}
}

// launch returns a new task, as it reaches docs with its own token and with that of each node.
func (s flowShop) launch() (whole, read, deploy *gatewaytest.Task) {
	task := s.Admin.Launch("flows", model.LaunchRequest{Agent: model.Claude, Flow: "ship/it", LeaseSeconds: 300})
	with := func(token string) *gatewaytest.Task {
		return &gatewaytest.Task{Loadout: s.Loadout, ID: task.ID, Token: token, URL: s.URL + "/mcp/" + task.ID + "/docs"}
	}
	node := func(id string) *gatewaytest.Task {
		return with(servertest.Get[model.TaskConfig](s.With(task.Token), "/tasks/self/config?node="+id).Token)
	}
	return with(task.Token), node("read_it"), node("deploy")
}

func TestANodesTokenOpensNoOtherNodesServer(t *testing.T) {
	t.Parallel()
	upstream := &witness{Handler: answerJSON(pong)}
	shop := startFlowShop(t, upstream)
	whole, read, deploy := shop.launch()

	for _, replica := range []*servertest.Server{shop.Server, shop.Replica()} {
		for range 2 { // The second time, the route is cached.
			for _, ref := range []string{"prod", "PROD", "prod/", "vault"} {
				post(t, read.To(ref).On(replica), ping).assertError(http.StatusNotFound, "not_found")
			}
			assert.Empty(t, upstream.take())
			for _, opens := range []*gatewaytest.Task{read, deploy, deploy.To("prod"), whole.To("prod")} {
				assert.JSONEq(t, pong, post(t, opens.On(replica), ping).text())
				assert.Empty(t, upstream.takeOne(t).Header.Get("Authorization"))
			}
		}
	}
	sibling, _, _ := shop.launch()
	post(t, at(read, sibling.URL), ping).assertError(http.StatusForbidden, "other_task")
}

func TestANodesTokenOpensOnlyItsOwnConfiguration(t *testing.T) {
	t.Parallel()
	shop := startFlowShop(t, answerJSON(pong))
	whole, read, deploy := shop.launch()
	asTask, asNode := shop.With(whole.Token), shop.With(read.Token)

	handedOver := asTask.Must(http.StatusOK, "GET /tasks/self/config?node=read_it", nil)
	assert.NotContains(t, handedOver.Body, whole.Token)
	assert.Len(t, servertest.As[model.TaskConfig](handedOver).Withheld, 1)
	assert.Empty(t, servertest.Get[model.TaskConfig](asTask, "/tasks/self/config").Token)
	assert.Contains(t, shop.With(deploy.Token).Must(http.StatusOK, "GET /tasks/self/config", nil).Body, deployKey)

	for _, path := range []string{"self/config", "self/config?node=", "self/config?node=read_it", whole.ID + "/config"} {
		own := asNode.Must(http.StatusOK, "GET /tasks/"+path, nil)
		config := servertest.As[model.TaskConfig](own)
		assert.Equal(t, []string{"read_it", read.Token, "for-all"}, []string{config.Node, config.Token, config.Env["NPM_TOKEN"]})
		require.Len(t, config.Servers, 1)
		assert.Equal(t, "Bearer "+read.Token, config.Servers[0].Headers[0].Value)
		for _, foreign := range []string{whole.Token, deploy.Token, deployKey, "prod", "vault", "legacy"} {
			assert.NotContains(t, own.Body, foreign)
		}
	}
	for _, route := range []string{
		"GET /tasks/self/config?node=deploy", "GET /tasks/self/config?node=absent", "POST /tasks/self/end", "POST /tasks/self/end?dryRun=true",
	} {
		assert.Equal(t, "other_node", servertest.As[model.Problem](asNode.Must(http.StatusForbidden, route, nil)).Code)
	}
	for _, route := range []string{"GET /tasks/ID", "GET /tasks/ID/calls", "GET /tasks/ID/changes", "POST /tasks/ID/lease", "POST /tasks/ID/revoke"} {
		asNode.Must(http.StatusUnauthorized, strings.Replace(route, "ID", whole.ID, 1), nil)
	}
	asNode.Must(http.StatusUnauthorized, "POST /tasks/"+whole.ID+"/extend", model.Extension{TTLSeconds: 60})
	assert.Equal(t, model.Active, servertest.Get[model.Task](shop.Admin, "/tasks/"+whole.ID).Status)
}

func TestANodesTokenThatIsAlteredOpensNothing(t *testing.T) {
	t.Parallel()
	shop := startFlowShop(t, answerJSON(pong))
	whole, read, _ := shop.launch()
	sibling, _, _ := shop.launch()
	stem := "ldt_" + whole.ID + "_"
	signature, ok := strings.CutPrefix(read.Token, stem+"1_")
	require.True(t, ok)

	for _, altered := range []string{
		stem + "0_" + signature, stem + "01_" + signature, stem + "-1_" + signature, stem + "2_" + signature,
		stem + signature, stem + "1_", read.Token + "A", "ldt_" + sibling.ID + "_1_" + signature,
		"ldt_01a2d52f-7c96-7ea7-b067-347faa42f2d3_1_" + signature,
	} {
		shop.With(altered).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)
	}
}

func TestNodesThatShareAServerShareNoSessionAndNoCall(t *testing.T) {
	t.Parallel()
	shop := startFlowShop(t, http.HandlerFunc(neverAnswering))
	whole, read, deploy := shop.launch()
	replica := shop.Replica()

	session := post(t, deploy, ping, "Mcp-Wanted", "s").header.Get("Mcp-Session-Id")
	assert.Equal(t, http.StatusOK, post(t, deploy.On(replica), ping, "Mcp-Session-Id", session).status)
	for _, other := range []*gatewaytest.Task{read, read.On(replica), whole} {
		post(t, other, ping, "Mcp-Session-Id", session).assertError(http.StatusNotFound, "unknown_session")
	}

	// With no session, only the node tells whose request an ID names.
	kept, cancelled := post(t, deploy, callWithID(1)), post(t, read, callWithID(1))
	post(t, read, cancellation(1))
	cancelled.assertError(http.StatusOK, "cancelled")
	cancelled = post(t, read, callWithID(1))
	post(t, read.On(replica), cancellation(1))
	cancelled.assertError(http.StatusOK, "cancelled")
	whole.Revoke()
	kept.assertError(http.StatusOK, "unauthenticated")
}

func TestANodesTokenLivesAndDiesWithItsTask(t *testing.T) {
	t.Parallel()
	shop := startFlowShop(t, answerJSON(pong))
	whole, read, _ := shop.launch()
	refusal := func(node *gatewaytest.Task) string {
		return servertest.As[model.Problem](shop.With(node.Token).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)).Code
	}

	shop.Restart()
	assert.JSONEq(t, pong, post(t, read, ping).text())
	shop.AgeLease(whole.ID, time.Hour)
	assert.Equal(t, model.LeaseLapsed, refusal(read))
	shop.Admin.Must(http.StatusOK, "POST /tasks/"+whole.ID+"/lease", nil)
	assert.JSONEq(t, pong, post(t, read, ping).text())

	for _, finish := range []string{"/end", "/revoke"} {
		whole, read, _ := shop.launch()
		assert.JSONEq(t, pong, post(t, read, ping).text())
		shop.Admin.Must(http.StatusOK, "POST /tasks/"+whole.ID+finish, nil)
		assert.Equal(t, "unauthenticated", refusal(read))
		post(t, read, ping).assertError(http.StatusUnauthorized, "unauthenticated")
	}
}
