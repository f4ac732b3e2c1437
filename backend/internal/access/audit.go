package access

import (
	"context"
	"strings"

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
		places, err = auditedPlaces(caller, filter)
		return err
	})
	if err != nil {
		return model.Page[model.AuditEvent]{}, err
	}
	events, err := caller.Data.AuditEvents(ctx, places, filter, query)
	if err != nil {
		return events, err
	}
	if events.IsVoid(query) {
		events.Unknown, err = s.unknownOfEvents(ctx, caller, places, filter)
		return events, err
	}
	return events, describeTasks(ctx, caller, events.Items)
}

// unknownOfEvents lists the names in a filter that stand for nothing. The log alone knows a target, which may be gone.
func (s *Service) unknownOfEvents(
	ctx context.Context, caller *Caller, in model.PlaceSet, filter model.AuditFilter,
) (model.Faults, error) {
	named := Named{Place: filter.Place()}
	if filter.Actor != System.Name && !strings.HasPrefix(filter.Actor, "task:") {
		named.Users = []model.Pair{{Name: "actor", Value: filter.Actor}}
	}
	unknown, err := s.Unknown(ctx, caller, named)
	if err != nil || len(unknown) > 0 || filter.Server == "" && filter.Target == "" {
		return unknown, err
	}
	ever := model.AuditFilter{Target: filter.Target}
	if filter.Server != "" {
		ever = model.AuditFilter{Project: filter.Project, Environment: filter.Environment, Server: filter.Server}
	}
	events, err := caller.Data.AuditEvents(ctx, in, ever, model.PageQuery{Limit: 1})
	switch {
	case len(events.Items) > 0:
	case filter.Server != "":
		unknown.Addf("server", "no event is about a server %q on %s itself", filter.Server, filter.Place())
	default:
		unknown.Addf("target", "no event that you can see is about %q", filter.Target)
	}
	return unknown, err
}

// describeTasks says which task each event is about, since a reader of the log may not be one of tasks.
func describeTasks(ctx context.Context, caller *Caller, events []model.AuditEvent) error {
	kept, pruned, err := caller.Data.TasksOfEvents(ctx, events)
	for i := range events {
		event := &events[i]
		if task := kept[event.TaskID()]; task != nil {
			event.Task = &model.EventTask{Label: task.Label, User: task.User, Visible: caller.SeesTask(task)}
		} else {
			event.Task = pruned[event.TaskID()]
		}
	}
	return err
}

// auditedPlaces returns where the caller may read the log.
func auditedPlaces(caller *Caller, filter model.AuditFilter) (model.PlaceSet, error) {
	denied := caller.Require(model.Installation, model.ViewAudit)
	if denied == nil {
		return model.PlaceSet{Everywhere: true}, nil
	}
	switch places := caller.PlacesWith(model.AdministerProject, model.ViewAudit); {
	case filter.Project != "":
		return places, caller.Require(filter.Place().WholeProject(), model.AdministerProject, model.ViewAudit)
	case filter.Server != "": // It is the platform's.
		return places, denied
	case places.Everywhere:
		return model.PlaceSet{AllProjects: true}, nil
	case places.IsEmpty():
		return places, denied
	default:
		return places, nil
	}
}
