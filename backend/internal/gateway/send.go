package gateway

import (
	"bytes"
	"fmt"
	"io"
	"net/http"

	"loadout/internal/upstream"
)

// send adds the route's credentials to the request that was checked, and gives it to the route's upstream.
func (c *call) send() (*http.Response, error) {
	c.setDeadline()
	var err error
	if c.auth, err = c.route.credentials.authorize(c.ctx, c.live); err != nil {
		return nil, fmt.Errorf("getting the credentials for %s: %w", c.route.ref, err)
	}
	request := (&http.Request{Method: c.request.Method, URL: c.destination, Header: c.header}).WithContext(c.ctx)
	if c.body != nil {
		request.Header.Set("Content-Type", jsonType) // With the client's own charset the server could read other text.
		request.ContentLength = int64(len(c.body))
		request.Body, _ = c.newBody()
		request.GetBody = c.newBody
	}
	upstream.SetHeaders(request.Header, c.auth.headers)

	response, err := c.route.upstream.RoundTrip(request)
	if err != nil {
		return nil, c.noReply(err)
	}
	c.upstreamBody = response.Body
	if response.Request != nil {
		c.destination = response.Request.URL // After a redirect, a legacy endpoint is relative to this.
	}
	return response, nil
}

// newBody returns a body that the transport knows to be in memory, and so sends in one write with the headers.
func (c *call) newBody() (io.ReadCloser, error) {
	return io.NopCloser(bytes.NewReader(c.body)), nil
}
