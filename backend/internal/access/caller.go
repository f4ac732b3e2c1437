package access

import (
	"loadout/internal/model"
	"loadout/internal/store"
)

// Request is what a caller asks of any change, beside its content.
type Request struct {
	ID string
	// DryRun checks a change and stores nothing.
	DryRun bool
	// Idempotency is nil unless the request has an idempotency key.
	Idempotency *Idempotency
}

// Caller is a member acting through one credential, in one request.
type Caller struct {
	Member
	// Data is what the caller's use cases read. Within an operation, it includes what the change has written so far.
	Data    store.Reader
	Request Request

	credential *store.Credential
}

// Me describes the caller.
func (c *Caller) Me() model.Me {
	return model.Me{
		ID: c.User.ID, Email: c.User.Email, Name: c.User.Name, Service: c.User.Service,
		Permissions: c.Permissions(model.Installation), PermissionsAnywhere: c.permissionsAnywhere(),
		HasGrants: c.HasGrants(), HasPassword: c.holder.hasPassword,
	}
}

// Topics covers everything that decides what the caller may do.
func (c *Caller) Topics() []store.Topic {
	return []store.Topic{store.RolesTopic, store.UserTopic(c.User.Email), store.TokenTopic(c.credential.Hash)}
}

// Actor returns the caller as the actor of something that they have been allowed to do.
func (c *Caller) Actor() Actor { return Actor{c.User.Email, c.Request} }

// The permissions that show everyone's tasks, and one's own.
var (
	showAnyTask  = []model.Permission{model.ViewAnyTask, model.RevokeAnyTask}
	showOwnTasks = []model.Permission{model.ViewProjects, model.CreateTasks}
)

// SeesTasks reports whether the caller may see their own tasks at a place, or else other people's.
func (c *Caller) SeesTasks(place model.Place, own bool) bool {
	return own && c.CanAny(place, showOwnTasks...) || c.CanAny(place, showAnyTask...)
}

// ExchangedHash returns the hash of the caller's token if it was given for an OIDC token, and otherwise "".
func (c *Caller) ExchangedHash() string {
	if c.credential.Kind != model.ExchangedToken {
		return ""
	}
	return c.credential.Hash
}
