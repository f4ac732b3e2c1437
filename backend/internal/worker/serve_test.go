package worker

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

func TestClientsThatShareAProcessAndAnIDEachGetTheirOwnAnswer(t *testing.T) {
	onEachPool(t, func(t *testing.T, pool *Pool) {
		c := newClient(t, pool, "a")
		var calls sync.WaitGroup
		for i := range 50 {
			calls.Go(func() {
				params := fmt.Sprintf(`{"n":"%d%s"}`, i, strings.Repeat("x", i*i*100))
				answer := c.post(`{"jsonrpc":"2.0","id":1,"method":"echo","params":` + params + `}`)
				assert.Contains(t, answer, `{"result":`+params+`,"jsonrpc":"2.0","id":1}`)
			})
		}
		calls.Wait()
		assert.NotContains(t, rolesIn(pool), model.SessionProcess)
		assert.Regexp(t, `"id":"mine"}$`, c.ask("quote"))
	})
}

func TestALineBreakInARequestMakesNoSecondMessage(t *testing.T) {
	t.Parallel()
	c := newClient(t, builtIn(t), "a")
	hidden := request("crash")
	assert.Contains(t, c.post(`{"jsonrpc":"2.0","id":1,"method":"echo","params":`+"\n"+hidden+"\r\n}"), `{"result":`+hidden)
	assert.Positive(t, c.pid())
}

func TestABatchGetsEachAnswer(t *testing.T) {
	t.Parallel()
	answers := newClient(t, builtIn(t), "a").inSession().post(
		`[{"id":1,"method":"echo","params":[1]}, {"method":"notifications/initialized"}, {"id":"1","method":"echo","params":[2]}]`)
	assert.Regexp(t, `(?s)^200 event: message\ndata: {"result":\[1\].*"id":1}.*{"result":\[2\].*"id":"1"}$`, answers)
}

func say(lines ...string) string {
	encoded, _ := json.Marshal(lines)
	return `{"id":1,"method":"say","params":{"lines":` + string(encoded) + `}}`
}

func TestWhatNamesNoCallFindsAStream(t *testing.T) {
	onEachPool(t, func(t *testing.T, pool *Pool) {
		const log, news = `{"method":"notifications/message"}`, `{"method":"notifications/tools/list_changed"}`
		c := newClient(t, pool, "a").inSession()
		assert.Regexp(t, `(?s)^200 event: message\ndata: `+log+`.*"result"`, c.post(say("Starting up", "{}", `{"id":99,"result":1}`, log)))

		listen := func() *bufio.Reader {
			response, err := c.send(t.Context(), http.MethodGet, "")
			require.NoError(t, err)
			t.Cleanup(func() { response.Body.Close() })
			return bufio.NewReader(response.Body)
		}
		lost, stream := listen(), listen()
		_, err := lost.ReadByte()
		require.Error(t, err, "a new stream takes the place of the last")
		var posting sync.WaitGroup
		defer posting.Wait()
		posting.Go(func() { assert.NotContains(t, c.post(say(news)), news) })
		event, err := stream.ReadString('}')
		require.NoError(t, err)
		assert.Contains(t, event, news)
	})
}

func TestWhatComesWithNoStreamOpenWaitsForTheNext(t *testing.T) {
	t.Parallel()
	const roots = `{"id":0,"method":"roots/list"}`
	c := newClient(t, builtIn(t), "a").inSession()
	r, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "hosted://db", strings.NewReader(say(roots)))
	response, err := c.RoundTrip(r) // It does not accept events.
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	assert.Equal(t, "application/json", response.Header.Get("Content-Type"))
	assert.Contains(t, c.ask("pid"), roots)
	assert.Equal(t, "202 ", c.post(`{"id":0,"result":{"roots":[]}}`))
	assert.Contains(t, c.ask("heard"), `{\"id\":0,\"result\":{\"roots\":[]}}`)
}

func TestProgressAndCancellationReachTheRightCallOfTwoWithOneName(t *testing.T) {
	onEachPool(t, func(t *testing.T, pool *Pool) {
		c := newClient(t, pool, "a")
		hold := func() (*bufio.Reader, context.CancelFunc) {
			ctx, hangUp := context.WithCancel(t.Context())
			response, err := c.send(ctx, http.MethodPost, `{"id":7,"method":"hold","params":{"_meta":{"progressToken":"p"}}}`) //nolint:bodyclose // The caller does.
			require.NoError(t, err, "a call that takes long becomes a stream")
			return bufio.NewReader(response.Body), func() { hangUp(); response.Body.Close() }
		}
		_, hangUpFirst := hold()
		second, hangUpSecond := hold()
		defer hangUpSecond()
		go c.post(say(`{"method":"notifications/progress","params":{"progressToken":"loadout-2"}}`))
		event, err := second.ReadString('}')
		require.NoError(t, err)
		assert.Contains(t, event, `"progressToken":"p"`)

		const cancel = `{"method":"notifications/cancelled","params":{"requestId":7}}`
		c.post(cancel)
		assert.NotContains(t, c.ask("heard"), "cancelled", "it could be either")
		hangUpFirst()
		eventually(t, "hanging up cancels", func() bool { return strings.Contains(c.ask("heard"), `\"requestId\":1`) })
		c.post(cancel)
		assert.Contains(t, c.ask("heard"), `\"requestId\":2`)
	})
}

func TestTheOfficialClientWorksOnBothRevisions(t *testing.T) {
	onEachPool(t, func(t *testing.T, pool *Pool) {
		for _, revision := range []string{"2025-11-25", "2026-07-28"} {
			c := newClient(t, pool, revision)
			c.command = commandOf(t, "sdk")
			waiting, cancel := context.WithCancel(t.Context())
			changed := make(chan struct{}, 9)
			session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
				ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { cancel() },
				ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { changed <- struct{}{} },
				CreateMessageHandler: func(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) { //nolint:staticcheck // Clients of 2025 use it.
					return &mcp.CreateMessageResult{Content: &mcp.TextContent{Text: "sampled"}}, nil //nolint:staticcheck // Likewise.
				},
			}).Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: "http://db", HTTPClient: &http.Client{Transport: c}},
				&mcp.ClientSessionOptions{ProtocolVersion: revision})
			require.NoError(t, err)
			require.Equal(t, revision, session.InitializeResult().ProtocolVersion)
			call := func(tool string) string {
				result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool})
				require.NoError(t, err)
				return result.Content[0].(*mcp.TextContent).Text
			}

			_, err = session.CallTool(waiting, &mcp.CallToolParams{Name: "wait", Meta: mcp.Meta{"progressToken": 1}})
			require.ErrorIs(t, err, context.Canceled)
			assert.Equal(t, "yes", call("cancelled"))
			call("grow")
			<-changed
			if revision == "2025-11-25" {
				assert.Equal(t, "sampled", call("sample"))
			}
			require.NoError(t, session.Close())
		}
	})
}

func TestAnOlderServerServesAClientThatFirstTriesToDiscover(t *testing.T) {
	onEachPool(t, func(t *testing.T, pool *Pool) {
		c := newClient(t, pool, "a")
		assert.Regexp(t, `^400 .*"id":"mine".*-32601`, c.ask("server/discover"))
		assert.Contains(t, c.inSession().ask("heard"), "server/discover", "the same process goes on")
		assert.NotContains(t, rolesIn(pool), model.TaskProcess)

		mute := commandOf(t, "mute").connection()
		mute.Timeout = 300 * time.Millisecond
		c.command = NewCommand("db", "project/db", &mute)
		assert.Regexp(t, `^400 .*"id":"mine".*-32601`, c.ask("server/discover"))
		assert.NotContains(t, c.inSession().ask("heard"), "server/discover")
		assert.Empty(t, pool.Report(t.Context(), "project/db").Failures)
	})
}

func TestACrashIsAnErrorAndTheNextSessionStartsAfresh(t *testing.T) {
	onEachPool(t, func(t *testing.T, pool *Pool) {
		const said = `The hosted server .?"db.?" ended \(exit status 7\).*cannot sign in with \[redacted\]`
		c := newClient(t, pool, "a").inSession()
		held := make(chan string)
		go func() { held <- c.post(`[{"id":5,"method":"hold"},{"method":"notifications/initialized"}]`) }()
		eventually(t, "the call arrives", func() bool { return strings.Contains(c.ask("heard"), "hold") })
		crash := c.ask("crash")
		assert.Regexp(t, "(?s)exited.*"+said+"|"+said+".*exited", crash)
		assert.Less(t, len(crash), 3000)
		assert.Regexp(t, `"id":5,.*`+said, <-held)
		assert.Regexp(t, "^404 ", c.ask("pid"))
		assert.Positive(t, c.inSession().pid())

		failures := pool.Report(t.Context(), "project/db").Failures
		require.Len(t, failures, 1)
		assert.Equal(t, "a", failures[0].TaskID)
		assert.Regexp(t, "(?s)"+said, failures[0].Message)

		c.command = NewCommand("db", "project/db", &model.Connection{Command: "no-such-" + secret, Dir: anyWorkspace, Sensitive: []string{secret}})
		c.session = ""
		assert.Regexp(t, `^not_started: .*no-such-\[redacted\].*Install it`, c.ask("initialize"))
	})
}

func TestACrashShowsNoSecretOfSeveralLines(t *testing.T) {
	t.Parallel()
	const key = "first-Zq81x\n{}\nlast-Zq81x"
	c := newClient(t, builtIn(t), "a")
	c.command = NewCommand("db", "project/db", &model.Connection{
		Command: "sh", Args: []string{"-c", `read line; echo "$KEY"; echo "$KEY" >&2; exit 1`}, Dir: anyWorkspace,
		Env: []model.Pair{{Name: "KEY", Value: key}}, Sensitive: []string{key},
	})
	crash := c.ask("initialize")
	assert.Contains(t, crash, "[redacted]")
	assert.NotContains(t, crash, "Zq81x")
}

func TestACommandThatFloodsOrNeverReadsHarmsNoOther(t *testing.T) {
	onEachPool(t, func(t *testing.T, pool *Pool) {
		flooding, deaf, endless := newClient(t, pool, "flooding"), newClient(t, pool, "deaf"), newClient(t, pool, "endless")
		pids := []int{flooding.pid(), deaf.pid()}
		deaf.ask("deafen")
		large := `{"id":1,"method":"echo","params":["` + strings.Repeat("x", 1<<20) + `"]}`
		var stuck sync.WaitGroup
		stuck.Go(func() { assert.Contains(t, flooding.ask("flood"), "The task has ended") })
		for range 8 {
			stuck.Go(func() { assert.Contains(t, deaf.post(large), "The task has ended") })
		}
		assert.Contains(t, endless.ask("endless"), "a line of over 16 MiB")

		other := newClient(t, pool, "other")
		for range 5 {
			assert.Greater(t, len(other.post(large)), 1<<20)
		}
		require.NoError(t, pool.End(t.Context(), Dependencies{Tasks: []string{"flooding", "deaf"}}))
		stuck.Wait()
		awaitEnd(t, pids[0])
		awaitEnd(t, pids[1])
		if pool.IsBuiltIn() {
			eventually(t, "no memory is held", func() bool { return pool.builtIn.messages.Used() == 0 })
		}
	})
}
