package client

import (
	"context"
	"net/http"
	"strconv"

	"loadout/internal/model"
)

// Calls returns one page of the call log.
func (c *Client) Calls(ctx context.Context, query model.CallQuery) (*model.CallResults, error) {
	values := parameters(map[string]string{
		"project": query.Project, "environment": query.Environment, "user": query.User, "task": query.Task,
		"server": query.Server, "tool": query.Tool, "outcome": query.Outcome,
		"since": timeParameter(query.Since), "until": timeParameter(query.Until),
		"limit": strconv.Itoa(query.Page().Size()), "cursor": query.Cursor, "after": query.After,
	})
	page, err := call[model.CallResults](ctx, c, http.MethodGet, "/calls?"+values.Encode(), nil)
	if err != nil {
		return nil, err
	}
	return page, unknownNames(page.Unknown)
}

// EachCallPage hands over the calls that a filter keeps, newest first and a page at a time: at most limit, or all
// if that is 0. It returns the position from which to follow the log.
func (c *Client) EachCallPage(
	ctx context.Context, filter model.CallFilter, limit int, use func([]model.Call) error,
) (position string, err error) {
	query := model.CallQuery{CallFilter: filter, Limit: model.MaxPageSize}
	for count := 0; ; {
		if limit > 0 {
			query.Limit = min(query.Limit, limit-count)
		}
		page, err := c.Calls(ctx, query)
		if err != nil {
			return "", err
		}
		if query.Cursor == "" {
			position = page.Position
		}
		count, query.Cursor = count+len(page.Items), page.NextCursor
		if err := use(page.Items); err != nil || page.NextCursor == "" || limit > 0 && count >= limit {
			return position, err
		}
	}
}
