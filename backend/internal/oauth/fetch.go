package oauth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"loadout/internal/model"
	"loadout/internal/upstream"
)

// maxHops bounds the origins that the request for one document is passed between.
const maxHops = 3

// first returns the first document at some addresses that is what it should be, or nil. Many sites answer an unknown
// path with a page or a refusal, so it fails only if there is none and an address could not be asked.
func first[T any](ctx context.Context, d *discovery, addresses []string, wanted func(*T) bool) (*T, error) {
	var failure error
	for i, address := range addresses {
		if slices.Contains(addresses[:i], address) {
			continue
		}
		body, err := d.fetch(ctx, address)
		failure = cmp.Or(failure, err)
		var document T
		_ = json.Unmarshal(body, &document) // A field of another type stays empty, and the rest may do.
		if wanted(&document) {
			return &document, nil
		}
	}
	return nil, failure
}

// fetch returns what is at an address, or nil. Each origin that it is redirected to is judged anew.
func (d *discovery) fetch(ctx context.Context, address string) ([]byte, error) {
	for hops := 0; ; hops++ {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
		if err != nil || !upstream.SameOrigin(d.address, request.URL) {
			err = cmp.Or(d.check(address), err)
		}
		if err != nil {
			return nil, err
		}
		request.Header.Set("Accept", "application/json")
		response, err := d.send(request)
		if to, ok := redirectOf(err); ok && hops < maxHops {
			address = to.String()
			continue
		}
		var answer *reply
		if err == nil {
			answer, err = read(response)
		}
		switch {
		case errors.Is(err, errTooLarge):
			return nil, nil // It is some page.
		case err != nil:
			return nil, unreachable(request.URL, err, d.quote)
		case answer.isTransient():
			return nil, failf(ProviderUnavailable, "%s answered with status %d when it was asked for its OAuth "+
				"metadata. Try again shortly.", d.quote(model.Origin(address)), answer.status)
		case answer.status != http.StatusOK:
			return nil, nil
		}
		return answer.body, nil
	}
}

// send gives the definition's headers and client certificate to the server's own origin alone.
func (d *discovery) send(request *http.Request) (*http.Response, error) {
	conn := d.server
	if !upstream.SameOrigin(d.address, request.URL) {
		conn = d.policy.to(request.URL)
	}
	upstream.SetHeaders(request.Header, conn.Headers)
	return d.service.transports.To(conn).RoundTrip(request)
}

func redirectOf(err error) (*url.URL, bool) {
	if redirect, ok := errors.AsType[*upstream.RedirectError](err); ok {
		return redirect.To, true
	}
	return nil, false
}
