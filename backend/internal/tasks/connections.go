package tasks

import (
	"context"

	"loadout/internal/model"
	"loadout/internal/resolve"
	"loadout/internal/store"
)

// MayUseConnection reports whether the connection that a server of a task names is there, and is the task's to use.
// It answers yes from memory, which is as new as the last Sync.
func (s *Service) MayUseConnection(ctx context.Context, task *model.Task, server *model.ResolvedServer) (bool, error) {
	connection, err := connectionOf(ctx, s.store.Reader, task, server)
	if connection != nil || err != nil {
		return err == nil, err
	}
	// It may just have been connected or allowed through another replica.
	if err := s.store.Sync(ctx); err != nil {
		return false, err
	}
	connection, err = connectionOf(ctx, s.store.Reader, task, server)
	return connection != nil, err
}

// connectionOf looks only among those of the task's own user or environment, whatever its snapshot says.
func connectionOf(
	ctx context.Context, data store.Reader, task *model.Task, server *model.ResolvedServer,
) (*model.OAuthConnection, error) {
	owner := model.Owner{UserID: task.UserID}
	if server.OAuth.Account == model.SharedAccount {
		owner = model.Owner{Place: task.Place()}
	} else if task.IsOnBehalf() {
		if person, err := data.Person(ctx, task.UserID); err != nil || !person.Delegations[task.Project] {
			return nil, err
		}
	}
	connections, err := data.Connections(ctx, owner)
	return connections[server.ConnectionID], err
}

// SignInReason says who must connect to a server of a task, and why.
func (s *Service) SignInReason(
	ctx context.Context, task *model.Task, server *model.ResolvedServer,
) (model.Reason, error) {
	return signInReason(ctx, s.store.Reader, task, server)
}

func signInReason(
	ctx context.Context, data store.Reader, task *model.Task, server *model.ResolvedServer,
) (model.Reason, error) {
	connection, err := connectionOf(ctx, data, task, server)
	if err != nil {
		return model.Reason{}, err
	}
	c := resolve.Context{Project: &resolve.Project{}, Environment: &resolve.Environment{}}
	c.Project.Name, c.Environment.Name = task.Project, task.Environment
	if task.IsOnBehalf() {
		c.Person, err = data.Person(ctx, task.UserID)
		c = c.OnBehalf()
	}
	return c.SignInReason(server, connection), err
}

// addWaiting lists the servers of an active task, which has its snapshot, for which someone has to connect again.
func addWaiting(ctx context.Context, data store.Reader, task *model.Task) error {
	if task.Status.IsFinal() {
		return nil
	}
	for i := range task.Snapshot.Servers {
		server := &task.Snapshot.Servers[i]
		if !server.OAuth.NeedsSignIn() {
			continue
		}
		connection, err := connectionOf(ctx, data, task, server)
		if err != nil {
			return err
		}
		if connection != nil && connection.Status == model.Connected {
			continue
		}
		reason, err := signInReason(ctx, data, task, server)
		if err != nil {
			return err
		}
		task.Waiting = append(task.Waiting, model.Omission{Ref: server.Ref, Reasons: []model.Reason{reason}})
	}
	return nil
}
