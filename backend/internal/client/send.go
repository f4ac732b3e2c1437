package client

import "context"

// Send makes any request below the API's base path, and decodes the reply into result unless that is nil.
func (c *Client) Send(ctx context.Context, method, path string, body, result any) error {
	_, err := c.do(ctx, method, path, body, result)
	return err
}
