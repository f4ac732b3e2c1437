package client

import (
	"context"
	"net/http"

	"loadout/internal/model"
)

// ToolDrifts lists the pinned tools that a server now describes differently.
func (c *Client) ToolDrifts(ctx context.Context, server *model.Server) ([]model.ToolDrift, error) {
	path := serverRoute(server.Home, server.Name) + "/tool-drifts"
	page, err := call[model.Page[model.ToolDrift]](ctx, c, http.MethodGet, path, nil)
	if err != nil {
		return nil, err
	}
	return page.Items, nil
}
