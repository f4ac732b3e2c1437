package gateway_test

import (
	"io"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gateway"
	"loadout/internal/gatewaytest"
	"loadout/internal/model"
)

func memoryInUse() int64 {
	runtime.GC()
	runtime.GC() // The second empties the pools.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapInuse + stats.StackInuse)
}

// It measures the whole process, so it does not run in parallel.
func TestAHugeReplyStreamsInConstantMemory(t *testing.T) {
	const size = 100 << 20
	pinned := model.ServerSpec{Tools: []model.ToolRule{{Name: "a", Digest: model.DigestOf("a")}}}
	for name, test := range map[string]struct {
		contentType, start, end string
		spec                    model.ServerSpec
	}{
		"JSON":   {"application/json", "", "", allow("a")},
		"event":  {"text/event-stream", "data: ", "\n\n", allow("a")},
		"pinned": {"application/json", "", "", pinned},
	} {
		t.Run(name, func(t *testing.T) {
			start, end := test.start+`{"result":{"text":"`, `","isError":true},"id":1}`+test.end
			filler := []byte(strings.Repeat("x", 32<<10))
			task := through(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				answer(http.StatusOK, test.contentType, start)(w, r)
				for range size / len(filler) {
					_, _ = w.Write(filler)
				}
				_, _ = io.WriteString(w, end)
			}), test.spec)
			before := memoryInUse()

			reply := post(t, task, call("a"))
			_, err := reply.body.Discard(len(start))
			require.NoError(t, err)
			for range 4 {
				_, err := io.CopyN(io.Discard, reply.body, size/4)
				require.NoError(t, err)
				assert.Less(t, memoryInUse()-before, int64(size/10))
			}
			assert.Equal(t, end, reply.text())
			task.AssertCalls("a error")
		})
	}
}

func result(size int) string { return `{"id":1,"result":{"text":"` + strings.Repeat("x", size) + `"}}` }

func largeCall(size int) string {
	return `{"id":1,"method":"tools/call","params":{"name":"a","arguments":{"text":"` + strings.Repeat("x", size) + `"}}}`
}

func TestRepliesThatStallLeaveTheTasksOtherServersAlone(t *testing.T) {
	t.Parallel()
	loadout, large := gatewaytest.Start(t), result(1<<20)
	loadout.Add("other", gatewaytest.Serve(t, answerJSON(large)))
	stalling, returned := watched(holdStream("data: " + large[:100<<10]))
	task := throughShared(t, loadout, stalling, model.ServerSpec{})
	for range 50 {
		post(t, task, call("a"))
	}
	for range 10 {
		assert.Len(t, post(t, task.To("other"), call("a")).text(), len(large))
	}
	assert.Empty(t, returned, "none of the stalled replies had to end first")
}

func TestAnUnreadReplyGivesWayToOneThatIsWanted(t *testing.T) {
	gateway.SetStallLimit(t, 300*time.Millisecond)
	large := result(15 << 20)
	task := through(t, answerJSON(large), model.ServerSpec{})
	unread := post(t, task, call("a"))

	assert.Len(t, post(t, task, call("a")).text(), len(large))
	_, err := io.Copy(io.Discard, unread.body)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

func TestLargeRequestsFollowRedirectsAndAreNotKeptWhileToolsWork(t *testing.T) {
	t.Parallel()
	const calls = 3
	body := largeCall(15 << 20)
	var arrived, done sync.WaitGroup
	arrived.Add(calls)
	task := through(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		if r.URL.Path != "/moved" {
			http.Redirect(w, r, "/moved", http.StatusTemporaryRedirect)
			return
		}
		assert.EqualValues(t, len(body), size)
		arrived.Done()
		arrived.Wait()
		answerJSON(pong)(w, r)
	}), model.ServerSpec{})
	for range calls {
		done.Go(func() { assert.JSONEq(t, pong, post(t, task, body).text()) })
	}
	done.Wait()
}

func TestMessagesOfEverySizeArriveWhole(t *testing.T) {
	t.Parallel()
	task := through(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		reply := result(len(body) - len(result(0)))
		if r.Header.Get("Accept") == "application/json" {
			answerJSON(reply, "Content-Length", strconv.Itoa(len(reply)))(w, r)
		} else {
			answerEvents("data: "+reply+"\n\n")(w, r)
		}
	}), model.ServerSpec{})
	for _, edge := range []int{4 << 10, 64 << 10, 256 << 10} {
		for size := edge - 1; size <= edge+2; size++ {
			body := largeCall(size - len(largeCall(0)))
			assert.Len(t, post(t, task, body, "Accept", "application/json").text(), size)
			assert.Len(t, post(t, task, body).event(), size)
		}
	}
}

func TestAToolThatHasGrownHugeIsListedAsChangedButNotLoaded(t *testing.T) {
	t.Parallel()
	showcase, loadout := gatewaytest.NewShowcase(), gatewaytest.Start(t)
	offerRead(showcase, "Reads.", nil)
	spec := plainJSON.spec(t, showcase)
	spec.Tools = loadout.Pins(spec, "read")
	session := loadout.Launch(spec).Connect(nil)
	offerRead(showcase, strings.Repeat("x", 2<<20), nil)
	assert.Empty(t, session.ToolNames())

	drifts := loadout.Drifts()
	require.Len(t, drifts, 1)
	require.Len(t, drifts[0].Changes, 1)
	assert.Regexp(t, `^2097\d{3} bytes`, drifts[0].Changes[0].After)
}
