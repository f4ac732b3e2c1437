package gateway

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
)

// maxSends bounds how often a request that is refused for its token goes out. Only one of them can follow a refresh for
// its own sake, but the token may be replaced for others' while it is on its way.
const maxSends = 5

// send adds the route's credentials to the request that was checked, and gives it to the route's upstream.
// If the server refuses a token and there is a better one, it does that again: a server acts on no such request.
func (c *call) send() (*http.Response, error) {
	c.setDeadline()
	auth, err := c.route.credentials.authorize(c.ctx, c.live.Task)
	if err != nil {
		return nil, fmt.Errorf("getting the credentials for %s: %w", c.route.ref, err)
	}
	c.auth = *auth
	request := c.newRequest()
	c.startTimers()
	for sends := 1; ; sends++ {
		response, err := c.sendOnce(request)
		if err != nil {
			return nil, err
		}
		if sends < maxSends {
			auth, err = c.route.credentials.review(c.ctx, c.live.Task, c.auth.token, response)
		}
		if err != nil {
			return nil, fmt.Errorf("renewing the credentials for %s: %w", c.route.ref, err)
		}
		if auth == nil || sends == maxSends {
			c.upload.answer()
			return response, nil
		}
		_ = response.Body.Close()      // Nothing is read from it.
		request = request.Clone(c.ctx) // The transport may still be reading the last one.
		c.auth = *auth
	}
}

func (c *call) newRequest() *http.Request {
	request := (&http.Request{Method: c.request.Method, URL: c.destination, Header: c.header}).WithContext(c.ctx)
	if c.body.data == nil {
		return request
	}
	request.Header["Content-Type"] = ofJSON // With the client's own charset the server could read other text.
	request.ContentLength = int64(len(c.body.data))
	if c.body.isLarge {
		c.upload, c.body = newUpload(c.body, c.evict), buffer{}
		request.GetBody = c.upload.open
	} else {
		request.GetBody = inMemory(c.body.data)
	}
	return request
}

func (c *call) sendOnce(request *http.Request) (_ *http.Response, err error) {
	if request.GetBody != nil {
		if request.Body, err = request.GetBody(); err != nil {
			return nil, errBusy // The server has refused it, and its room was needed meanwhile.
		}
	}
	c.authorize(request.Header)
	response, err := c.route.upstream.RoundTrip(request)
	if err != nil {
		return nil, c.noReply(err)
	}
	if c.upstreamBody = response.Body; response.StatusCode/100 == 4 {
		c.upload.keep()
	}
	return response, nil
}

// inMemory opens a body that the transport knows to be in memory, and so sends in one write with the headers.
func inMemory(body []byte) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
}
