package servertest

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"loadout/internal/api"
	"loadout/internal/model"
)

var httpClient = &http.Client{
	Transport:     &http.Transport{MaxIdleConnsPerHost: 64},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Client calls the API with one credential.
type Client struct {
	// Token is sent as a bearer token, and Cookie as the sign-in. Either may be empty.
	Token  string
	Cookie *http.Cookie
	// Email and ID are those of the user, when the client was made for one.
	Email, ID string

	server *Server
	t      testing.TB
}

// Object is a JSON object, for request bodies.
type Object = map[string]any

// With returns a client that sends a bearer token, or with "" no credential.
func (s *Server) With(token string) *Client { return &Client{Token: token, server: s, t: s.t} }

// Login signs in as a browser does.
func (s *Server) Login(email, password string) *Client {
	s.t.Helper()
	client := s.With("")
	reply := client.Must(http.StatusOK, "POST /auth/login", model.Login{Email: email, Password: password})
	cookie, err := http.ParseSetCookie(reply.Header.Get("Set-Cookie"))
	require.NoError(s.t, err)
	client.Cookie, client.Email, client.ID = cookie, email, As[model.Me](reply).ID
	return client
}

// Member creates a user who holds a role at a place, or with "" no role, and returns a client with their token.
func (s *Server) Member(role string, place model.Place) *Client {
	s.t.Helper()
	email := cmp.Or(role, "nobody") + "-" + strings.ToLower(rand.Text()[:8]) + "@example.com"
	user := As[model.User](s.Admin.Must(http.StatusCreated, "POST /users", model.UserSpec{Email: email, Service: true}))
	if role != "" {
		s.Admin.Must(http.StatusCreated, "POST /grants", model.GrantSpec{User: email, Role: role, Place: place})
	}
	reply := s.Admin.Must(http.StatusCreated, "POST /users/"+user.ID+"/tokens", model.TokenSpec{Name: "tests"})
	client := s.With(As[model.Token](reply).Token)
	client.Email, client.ID = user.Email, user.ID
	return client
}

// On returns the same credential, for another replica.
func (c Client) On(server *Server) *Client {
	c.server = server
	return &c
}

// In returns the same client, reporting to a subtest.
func (c Client) In(t testing.TB) *Client {
	c.t = t
	return &c
}

// Reply is a whole response.
type Reply struct {
	Status int
	Header http.Header
	Body   string
	t      testing.TB
}

// Try sends a request such as "GET /me", under the API's base path. A string body is sent as it is, and
// any other as JSON. headers are names and values in turn. It fails only if no reply arrives.
func (c *Client) Try(route string, body any, headers ...string) (*Reply, error) {
	c.t.Helper()
	var content []byte
	if text, ok := body.(string); ok {
		content = []byte(text)
	} else if body != nil {
		var err error
		if content, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, c.server.URL+api.BasePath+path, bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	if c.Cookie != nil {
		request.AddCookie(c.Cookie)
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	reply := &Reply{Status: response.StatusCode, Header: response.Header, Body: string(text), t: c.t}
	checkAgainstDocument(c.t, request, reply)
	return reply, nil
}

// Do is Try for a server that must answer.
func (c *Client) Do(route string, body any, headers ...string) *Reply {
	c.t.Helper()
	reply, err := c.Try(route, body, headers...)
	require.NoError(c.t, err, route)
	return reply
}

// Must is Do for a reply that must have a certain status.
func (c *Client) Must(status int, route string, body any, headers ...string) *Reply {
	c.t.Helper()
	reply := c.Do(route, body, headers...)
	require.Equal(c.t, status, reply.Status, "%s: %.2000s", route, reply.Body)
	return reply
}

// As decodes a reply.
func As[T any](reply *Reply) T {
	reply.t.Helper()
	var value T
	require.NoError(reply.t, json.Unmarshal([]byte(reply.Body), &value), "%.2000s", reply.Body)
	return value
}

// Get fetches a path that must answer 200, and decodes the reply.
func Get[T any](c *Client, path string) T {
	c.t.Helper()
	return As[T](c.Must(http.StatusOK, "GET "+path, nil))
}

// Launch launches a task that must be accepted.
func (c *Client) Launch(project string, request model.LaunchRequest) model.Task {
	c.t.Helper()
	return As[model.Task](c.Must(http.StatusCreated, "POST /projects/"+project+"/launch", request))
}

// Trust trusts and enables the server at a path, such as /mcp-servers/github, as it is now.
func (c *Client) Trust(path string) model.Server {
	c.t.Helper()
	request := model.TrustRequest{Digest: Get[model.Server](c, path).Digest, Enable: true}
	return As[model.Server](c.Must(http.StatusOK, "PUT "+path+"/trust", request))
}
