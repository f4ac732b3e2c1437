package upstream

import (
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"loadout/internal/model"
)

const maxRedirects = 5

// ErrEncoding says that a reply cannot be decompressed.
var ErrEncoding = errors.New("its reply is compressed in a way that cannot be read")

// RedirectError says that a server sent a request somewhere that its credentials and body cannot follow.
type RedirectError struct {
	// To may hold a credential, so Error leaves it out.
	To  *url.URL
	Why string
}

func (e *RedirectError) Error() string { return e.Why }

// IsOwn reports whether an address is the server's own, so that its credentials may go there.
func IsOwn(conn *model.Connection, address *url.URL) bool {
	return address.User == nil && model.Origin(address.String()) == model.Origin(conn.URL)
}

// Send adds the connection's headers to a request, follows redirects within its origin, and decompresses the reply.
// The gateway and the connection test both use it, so a server that passes the test works for tasks.
// It changes the request, which needs GetBody if it has a body.
func (t *Transports) Send(conn *model.Connection, request *http.Request) (*http.Response, error) {
	request.Header.Set("Accept-Encoding", "identity")
	for _, header := range conn.Headers {
		request.Header.Set(header.Name, header.Value)
	}
	for redirects := 0; ; redirects++ {
		if !IsOwn(conn, request.URL) {
			return nil, &RedirectError{request.URL, "points to another origin"}
		}
		response, err := t.pool(conn.Trusted).RoundTrip(request)
		if err != nil {
			return nil, err
		}
		next, err := response.Location()
		if err != nil || response.StatusCode/100 != 3 {
			return decompressed(response)
		}
		response.Body.Close()
		keepsMethod := response.StatusCode == http.StatusTemporaryRedirect || response.StatusCode == http.StatusPermanentRedirect
		switch {
		case redirects == maxRedirects:
			return nil, &RedirectError{next, "redirects again and again"}
		case !keepsMethod && request.Method != http.MethodGet:
			return nil, &RedirectError{next, "redirects with a status that drops the request's body"}
		}
		if request, err = resend(request, next); err != nil {
			return nil, err
		}
	}
}

func resend(request *http.Request, to *url.URL) (_ *http.Request, err error) {
	again := *request
	again.URL, again.Host = to, ""
	if request.GetBody != nil {
		again.Body, err = request.GetBody()
	}
	return &again, err
}

// decompressed undoes the compression of a server that uses it without being asked.
func decompressed(response *http.Response) (*http.Response, error) {
	coding := strings.ToLower(response.Header.Get("Content-Encoding"))
	if coding == "" || coding == "identity" || response.ContentLength == 0 {
		return response, nil
	}
	if coding == "gzip" {
		if plain, err := gzip.NewReader(response.Body); err == nil {
			response.ContentLength, response.Body = -1, struct {
				io.Reader
				io.Closer
			}{plain, response.Body}
			return response, nil
		}
	}
	response.Body.Close()
	return nil, ErrEncoding
}
