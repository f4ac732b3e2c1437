package client

import (
	"context"
	"net/http"

	"loadout/internal/model"
)

// Me describes the owner of the client's token.
func (c *Client) Me(ctx context.Context) (*model.Me, error) {
	return call[model.Me](ctx, c, http.MethodGet, "/me", nil)
}

// TokenByPassword signs in for just as long as it takes to create an API token.
func (c *Client) TokenByPassword(ctx context.Context, login model.Login, spec model.TokenSpec) (*model.Token, error) {
	header, err := c.do(ctx, http.MethodPost, "/auth/login", login, nil)
	if err != nil {
		return nil, err
	}
	carrier := http.Request{Header: http.Header{}}
	for _, cookie := range (&http.Response{Header: header}).Cookies() {
		carrier.AddCookie(cookie)
	}
	session := c.with("Cookie", carrier.Header.Get("Cookie"))
	token, err := call[model.Token](ctx, session, http.MethodPost, "/tokens", spec)
	// A failure does no harm: nobody holds the cookie any more, and it expires.
	_ = session.Send(ctx, http.MethodPost, "/auth/logout", nil, nil)
	return token, err
}

// DeleteToken revokes one of the caller's API tokens.
func (c *Client) DeleteToken(ctx context.Context, id string) error {
	return c.Send(ctx, http.MethodDelete, route("tokens", id), nil, nil)
}
