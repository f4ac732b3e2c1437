package probe

import (
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"loadout/internal/model"
	"loadout/internal/upstream"
	"loadout/internal/wire"
)

func TestEveryRequestCarriesTheHeadersAndTheSessionIsEnded(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var revisions []string
	var last string
	server := sdkHandler(legacyRevision)
	conn := hosted(t, model.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer "+token, r.Header.Get("Authorization"))
		assert.Equal(t, "/mcp/a%2Fb?sets=x,y", r.RequestURI)
		mu.Lock()
		if last = r.Method; r.Header.Get("Mcp-Session-Id") != "" {
			revisions = append(revisions, r.Header.Get(wire.VersionHeader))
		}
		mu.Unlock()
		server.ServeHTTP(w, r)
	}))
	conn.URL += "/a%2Fb?sets=x,y"
	passes(t, conn)

	mu.Lock()
	defer mu.Unlock()
	assert.Equal(t, http.MethodDelete, last)
	assert.Equal(t, []string{legacyRevision, legacyRevision, legacyRevision}, revisions, "initialized, tools/list and DELETE")
}

func TestA307WithinTheOriginKeepsBodyAndHeaders(t *testing.T) {
	t.Parallel()
	for transport, server := range map[model.Transport]http.Handler{model.HTTP: sdkHandler(legacyRevision), model.SSE: legacySSE()} {
		mux := http.NewServeMux()
		mux.Handle("/mcp", http.RedirectHandler("/mcp/", http.StatusTemporaryRedirect))
		mux.HandleFunc("/mcp/", func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, "Bearer "+token, r.Header.Get("Authorization"))
			server.ServeHTTP(w, r)
		})
		passes(t, hosted(t, transport, mux))
	}
}

func eventStream(events string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		replying(http.StatusOK, events, "Content-Type", "text/event-stream")(w, r)
		w.(http.Flusher).Flush()
		hang(w, r)
	}
}

func TestAnotherOriginSeesNoRequest(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	other := hosted(t, model.HTTP, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) })).URL
	redirect := http.RedirectHandler(other+"?state=private", http.StatusTemporaryRedirect)
	for name, conn := range map[string]model.Connection{
		"http redirect":  hosted(t, model.HTTP, redirect),
		"sse redirect":   hosted(t, model.SSE, redirect),
		"endpoint event": hosted(t, model.SSE, eventStream("event: endpoint\ndata: "+other+"?state=private\n\n")),
	} {
		t.Run(name, func(t *testing.T) {
			result := fails(t, model.TestRedirect, conn)
			assert.Contains(t, result.Message, other)
			assert.NotContains(t, result.Message, "private")
			assert.Zero(t, requests.Load())
		})
	}
}

func TestTheWrongTransportIsNamed(t *testing.T) {
	t.Parallel()
	silentGET := http.NewServeMux()
	silentGET.Handle("GET /", eventStream(""))
	silentGET.Handle("/", plain)
	for name, row := range map[string]struct {
		conn   model.Connection
		remedy string
	}{
		"sse saved as http":          {hosted(t, model.HTTP, legacySSE()), "Change the transport to sse."},
		"2025 http saved as sse":     {hosted(t, model.SSE, sdkHandler(legacyRevision)), "Change the transport to http."},
		"2026 http saved as sse":     {hosted(t, model.SSE, sdkHandler(modernRevision)), "Change the transport to http."},
		"http with a stream, as sse": {within(2*time.Second, hosted(t, model.SSE, silentGET)), "Change the transport to http."},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, row.remedy, fails(t, model.TestWrongTransport, row.conn).Remedy)
		})
	}
}

func TestRepliesAreDiagnosed(t *testing.T) {
	t.Parallel()
	const oauth = `Bearer resource_metadata="https://mcp.example.com/.well-known/oauth-protected-resource"`
	for name, row := range map[string]struct {
		server  http.HandlerFunc
		code    model.TestCode
		message string
	}{
		"401":            {replying(401, "bad token "+token), model.TestUnauthorized, "401 Unauthorized: bad token [redacted]"},
		"401 with OAuth": {replying(401, "", "WWW-Authenticate", oauth), model.TestOAuthRequired, "401"},
		"403":            {replying(403, ""), model.TestUnauthorized, "403 Forbidden."},
		"login page":     {replying(200, "<html>Sign in</html>", "Content-Type", "text/html"), model.TestNotMCP, "web page"},
		"other JSON":     {replying(200, `{"status":"ok"}`, "Content-Type", "application/json"), model.TestNotMCP, "not an MCP message"},
		"broken JSON":    {replying(200, "x"+token, "Content-Type", "application/json"), model.TestNotMCP, "not an MCP message"},
		"404":            {replying(404, "no such page"), model.TestNotMCP, "404 Not Found: no such page"},
		"429":            {replying(429, ""), model.TestServerError, "429"},
		"502":            {replying(502, "<html>…</html>", "Content-Type", "text/html"), model.TestServerError, "502 Bad Gateway."},
		"MCP error":      {replying(400, `{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"no tenant"}}`), model.TestServerError, "no tenant"},
		"redirect loop":  {replying(307, "", "Location", "/mcp"), model.TestRedirect, "again and again"},
		"hangs up":       {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, model.TestServerError, "Could not reach"},
	} {
		for _, transport := range []model.Transport{model.HTTP, model.SSE} {
			t.Run(name+" over "+string(transport), func(t *testing.T) {
				assert.Contains(t, fails(t, row.code, hosted(t, transport, row.server)).Message, row.message)
			})
		}
	}
	assert.Contains(t, fails(t, model.TestRedirect, hosted(t, model.HTTP, replying(301, "", "Location", "/new"))).Message, "drops the request's body")
	fails(t, model.TestTimeout, within(brief, hosted(t, model.HTTP, http.HandlerFunc(hang))))
	fails(t, model.TestTimeout, within(brief, hosted(t, model.SSE, http.HandlerFunc(hang))))
}

func TestTheRemedyForA401DependsOnWhatWasSent(t *testing.T) {
	t.Parallel()
	conn := hosted(t, model.HTTP, replying(http.StatusUnauthorized, ""))
	assert.Contains(t, fails(t, model.TestUnauthorized, conn).Remedy, "credential is current")
	conn.Headers, conn.Credentials = nil, nil
	assert.Contains(t, fails(t, model.TestUnauthorized, conn).Remedy, "Add the header")
}

func TestOnlyPOSTNeedsToWork(t *testing.T) {
	t.Parallel()
	for name, other := range map[string]http.HandlerFunc{"404": replying(404, ""), "405": replying(405, ""), "hangs": hang} {
		t.Run(name, func(t *testing.T) {
			mux := http.NewServeMux()
			mux.Handle("POST /", sdkHandler(legacyRevision))
			mux.Handle("/", other)
			passes(t, hosted(t, model.HTTP, mux))
		})
	}
}

func TestAGzipReplyIsRead(t *testing.T) {
	t.Parallel()
	result := passes(t, hosted(t, model.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Encoding", "gzip")
		compressed := gzip.NewWriter(w)
		fmt.Fprint(compressed, plain.answer(request))
		assert.NoError(t, compressed.Close())
	})))
	assert.Equal(t, 1, result.ToolCount)
}

func TestKeepAliveEventsArePassedOver(t *testing.T) {
	t.Parallel()
	replies := make(chan string, 8)
	mux := http.NewServeMux()
	mux.HandleFunc("POST /messages", func(_ http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		replies <- plain.answer(request)
	})
	mux.HandleFunc("GET /mcp", func(w http.ResponseWriter, r *http.Request) {
		replying(http.StatusOK, "event: endpoint\ndata: /messages\n\n", "Content-Type", "text/event-stream")(w, r)
		for {
			w.(http.Flusher).Flush()
			select {
			case reply := <-replies:
				fmt.Fprintf(w, "event: ping\ndata: 12:00\n\ndata: %s\n\n", reply)
			case <-r.Context().Done():
				return
			}
		}
	})
	passes(t, hosted(t, model.SSE, mux))
}

func TestNetworkFailuresAreDiagnosed(t *testing.T) {
	t.Parallel()
	at := func(url string) model.Connection {
		return model.Connection{Transport: model.HTTP, URL: url + "?key=" + token, Trusted: true}
	}
	secure := httptest.NewUnstartedServer(plain)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	assert.Contains(t, fails(t, model.TestTLS, at(secure.URL)).Remedy, "SSL_CERT_FILE")

	server := httptest.NewServer(plain)
	assert.Contains(t, fails(t, model.TestTLS, at(strings.Replace(server.URL, "http", "https", 1))).Remedy, "http://")

	untrusted := at(server.URL)
	untrusted.Trusted = false
	assert.Contains(t, fails(t, model.TestAddressBlocked, untrusted).Remedy, "trust this server")

	server.Close()
	fails(t, model.TestRefused, at(server.URL))
}

// These failures cannot be produced on loopback.
func TestNetworkErrorsAreDiagnosed(t *testing.T) {
	t.Parallel()
	dial := func(err error) error { return &net.OpError{Op: "dial", Net: "tcp", Err: err} }
	for remedy, row := range map[string]struct {
		err  error
		code model.TestCode
	}{
		"spelling":           {dial(&net.DNSError{Err: "no such host", Name: "mcp.example.com"}), model.TestDNS},
		"firewall":           {dial(os.ErrDeadlineExceeded), model.TestTimeout},
		"even with trust":    {dial(upstream.ErrForbidden), model.TestAddressBlocked},
		"https URL":          {upstream.ErrUnverified, model.TestAddressBlocked},
		"HTTPS_PROXY":        {&net.OpError{Op: "proxyconnect", Err: dial(os.ErrDeadlineExceeded)}, model.TestRefused},
		"client certificate": {upstream.ErrClientCertificate, model.TestTLS},
		"TLS 1.2":            {&net.OpError{Op: "remote error", Err: io.EOF}, model.TestTLS},
	} {
		failed := target{sanitizer: newSanitizer(model.Connection{})}.unreachable(row.err)
		assert.Equal(t, row.code, failed.code, remedy)
		assert.Contains(t, failed.remedy, remedy)
	}
}
