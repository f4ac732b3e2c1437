package oauth

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"loadout/internal/credential"
	"loadout/internal/model"
)

// The bounds on one request to a provider, and on its reply.
const (
	requestTimeout = 20 * time.Second
	maxReplyBytes  = 256 << 10
)

var errTooLarge = fmt.Errorf("its reply is larger than %d KiB", maxReplyBytes>>10)

// reply is a whole answer.
type reply struct {
	status int
	body   []byte
}

// read takes a response's body, and closes it.
func read(response *http.Response) (*reply, error) {
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	if err == nil && len(body) > maxReplyBytes {
		err = errTooLarge
	}
	return &reply{response.StatusCode, body}, err
}

// isTransient reports whether the status says that another try may fare better.
func (r *reply) isTransient() bool {
	return r.status >= http.StatusInternalServerError ||
		r.status == http.StatusTooManyRequests || r.status == http.StatusRequestTimeout
}

// providerCall carries one request to one of a provider's endpoints, and no further than that origin. It keeps the
// outcome, because the libraries' errors are hard to tell apart, and quote whole addresses and replies.
type providerCall struct {
	service  *Service
	provider *Provider
	// secrets are those that the request holds, which the provider may repeat.
	secrets []string
	// normalize, unless it is nil, corrects a reply before a library reads it.
	normalize func(http.Header, []byte) []byte

	// One of these is set once the request has been made.
	reply   *reply
	failure error
}

func (c *providerCall) client() *http.Client { return &http.Client{Transport: c} }

func (c *providerCall) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(request.Context(), requestTimeout)
	defer cancel()
	request = request.Clone(ctx)
	request.Header.Set("Accept", "application/json")
	// The transport repeats a request only if the provider cannot have seen it.
	response, err := c.service.transports.To(c.provider.Policy.to(request.URL)).RoundTrip(request)
	if err == nil {
		c.reply, err = read(response)
	}
	if err != nil {
		c.reply, c.failure = nil, unreachable(request.URL, err, c.quote)
		return nil, c.failure
	}
	body := c.reply.body
	if c.normalize != nil {
		body = c.normalize(response.Header, body)
	}
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return response, nil
}

func (c *providerCall) quote(text string) string { return quoting(hiding(c.secrets...))(text) }

func hiding(secrets ...string) *strings.Replacer {
	return credential.Redactor(&model.Connection{Sensitive: secrets})
}
