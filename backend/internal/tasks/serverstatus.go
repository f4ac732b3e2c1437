package tasks

import (
	"cmp"
	"context"

	"loadout/internal/access"
	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/store"
)

// Failure is why a task got no answer from a server. Its message must have been redacted.
type Failure struct {
	Reason, Message string
	// Summary, if set, is the message for those who may not see the task. It has nothing that the task could have had
	// the server repeat.
	Summary string
	// OnlyTask says that the server itself may be well, as when it waits for a sign-in, so its health is left alone.
	OnlyTask bool
}

// RecordSuccess notes that a server has answered a task. Like RecordFailure, it never waits.
func (s *Service) RecordSuccess(live *Live, server ServerID) {
	s.contacts.add(live.Task.UserID, server.contact(live.Task))
}

// RecordFailure notes that a server has failed a task.
func (s *Service) RecordFailure(live *Live, server ServerID, failure Failure) {
	contact := server.contact(live.Task)
	contact.State, contact.Reason = model.ServerFailed, failure.Reason
	contact.Message = model.ShortenStatus(credential.Printable(failure.Message))
	contact.Summary = model.ShortenStatus(credential.Printable(cmp.Or(failure.Summary, failure.Message)))
	if failure.OnlyTask {
		contact.Health = store.HealthKey{}
	}
	s.contacts.add(live.Task.UserID, contact)
}

// contact returns a task's success with the server at this moment.
func (id ServerID) contact(task *model.Task) store.Contact {
	health := store.HealthKey{Server: id.name, Fingerprint: id.fingerprint, Project: task.Project}
	if id.direct {
		health.UserID = task.LaunchedByID // The host is theirs, and says nothing about anyone else's.
	}
	return store.Contact{
		TaskID: task.ID, ServerStatus: model.ServerStatus{Ref: id.ref, State: model.ServerConnected},
		Required: id.required, At: model.Now(), Health: health,
	}
}

// ReportServers takes a task's word for the state of its direct servers, whose traffic Loadout does not see.
func (s *Service) ReportServers(ctx context.Context, token, id string, report model.ServerStatusReport) error {
	live, err := s.admitNow(ctx, token, id)
	if err != nil {
		return err
	}
	faults := report.Validate()
	if len(faults) > 0 {
		return faults.Err()
	}
	opened, err := s.Open(ctx, live)
	if err != nil {
		return err
	}
	servers := make([]*model.ResolvedServer, len(report.Items))
	for i, item := range report.Items {
		server := opened.Snapshot.Server(item.Ref)
		servers[i] = server
		if server == nil || server.Delivery != model.Direct || !opened.Snapshot.Gives(live.Node, server) {
			faults.Addf(model.Index("items", i)+".ref", "this token opens no direct server %s", item.Ref)
		}
	}
	if len(faults) > 0 {
		return faults.Err()
	}
	for i, item := range report.Items {
		if server := opened.ServerID(servers[i]); item.State == model.ServerConnected {
			s.RecordSuccess(live, server)
		} else {
			message := opened.redact(item.Message, servers[i], token)
			s.RecordFailure(live, server, Failure{Reason: item.Reason, Message: message})
		}
	}
	return nil
}

// redact hides what a direct server was given, what its process inherits from the task, and whatever else looks like
// a credential.
func (o *OpenSnapshot) redact(message string, server *model.ResolvedServer, token string) string {
	delivered, err := credential.Deliver(&server.Definition, o.Values(server, nil))
	if err != nil {
		return "" // It is not known what to hide.
	}
	conn := model.Connection{URL: delivered.URL, Sensitive: append(credential.SensitiveInTask(&delivered, nil), token)}
	for _, pin := range server.Secrets {
		conn.Sensitive = append(conn.Sensitive, o.versions[pin.VersionID])
	}
	for _, exposed := range o.Snapshot.Secrets {
		if value := o.versions[exposed.VersionID]; len(value) <= len(message) {
			conn.Sensitive = append(conn.Sensitive, value)
		}
	}
	return credential.MaskProse(credential.Redactor(&conn).Replace(message))
}

// addServerStatus gives a task, which has its snapshot, the status of each of its servers.
func addServerStatus(ctx context.Context, data store.Reader, task *model.Task) error {
	used, err := data.ServerStatuses(ctx, task.ID)
	if err != nil {
		return err
	}
	task.ServerStatus = make([]model.ServerStatus, len(task.Snapshot.Servers))
	for i := range task.Snapshot.Servers {
		server := &task.Snapshot.Servers[i]
		status, isUsed := used[server.Ref]
		if !isUsed {
			status = model.ServerStatus{Ref: server.Ref, State: model.ServerUnused}
		}
		if task.ServerStatus[i] = status; server.Required && status.State == model.ServerFailed {
			task.FailedServers = append(task.FailedServers, server.Ref)
		}
	}
	return nil
}

// warnings lists the failing servers of a snapshot. They are advice, so a launch goes without if they cannot be read.
func (s *Service) warnings(ctx context.Context, caller *access.Caller, snapshot *model.Snapshot) []model.HealthWarning {
	health, err := caller.Data.Health(ctx, snapshot.Project)
	if err != nil {
		s.log.Warn("could not read the health of a launch's servers", "error", err)
	}
	return health.Warnings(snapshot, caller.User.ID)
}
