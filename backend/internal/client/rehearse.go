package client

import (
	"context"
	"strings"

	"loadout/internal/model"
)

// Rehearse makes the dry run of a save. It returns the effects, and a client whose save is held to them.
func (c *Client) Rehearse(ctx context.Context, method, path string, body any) (*model.Effects, *Client, error) {
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	quiet := c.with("Prefer", "return=representation")
	quiet.Notify = nil
	var report struct{ Effects model.Effects }
	header, err := quiet.do(ctx, method, path+separator+"dryRun=true", body, &report)
	if err != nil {
		return nil, nil, err
	}
	return &report.Effects, c.with(model.BasisHeader, header.Get(model.BasisHeader)), nil
}
