// Package client calls Loadout's API. A refusal by the server is returned as a *model.Problem.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"loadout/internal/model"
)

// ErrUnreachable is wrapped by the errors of requests that got no answer from Loadout.
var ErrUnreachable = errors.New("cannot reach Loadout")

const (
	timeout = time.Minute
	// testTimeout is for a connection test, where a server has its startup timeout up to three times:
	// for each of two starts, and to list its tools.
	testTimeout = 3*model.MaxStartupSeconds*time.Second + timeout
)

// Client calls one server with one credential.
type Client struct {
	url    string
	header http.Header
	http   http.Client
	// renewable, if set, gives each request its token.
	renewable Renewable
	// Notify, if set, is given each thing that the server says of a change's effects.
	Notify func(notice string)
}

// New returns a client for the server at address. The token is an API token or a task token, or empty.
func New(address, token string) (*Client, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || model.Origin(parsed.String()) == "" || parsed.User != nil || parsed.RawQuery != "" {
		return nil, errors.New("the server's URL must look like https://loadout.example.com")
	}
	// A redirect would turn a POST into a GET, or take a secret in a body elsewhere.
	noRedirects := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	anonymous := &Client{
		url:    strings.TrimSuffix(strings.TrimRight(parsed.String(), "/"), basePath),
		header: http.Header{},
		http:   http.Client{Timeout: timeout, CheckRedirect: noRedirects},
	}
	if token == "" {
		return anonymous, nil
	}
	return anonymous.WithToken(token), nil
}

const basePath = "/api/v1"

// URL returns the server's address.
func (c *Client) URL() string { return c.url }

// CloseIdleConnections makes the next request connect afresh.
func (c *Client) CloseIdleConnections() { c.http.CloseIdleConnections() }

// WithToken returns a client with another credential, which shares this one's connections.
func (c *Client) WithToken(token string) *Client {
	other := c.with("Authorization", "Bearer "+strings.TrimSpace(token))
	other.renewable = nil
	return other
}

// Renewable is a credential that may find a better token when its own is refused. It must be safe for concurrent use.
type Renewable interface {
	Token() string
	// Renew returns nil if the request is to be sent again, and otherwise its error.
	Renew(ctx context.Context, refused string, problem *model.Problem) error
}

// WithRenewable is WithToken for such a credential.
func (c *Client) WithRenewable(credential Renewable) *Client {
	other := *c
	other.renewable = credential
	return &other
}

func (c *Client) with(header, value string) *Client {
	other := *c
	other.header = c.header.Clone()
	other.header.Set(header, value)
	return &other
}

// Send makes any request below the API's base path, and decodes the reply into result unless that is nil.
func (c *Client) Send(ctx context.Context, method, path string, body, result any) error {
	_, err := c.do(ctx, method, path, body, result)
	return err
}

// call sends a request and decodes its reply as a T.
func call[T any](ctx context.Context, c *Client, method, path string, body any) (*T, error) {
	var result T
	if err := c.Send(ctx, method, path, body, &result); err != nil {
		return nil, err
	}
	return &result, nil
}

// do sends a request, decodes any reply into result, and returns its headers.
func (c *Client) do(ctx context.Context, method, path string, body, result any) (http.Header, error) {
	for c.renewable != nil {
		token := c.renewable.Token()
		header, err := c.WithToken(token).doOnce(ctx, method, path, body, result)
		problem, refused := errors.AsType[*model.Problem](err)
		if !refused {
			return header, err
		}
		if err := c.renewable.Renew(ctx, token, problem); err != nil {
			return nil, err
		}
	}
	return c.doOnce(ctx, method, path, body, result)
}

func (c *Client) doOnce(ctx context.Context, method, path string, body, result any) (http.Header, error) {
	var encoded bytes.Buffer
	if body != nil {
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false) // Escapes would count against the server's size limit.
		if err := encoder.Encode(body); err != nil {
			return nil, fmt.Errorf("encode the request: %w", err)
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.url+basePath+path, &encoded)
	if err != nil {
		return nil, fmt.Errorf("make the request: %w", err)
	}
	request.Header = c.header.Clone()
	request.Header.Set("Content-Type", "application/json")
	sender := c.http
	if strings.HasSuffix(request.URL.Path, "/test") {
		sender.Timeout = testTimeout
	}
	reply, err := sender.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w at %s: %w", ErrUnreachable, c.url, errors.Unwrap(err))
	}
	defer reply.Body.Close()
	if c.Notify != nil {
		for _, notice := range reply.Header.Values(model.NoticeHeader) {
			c.Notify(notice)
		}
	}

	problem := &model.Problem{}
	switch decoder := json.NewDecoder(reply.Body); {
	case reply.StatusCode == http.StatusNoContent:
		return reply.Header, nil
	case reply.StatusCode < http.StatusMultipleChoices && decoder.Decode(&result) == nil:
		return reply.Header, nil
	case reply.StatusCode >= http.StatusBadRequest && decoder.Decode(problem) == nil && problem.Code != "":
		return nil, problem
	case reply.Header.Get("Location") != "":
		return nil, fmt.Errorf("%w at %s: it redirects to %s, so use that server's URL",
			ErrUnreachable, c.url, reply.Header.Get("Location"))
	default:
		return nil, fmt.Errorf("%w at %s: the answer (%s) is not from its API", ErrUnreachable, c.url, reply.Status)
	}
}

// list follows a list's pages until it has limit items or, if limit is 0, all of them.
func list[T any](ctx context.Context, c *Client, path string, query url.Values, limit int) ([]T, error) {
	items := []T{}
	for {
		size := model.MaxPageSize
		if limit > 0 {
			size = min(size, limit-len(items))
		}
		query.Set("limit", fmt.Sprint(size))
		page, err := call[model.Page[T]](ctx, c, http.MethodGet, path+"?"+query.Encode(), nil)
		if err != nil {
			return nil, err
		}
		items = append(items, page.Items...)
		if page.NextCursor == "" || limit > 0 && len(items) >= limit {
			return items, unknownNames(page.Unknown)
		}
		query.Set("cursor", page.NextCursor)
	}
}

// unknownNames makes an error of the filters that name nothing, so that a misspelling does not pass for an empty list.
func unknownNames(unknown []model.FieldError) error {
	var errs []error
	for _, name := range unknown {
		errs = append(errs, errors.New(name.Message))
	}
	return errors.Join(errs...)
}

// route joins path segments, which stay segments whatever they hold.
func route(segments ...string) string {
	var path strings.Builder
	for _, segment := range segments {
		path.WriteString("/" + url.PathEscape(segment))
	}
	return path.String()
}

// parameters makes a query of the values that are set.
func parameters(values map[string]string) url.Values {
	query := url.Values{}
	for name, value := range values {
		if value != "" {
			query.Set(name, value)
		}
	}
	return query
}

// timeParameter spells a time for parameters, which leaves the zero time out.
func timeParameter(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}

// HasStatus reports whether err is a refusal with the given HTTP status.
func HasStatus(err error, status int) bool {
	problem, ok := errors.AsType[*model.Problem](err)
	return ok && problem.Status == status
}

// HasCode reports whether err is a refusal with the given code.
func HasCode(err error, code string) bool {
	problem, ok := errors.AsType[*model.Problem](err)
	return ok && problem.Code == code
}
