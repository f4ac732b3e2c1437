package api

import (
	"loadout/internal/model"
)

// @ID listAuditEvents
// @Summary List audit events
// @Description Every change and every launch, newest first: all with audit:view, and those of your projects with projects:admin. With server, the history of one server: its own events, and the changes seen in its pinned tools.
// @Tags Audit
// @Param filter query model.AuditFilter false "-"
// @Param page query model.PageQuery false "-"
// @Success 200 {object} model.Page[model.AuditEvent]
// @Router /audit-events [get]
func (a *api) listAuditEvents(
	r *request, filter model.AuditFilter, page model.PageQuery,
) (model.Page[model.AuditEvent], error) {
	return a.Access.AuditEvents(r.ctx, r.caller, filter, page)
}
