package client

import (
	"context"

	"loadout/internal/model"
)

// AuditEvents lists the events that a filter and a search keep, newest first: at most limit, or all if that is 0.
func (c *Client) AuditEvents(
	ctx context.Context, filter model.AuditFilter, search string, limit int,
) ([]model.AuditEvent, error) {
	query := parameters(map[string]string{
		"project": filter.Project, "environment": filter.Environment, "actor": filter.Actor, "action": filter.Action,
		"target": filter.Target, "server": filter.Server, "q": search,
		"since": timeParameter(filter.Since), "until": timeParameter(filter.Until),
	})
	return list[model.AuditEvent](ctx, c, "/audit-events", query, limit)
}
