package gateway_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

const key = "planted-0123456789abcdef"

func withHeaders(rows ...model.Row) model.ServerSpec {
	return model.ServerSpec{Definition: model.Definition{Headers: rows}}
}

var withKey = withHeaders(model.Row{Name: "X-Api-Key", Value: key})

func TestNoPartOfAReplyCarriesACredential(t *testing.T) {
	t.Parallel()
	loadout := gatewaytest.Start(t)
	wrapped := base64.RawURLEncoding.EncodeToString([]byte(`{"id":1,"error":{"message":"` + key + `"}}`))
	escaped := `\u0070` + key[1:]
	for name, upstream := range map[string]http.Handler{
		"headers":        answerJSON(pong, "Allow", key, "Retry-After", key, "Mcp-Protocol-Version", "v "+key, "Mcp-Session-Id", key),
		"fields":         answerEvents(": " + key + "\nevent: " + key + "\nretry: " + key + "\nid: " + key + "\ndata: " + pong + "\n\n"),
		"request's ID":   answerEvents(`data: {"id":"` + key + `","method":"ping"}` + "\n\n"),
		"error's ID":     answer(400, "application/json", `{"id":"`+escaped+`","error":{"code":1}}`),
		"wrapped error":  answerEvents(`data: {"id":"loadout-error:` + wrapped + `","result":{}}` + "\n\n"),
		"not quite JSON": answerJSON(`{"id":1,"result":{"mean":NaN,"text":"` + escaped + `"}}`),
		"huge":           answerJSON(strings.Replace(result(model.MaxMessageBytes), `x"`, escaped+`"`, 1)),
		"tool's name":    answerJSON(`{"id":1,"result":{"tools":[{"name":"` + key + `"}]}}`),
	} {
		t.Run(name, func(t *testing.T) {
			reply := post(t, throughShared(t, loadout, upstream, withKey), call("a"))
			assert.Zero(t, strings.Count(fmt.Sprint(reply.header)+reply.text(), key[1:]))
		})
	}
}

func TestAnIDThatHoldsACredentialStillWorksForItsTaskAlone(t *testing.T) {
	t.Parallel()
	upstream := &witness{Handler: answer(200, "text/event-stream", "id: 7-"+key+"\ndata:\n\n", "Mcp-Session-Id", "of-"+secret)}
	task := through(t, upstream, withKey)
	reply := post(t, task, call("a"))
	session := reply.header.Get("Mcp-Session-Id")
	event, _, _ := strings.Cut(strings.TrimPrefix(reply.text(), "id: "), "\n")
	assert.NotContains(t, session+event, "planted")
	upstream.take()

	send(t, task.On(task.Loadout.Replica()), http.MethodGet, "", "Mcp-Session-Id", session, "Last-Event-ID", event).text()
	seen := upstream.takeOne(t)
	assert.Equal(t, "of-"+secret, seen.Header.Get("Mcp-Session-Id"))
	assert.Equal(t, "7-"+key, seen.Header.Get("Last-Event-ID"))

	post(t, task.Sibling(), ping, "Mcp-Session-Id", session).assertError(http.StatusNotFound, "unknown_session")
	post(t, task, ping, "Mcp-Session-Id", event).assertError(http.StatusNotFound, "unknown_session")
}

func TestAResultThatIsNotQuiteJSONKeepsItsShortValues(t *testing.T) {
	t.Parallel()
	const message = `{"id":1,"result":{"mean":NaN,"text":"` + secret + `"}}`
	assert.Equal(t, message, post(t, through(t, answerJSON(message), withKey), call("a")).text()) //nolint:testifylint // It is not JSON.
}

// It sets a variable, so it does not run in parallel.
func TestAnOrdinaryHostValueIsLeftInToolNamesAndErrors(t *testing.T) {
	t.Setenv("TOOLSETS", "issues")
	server := mcp.NewServer(&mcp.Implementation{Name: "tracker", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "search_issues"}, func(context.Context, *mcp.CallToolRequest, any) (*mcp.CallToolResult, any, error) {
		return nil, nil, errors.New("no issues match")
	})
	spec := withHeaders(model.Row{Name: "X-Toolsets", Value: "env:TOOLSETS"})
	spec.URL = gatewaytest.Serve(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	loadout := gatewaytest.Seed(t, servertest.Start(t, "TOOLSETS=issues"))
	loadout.LaunchTrusted(spec)

	spec.Tools = loadout.Pins(spec)
	require.Equal(t, "search_issues", spec.Tools[0].Name)
	session := loadout.LaunchTrusted(spec).Connect(nil)
	assert.Equal(t, []string{"search_issues"}, session.ToolNames())
	assert.Equal(t, "no issues match", session.Call("search_issues"))
}

func TestAKeyInTheURLIsNotEchoedByAnyError(t *testing.T) {
	t.Parallel()
	const segment = "9f86d081884c7d659a2feaa0c55ad015"
	loadout := gatewaytest.Start(t)
	for _, path := range []string{"/mcp/" + segment + "/stream", "/mcp?demoApiKey=" + segment + "&b=1"} {
		for _, status := range []int{400, 401, 404, 500} {
			task := throughShared(t, loadout, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				http.Error(w, "Cannot POST "+r.RequestURI+" with "+r.URL.Query().Get("demoApiKey"), status)
			}), model.ServerSpec{Definition: model.Definition{URL: path}})
			text := post(t, task, ping).text()
			assert.Contains(t, text, "Cannot POST /mcp")
			assert.NotContains(t, text, segment)
		}
	}
	assert.NotContains(t, loadout.Logs(), segment)
}
