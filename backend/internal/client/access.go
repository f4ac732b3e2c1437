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
