package gateway

import (
	"bytes"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"
)

// quiet silences the proxy, whose lines would quote a server's errors unredacted. The exchange logs them.
var quiet = log.New(io.Discard, "", 0)

func (x *exchange) forward() {
	x.setDeadline()
	proxy := httputil.ReverseProxy{
		Rewrite:        x.rewrite,
		Transport:      x,
		ModifyResponse: x.receive,
		ErrorHandler:   func(_ http.ResponseWriter, _ *http.Request, err error) { x.fail(err) },
		BufferPool:     &copyBuffers,
		ErrorLog:       quiet,
	}
	proxy.ServeHTTP(x.writer, x.request)
}

// rewrite takes out the task's own headers. The snapshot's are added as the request is sent.
func (x *exchange) rewrite(r *httputil.ProxyRequest) {
	header := r.Out.Header
	maps.DeleteFunc(header, func(name string, _ []string) bool { return !isForwarded(name) })
	if x.body != nil {
		header.Set("Content-Type", jsonType) // With the client's own charset the server could read other text.
	}
	if x.session != "" {
		header.Set(sessionHeader, x.session)
	}
	if x.session == "" && x.request.Method == http.MethodGet {
		header.Del(resumeHeader)
	}
	if x.lastEvent != "" {
		header.Set(resumeHeader, x.lastEvent)
	}
	r.Out.Host, r.Out.TransferEncoding, r.Out.Trailer = "", nil, nil
}

// isForwarded lets through only what MCP and tracing need. Any other header could steer a server
// past what its managers configured, as one that selects tool sets or overrides the method would.
func isForwarded(name string) bool {
	switch name {
	case "Accept", "User-Agent", resumeHeader, "Traceparent", "Tracestate", "Baggage":
		return true
	case sessionHeader:
		return false
	}
	// CGI-style servers would read Mcp-Session_Id as the session.
	return strings.HasPrefix(name, "Mcp-Param-") || strings.HasPrefix(name, "Mcp-") && !strings.Contains(name, "_")
}

// RoundTrip sends the request that the proxy has prepared, with the body that was vetted.
func (x *exchange) RoundTrip(request *http.Request) (*http.Response, error) {
	// The exchange's context also leaves out the proxy's trace, which would relay 1xx replies uninspected.
	request = request.WithContext(x.ctx)
	request.URL, request.Body, request.ContentLength = x.destination, nil, int64(len(x.body))
	if x.body != nil {
		request.Body, _ = x.newBody()
		request.GetBody = x.newBody
	}
	response, err := x.gateway.transports.Send(&x.route.connection, request)
	if err != nil {
		return nil, x.noReply(err)
	}
	x.destination = response.Request.URL
	return response, nil
}

// newBody returns a body that the transport knows to be in memory, and so sends in one write with the headers.
func (x *exchange) newBody() (io.ReadCloser, error) {
	return io.NopCloser(bytes.NewReader(x.body)), nil
}

// copyBuffers are half the usual size, because every open stream holds one.
var copyBuffers = bufferPool{sync.Pool{New: func() any { return new(copyBuffer) }}}

type (
	copyBuffer [16 << 10]byte
	bufferPool struct{ pool sync.Pool }
)

func (p *bufferPool) Get() []byte       { return p.pool.Get().(*copyBuffer)[:] }
func (p *bufferPool) Put(buffer []byte) { p.pool.Put((*copyBuffer)(buffer)) }
