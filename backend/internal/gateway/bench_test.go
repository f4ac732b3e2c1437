package gateway_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
)

// BenchmarkToolCall compares the gateway, with an allow-list and the call log, to the least that a proxy could do.
func BenchmarkToolCall(b *testing.B) {
	const result = `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"Echo: hello"}]}}`
	for _, form := range []struct{ name, contentType, reply string }{
		{"JSON", "application/json", result}, {"events", "text/event-stream", "event: message\ndata: " + result + "\n\n"},
	} {
		spec := allow("echo")
		spec.URL = gatewaytest.Serve(b, answer(http.StatusOK, form.contentType, form.reply))
		task := gatewaytest.Start(b).Launch(spec)
		plain := gatewaytest.Serve(b, plainProxy(b, spec.URL, task.Token))
		b.Run(form.name+"/plain", func(b *testing.B) { drive(b, plain, task.Token, form.reply) })
		b.Run(form.name+"/gateway", func(b *testing.B) { drive(b, task.URL, task.Token, form.reply) })
	}
}

const connections = 32

func plainProxy(b *testing.B, upstream, token string) http.HandlerFunc {
	target, err := url.Parse(upstream)
	require.NoError(b, err)
	proxy := &httputil.ReverseProxy{
		Transport:  &http.Transport{MaxIdleConnsPerHost: connections},
		BufferPool: make(buffers, connections),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Set("Authorization", "Bearer "+secret)
		},
	}
	return func(w http.ResponseWriter, r *http.Request) {
		var message struct{ Params struct{ Name string } }
		body, _ := io.ReadAll(r.Body)
		if r.Header.Get("Authorization") != "Bearer "+token || json.Unmarshal(body, &message) != nil || message.Params.Name != "echo" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	}
}

type buffers chan []byte

func (b buffers) Get() []byte {
	select {
	case buffer := <-b:
		return buffer
	default:
		return make([]byte, 32<<10)
	}
}

func (b buffers) Put(buffer []byte) {
	select {
	case b <- buffer:
	default:
	}
}

func drive(b *testing.B, address, token, want string) {
	client, body := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}}, call("echo")
	defer client.CloseIdleConnections()
	b.ReportAllocs()
	// Processor time, which counts the client and the server too, holds steadier than wall time on a busy machine.
	defer func(start time.Duration) { b.ReportMetric(float64(cpuTime(b)-start)/float64(b.N), "cpu-ns/op") }(cpuTime(b))
	b.SetParallelism(max(1, connections/runtime.GOMAXPROCS(0)))
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			request, _ := http.NewRequest(http.MethodPost, address, strings.NewReader(body))
			request.Header.Set("Authorization", "Bearer "+token)
			response, err := client.Do(request)
			if err != nil {
				b.Error(err)
				return
			}
			got, err := io.ReadAll(response.Body)
			if response.Body.Close(); err != nil || string(got) != want {
				b.Errorf("got %q, %v", got, err)
				return
			}
		}
	})
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkRevocation times how long a stream on another replica outlives the revocation of its task.
func BenchmarkRevocation(b *testing.B) {
	first := through(b, holdStream(""), allow("echo"))
	replica := first.Loadout.Replica()
	var worst time.Duration
	for b.Loop() {
		task := first.Sibling()
		stream := send(b, task.On(replica), http.MethodGet, "")
		task.Revoke()
		revoked := time.Now()
		require.Contains(b, stream.text(), "event: error")
		worst = max(worst, time.Since(revoked))
	}
	b.ReportMetric(float64(worst.Milliseconds()), "worst-ms")
}
