package worker

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"loadout/internal/budget"
	"loadout/internal/model"
)

// remote is a separate worker, at one address of its URL.
type remote struct {
	url       *url.URL
	token     string
	transport *http.Transport
}

// errNotReached marks a request that the worker cannot have got.
var errNotReached = errors.New("it is not reached")

func newRemote(base *url.URL, address, token string) *remote {
	dialer := &net.Dialer{Timeout: pollTimeout, KeepAliveConfig: net.KeepAliveConfig{
		Enable: true, Idle: 5 * time.Second, Interval: 2 * time.Second, Count: 3,
	}}
	return &remote{url: base, token: token, transport: &http.Transport{
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, fmt.Errorf("%w: %w", errNotReached, err)
			}
			return conn, nil
		},
		MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute, DisableCompression: true,
	}}
}

// serve sends the command only when the worker has to start it.
func (r *remote) serve(request *http.Request, command *Command) (*http.Response, error) {
	response, err := r.forward(request, command.digest, nil)
	if failure, ok := errors.AsType[*Error](err); ok && failure.Reason == unknownCommand {
		return r.forward(request, command.digest, command.encode())
	}
	return response, err
}

func (r *remote) forward(original *http.Request, digest string, command []byte) (_ *http.Response, err error) {
	request := original.Clone(original.Context())
	request.URL = r.at("/mcp/" + digest)
	if request.GetBody = withPrefix(command, original.GetBody); request.GetBody != nil {
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	if command != nil {
		request.ContentLength += int64(len(command))
		request.Header.Set(commandHeader, strconv.Itoa(len(command)))
	}
	return r.roundTrip(request)
}

func withPrefix(prefix []byte, open func() (io.ReadCloser, error)) func() (io.ReadCloser, error) {
	if prefix == nil {
		return open
	}
	return func() (io.ReadCloser, error) {
		body, err := open()
		return io.NopCloser(io.MultiReader(bytes.NewReader(prefix), body)), err
	}
}

func (r *remote) at(path string) *url.URL {
	return &url.URL{Scheme: r.url.Scheme, Host: r.url.Host, Path: path}
}

func (r *remote) roundTrip(request *http.Request) (*http.Response, error) {
	request.Header.Set("Authorization", "Bearer "+r.token)
	response, err := r.transport.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusUnauthorized && response.StatusCode != failureStatus {
		return response, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusUnauthorized {
		return nil, fmt.Errorf("%w: it refuses LOADOUT_WORKER_TOKEN", errNotReached)
	}
	failure := new(Error)
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(failure) != nil || failure.Reason == "" {
		return nil, errors.New("it answered " + response.Status)
	}
	return nil, failure
}

// ask makes one of the worker's other requests.
func ask[Out any](ctx context.Context, r *remote, path string, in any) (out Out, err error) {
	body, _ := json.Marshal(in) // These types always encode.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.at(path).String(), bytes.NewReader(body))
	if err != nil {
		return out, err
	}
	response, err := r.roundTrip(request)
	if err != nil {
		return out, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || response.ContentLength < 0 {
		return out, fmt.Errorf("it answered %s, and not as a worker does", response.Status)
	}
	const copies = 4
	if err := budget.Claim(ctx, copies*int(response.ContentLength)); err != nil {
		return out, err
	}
	return out, json.NewDecoder(response.Body).Decode(&out)
}

func (r *remote) status(ctx context.Context) (status, error) {
	return ask[status](ctx, r, "/status", struct{}{})
}

func (r *remote) end(ctx context.Context, gone Dependencies) error {
	_, err := ask[struct{}](ctx, r, "/end", gone)
	return err
}

func (r *remote) report(ctx context.Context, server string) (Report, error) {
	return ask[Report](ctx, r, "/report", server)
}

func (r *remote) test(ctx context.Context, command *Command) (model.TestResult, error) {
	return ask[model.TestResult](ctx, r, "/test", command)
}
