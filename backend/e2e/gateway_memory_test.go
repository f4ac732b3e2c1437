//go:build e2e && linux

package e2e

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

// floodTime is how long a flood is given to take memory.
const floodTime = 3 * time.Second

func toolCallOf(size int) string {
	return `{"id":1,"method":"tools/call","params":{"name":"a","arguments":{"text":"` + strings.Repeat("x", size) + `"}}}`
}

func resultOf(text string) string { return `{"id":1,"result":{"text":"` + text + `"}}` }

func sending(contentType string, parts ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", contentType)
		for _, part := range parts {
			_, _ = io.WriteString(w, part)
		}
	}
}

// postUnread sends a request that claims a length, and leaves the connection open and unread until the test ends.
func postUnread(t *testing.T, task *gatewaytest.Task, length int, body string) {
	address, err := url.Parse(task.URL)
	require.NoError(t, err)
	conn, err := net.Dial("tcp", address.Host)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	go func() {
		const head = "POST %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n"
		fmt.Fprintf(conn, head, address.Path, address.Host, task.Token, length)
		_, _ = io.Copy(conn, io.LimitReader(strings.NewReader(body), int64(len(body)))) // This makes no copy of it.
	}()
}

func replySize(ctx context.Context, t *testing.T, task *gatewaytest.Task, body string) int {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, task.URL, strings.NewReader(body))
	require.NoError(t, err)
	response, err := task.RoundTrip(request)
	if !assert.NoError(t, err) {
		return 0
	}
	defer response.Body.Close()
	size, err := io.Copy(io.Discard, response.Body)
	assert.NoError(t, err)
	return int(size)
}

// watchPeak fails the test if the server passes the limit, and then kills it before it can take the machine's memory.
func watchPeak(t *testing.T, server *servertest.Server) {
	var (
		watching sync.WaitGroup
		peak     int
		pid      = server.PID()
	)
	watching.Go(func() {
		for ; t.Context().Err() == nil && peak < maxResidentBytes; time.Sleep(gatewaytest.Tick) {
			peak = max(peak, peakResident(pid))
		}
		if peak >= maxResidentBytes {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	})
	t.Cleanup(func() {
		watching.Wait()
		t.Logf("peak resident memory: %d MiB", peak>>20)
		assert.Positive(t, peak)
		assert.Less(t, peak, maxResidentBytes)
	})
}

func TestOneUsersFloodNeitherFillsMemoryNorStarvesAnother(t *testing.T) {
	const key = "planted-0123456789abcdef"
	small, large := toolCallOf(0), toolCallOf(16_000_000)
	filler := strings.Repeat("x", 15_000_000)
	var keys strings.Builder
	for i := 0; keys.Len() < 15_000_000; i++ {
		fmt.Fprintf(&keys, `"%x":0,`, i)
	}
	silent := func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}
	endless := func(w http.ResponseWriter, r *http.Request) {
		sending("application/json", `{"id":1,"result":{"text":"`)(w, r)
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, filler[:32<<10])
		}
	}
	for name, flood := range map[string]struct {
		upstream     http.HandlerFunc
		tasks, calls int
		body         string
		withheld     int
	}{
		"unanswered requests":    {silent, 1, 50, large, 0},
		"unfinished uploads":     {silent, 10, 5, large, 1},
		"unread results":         {sending("application/json", resultOf(filler)), 20, 4, small, 0},
		"unread redacted events": {sending("text/event-stream", "data: ", resultOf(filler+`\u00e9`+key), "\n\n"), 20, 4, small, 0},
		"results of many keys":   {sending("application/json", `{"id":1,"result":{`, keys.String(), `"z":0}}`), 20, 1, small, 0},
		"endless results":        {endless, 20, 4, small, 0},
		"very many calls":        {silent, 25, 240, toolCallOf(60_000), 0},
	} {
		t.Run(name, func(t *testing.T) {
			loadout, answer := gatewaytest.Seed(t, servertest.StartProcess(t)), resultOf(filler[:2<<20])
			loadout.Add("other", gatewaytest.Serve(t, sending("application/json", answer)))
			spec := model.ServerSpec{Definition: model.Definition{
				URL: gatewaytest.Serve(t, flood.upstream), Headers: []model.Row{{Name: "X-Api-Key", Value: key}},
			}}
			first, bystander := loadout.Launch(spec), loadout.LaunchAs(loadout.Developer()).To("other")
			watchPeak(t, loadout.Server)
			for range flood.tasks {
				task := first.Sibling()
				for range flood.calls {
					postUnread(t, task, len(flood.body)+flood.withheld, flood.body)
				}
			}
			time.Sleep(floodTime)

			ctx, cancel := context.WithTimeout(t.Context(), gatewaytest.Patience)
			defer cancel()
			assert.Equal(t, len(answer), replySize(ctx, t, bystander, toolCallOf(2<<20)))
		})
	}
}

func TestManyLargeResultsThatAreReadAllArrive(t *testing.T) {
	answer := resultOf(strings.Repeat("x", 15_000_000))
	loadout := gatewaytest.Seed(t, servertest.StartProcess(t))
	first := loadout.Launch(model.ServerSpec{Definition: model.Definition{URL: gatewaytest.Serve(t, sending("application/json", answer))}})
	watchPeak(t, loadout.Server)
	var calls sync.WaitGroup
	for range 20 {
		task := first.Sibling()
		calls.Go(func() { assert.Equal(t, len(answer), replySize(t.Context(), t, task, toolCallOf(1<<20))) })
	}
	calls.Wait()
}
