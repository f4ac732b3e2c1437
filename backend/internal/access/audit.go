package access

import (
	"context"

	"loadout/internal/model"
)

// AuditEvents lists every event for a holder of audit:view, and their projects' events for project admins.
func (s *Service) AuditEvents(
	ctx context.Context, caller *Caller, filter model.AuditFilter, query model.PageQuery,
) (model.Page[model.AuditEvent], error) {
	if err := filter.Validate().Err(); err != nil {
		return model.Page[model.AuditEvent]{}, err
	}
	var places model.PlaceSet
	err := caller.Check(func(caller *Caller) (err error) {
		places, err = auditedPlaces(caller, filter.Project)
		return err
	})
	if err != nil {
		return model.Page[model.AuditEvent]{}, err
	}
	return caller.Data.AuditEvents(ctx, places, filter, query)
}

// auditedPlaces returns where the caller may read the log. project is the one that they ask for, if any.
func auditedPlaces(caller *Caller, project string) (model.PlaceSet, error) {
	denied := caller.Require(model.Installation, model.ViewAudit)
	if denied == nil {
		return model.PlaceSet{Everywhere: true}, nil
	}
	switch places := caller.PlacesWith(model.AdministerProject, model.ViewAudit); {
	case project != "":
		return places, caller.Require(model.Place{Project: project}, model.AdministerProject, model.ViewAudit)
	case places.Everywhere:
		return model.PlaceSet{AllProjects: true}, nil
	case places.IsEmpty():
		return places, denied
	default:
		return places, nil
	}
}
