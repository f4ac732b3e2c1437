package access

import (
	"context"

	"loadout/internal/model"
)

// AuditEvents lists every event for a holder of audit:view, and their projects' events for project admins.
func (s *Service) AuditEvents(ctx context.Context, caller *Caller, filter model.AuditFilter, query model.PageQuery) (events model.Page[model.AuditEvent], err error) {
	reach := model.Reach{Everywhere: true}
	if denied := caller.Require(model.Installation, model.ViewAudit); denied != nil {
		reach = caller.Reach(model.AdministerProject, model.ViewAudit)
		switch {
		case filter.Project != "":
			if err := caller.Require(model.Place{Project: filter.Project}, model.AdministerProject, model.ViewAudit); err != nil {
				return events, err
			}
		case reach.Everywhere:
			reach = model.Reach{AllProjects: true}
		case len(reach.Places) == 0:
			return events, denied
		}
	}
	return s.store.AuditEvents(ctx, reach, filter, query)
}
