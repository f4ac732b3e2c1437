package model

import (
	"cmp"
	"slices"
	"time"
)

// TaskStatus is the stage of a task's life.
type TaskStatus string

// A task is active, or lapsed while its lease is not renewed, until it has one of the final statuses.
const (
	Active  TaskStatus = "active"
	Lapsed  TaskStatus = "lapsed"
	Ended   TaskStatus = "ended"
	Revoked TaskStatus = "revoked"
	Expired TaskStatus = "expired"
)

// TaskStatuses lists every status.
var TaskStatuses = []TaskStatus{Active, Lapsed, Ended, Revoked, Expired}

// IsFinal reports whether a task with the status has finished.
func (s TaskStatus) IsFinal() bool { return s != Active && s != Lapsed }

// Stored returns the status as it is stored. Lapsed is not: it follows from the time.
func (s TaskStatus) Stored() TaskStatus {
	if s == Lapsed {
		return Active
	}
	return s
}

const (
	// MaxLeaseSeconds is the length of the longest lease.
	MaxLeaseSeconds = 300
	// MaxLapse is how long a lapsed lease can be taken up. Then its task is ended.
	MaxLapse = 24 * time.Hour
	// LeaseLapsed is the code with which the token of a lapsed task is refused.
	LeaseLapsed = "lease_lapsed"
)

// Task is one launch. Its row is also the audit record of that launch.
type Task struct {
	ID          string     `json:"id" example:"019b7d3a-6f10-7c52-8d1e-3f5a9c0b2e47"`
	Status      TaskStatus `json:"status"`
	Project     string     `json:"project" example:"shop"`
	Environment string     `json:"environment" example:"default"`
	Agent       Agent      `json:"agent"`
	Label       string     `json:"label"`
	// User is the email of the person whose task it is.
	User   string `json:"user" example:"dev@example.com"`
	UserID string `json:"-"`
	// LaunchedBy is the email of the caller that launched it.
	LaunchedBy     string     `json:"launchedBy"`
	LaunchedByID   string     `json:"-"`
	SnapshotDigest string     `json:"snapshotDigest"`
	CreatedAt      time.Time  `json:"createdAt" format:"date-time"`
	ExpiresAt      time.Time  `json:"expiresAt" format:"date-time"`
	FinishedAt     *time.Time `json:"finishedAt,omitempty" format:"date-time"`
	// LeaseExpiresAt is when the token stops working unless the lease is renewed. A task may have no lease.
	LeaseExpiresAt *time.Time `json:"leaseExpiresAt,omitempty" format:"date-time"`
	LeaseSeconds   int        `json:"-"`
	// Token opens the task's configuration and gateway. Only a launch returns it.
	Token string `json:"token,omitempty"`
	// Waiting lists the servers of an active task that wait for someone to connect again. It is left out of lists.
	Waiting []Omission `json:"waiting,omitempty"`
	// ServerStatus says how the task last fared with each of its servers. Only reading the one task returns it.
	ServerStatus []ServerStatus `json:"serverStatus,omitzero" validate:"optional"`
	// MayControl says that you may end, revoke and extend it. Only reading the one task returns it.
	MayControl bool `json:"mayControl,omitempty"`
	// FailedServers are the refs of the required servers whose state is failed. The list of tasks has them too.
	FailedServers []string `json:"failedServers,omitempty"`
	// Warnings lists the servers that were failing before the launch. Only a launch returns it.
	Warnings []HealthWarning `json:"warnings,omitempty"`
	// Snapshot is left out of lists.
	Snapshot *Snapshot `json:"snapshot,omitempty"`
}

// Place returns where permissions on the task are checked.
func (t *Task) Place() Place { return Place{Project: t.Project, Environment: t.Environment} }

// IsOnBehalf reports whether someone else than its user launched it.
func (t *Task) IsOnBehalf() bool { return t.LaunchedByID != t.UserID }

// Settle marks the task expired if its time is up, which the stored status may not show yet, or else lapsed.
func (t *Task) Settle(now time.Time) {
	switch {
	case t.Status != Active:
	case !now.Before(t.ExpiresAt):
		t.Status, t.FinishedAt = Expired, &t.ExpiresAt
	case t.HasLapsed(now):
		t.Status = Lapsed
	}
}

// HasLapsed reports whether the task has a lease that is over at a time.
func (t *Task) HasLapsed(now time.Time) bool {
	return t.LeaseExpiresAt != nil && !now.Before(*t.LeaseExpiresAt)
}

// RanOut reports whether a finished task was left to expire or lapse, and not ended or revoked by someone.
func (t *Task) RanOut() bool {
	return t.Status == Expired || t.Status == Ended && t.HasLapsed(t.FinishedAt.Add(-MaxLapse))
}

// LeaseFrom returns when a lease that starts at a time expires, or nil if the task has none.
func (t *Task) LeaseFrom(start time.Time) *time.Time {
	if t.LeaseSeconds == 0 {
		return nil
	}
	return new(start.Add(time.Duration(t.LeaseSeconds) * time.Second))
}

// LaunchAction is the audit action of a launch.
const LaunchAction = "task.launch"

// LaunchEvent returns the launch as an audit event.
func (t *Task) LaunchEvent() AuditEvent {
	return AuditEvent{
		ID: t.ID, Time: t.CreatedAt, Actor: t.LaunchedBy, Action: LaunchAction, Target: t.ID,
		Project: t.Project, Environment: t.Environment,
		Changes: Diff(nil, map[string]any{
			"user": t.User, "agent": t.Agent, "label": t.Label, "snapshot": t.SnapshotDigest,
		}),
	}
}

// LaunchedTask reads a task from the changes of its LaunchEvent.
func LaunchedTask(changes []Change) *EventTask {
	fields := map[string]string{}
	for _, change := range changes {
		fields[change.Field], _ = change.After.(string)
	}
	return &EventTask{Label: fields["label"], User: fields["user"]}
}

// TaskFilter narrows a list of tasks.
type TaskFilter struct {
	Project     string     `form:"project" json:"project" validate:"optional"`
	Environment string     `form:"environment" json:"environment" validate:"optional"`
	Status      TaskStatus `form:"status" json:"status" validate:"optional"`
	// Server is a ref or a server's name in the snapshot.
	Server string `form:"server" json:"server" validate:"optional"`
	// Secret is the name of a secret of which the task, or one of its servers, was given any value.
	Secret string `form:"secret" json:"secret" validate:"optional"`
	// User is the email of the person whose task it is.
	User string `form:"user" json:"user" validate:"optional"`
	// Involving is an email. It keeps that user's tasks and those that they launched for others, as a revocation does.
	Involving string `form:"involving" json:"involving" validate:"optional"`
	Period
}

// Validate lists what is wrong with the filter.
func (t *TaskFilter) Validate() Faults {
	faults := t.Period.Validate()
	if t.Status != "" {
		oneOf(&faults, "status", t.Status, TaskStatuses...)
	}
	return faults
}

// Extension moves a task's expiry.
type Extension struct {
	// TTLSeconds counts from now. It defaults to 30 days and is at most a year. It never shortens a task's life.
	TTLSeconds int64 `json:"ttlSeconds,omitempty" example:"86400"`
}

// Revocation chooses active tasks to revoke: by a server, a secret or a user, or by a secret and a user.
type Revocation struct {
	Project     string `json:"project,omitempty" example:"shop"`
	Environment string `json:"environment,omitempty"`
	// Server is a ref or a server's name.
	Server string `json:"server,omitempty"`
	Secret string `json:"secret,omitempty" example:"github_token"`
	// User is an email. Alone, it also chooses the tasks that they launched for others.
	// With a secret, it keeps that user's own tasks.
	User string `json:"user,omitempty"`
	// StaleOnly spares the tasks that have the secret's current version.
	StaleOnly bool `json:"staleOnly,omitempty"`
}

// Place returns where the revocation looks for tasks.
func (r *Revocation) Place() Place { return Place{Project: r.Project, Environment: r.Environment} }

// Validate lists what is wrong with the request.
func (r *Revocation) Validate() Faults {
	var faults Faults
	chosen := 0
	for _, choice := range []Pair{{"server", r.Server}, {"secret", r.Secret}, {"user", r.User}} {
		faults.Text(choice.Name, choice.Value, MaxLabelBytes)
		if choice.Value != "" {
			chosen++
		}
	}
	if chosen == 0 || chosen > 1 && r.Server != "" {
		faults.Addf("server", "give a server, a secret, a user, or a secret and a user")
	}
	if r.Project != "" {
		faults.Name("project", r.Project)
	}
	if r.Environment != "" && r.Project == "" {
		faults.Addf("environment", "needs a project")
	}
	if r.StaleOnly && r.Secret == "" {
		faults.Addf("staleOnly", "goes only with a secret")
	}
	return faults
}

// RevocationQuery asks for one page of a revocation's tasks.
type RevocationQuery struct {
	// Limit is the most tasks to list: 1,000 by default and at most. All are revoked, however many are listed.
	Limit int `form:"limit" json:"limit" validate:"optional"`
	// Cursor is the nextCursor of the page before. With it, the same request lists more and revokes nothing.
	Cursor string `form:"cursor" json:"cursor" validate:"optional"`
}

// Page returns the query as one for any list.
func (q RevocationQuery) Page() PageQuery {
	return PageQuery{Limit: cmp.Or(q.Limit, MaxPageSize), Cursor: q.Cursor}
}

// RevokedTasks is one page of the tasks that a revocation ends, newest first, and a summary of all of them.
type RevokedTasks struct {
	Items []RevokedTask `json:"items"`
	// NextCursor fetches the next page. It is absent on the last.
	NextCursor string `json:"nextCursor,omitempty"`
	Total      int    `json:"total"`
	// Holders counts the tasks that could read one of the heldSecrets themselves.
	Holders     int      `json:"holders"`
	HeldSecrets []string `json:"heldSecrets"`
}

// RevokedTask is a task that a revocation ends.
type RevokedTask struct {
	Task
	// HeldSecrets are the secrets, among those in question, that the task could read itself.
	// Revoking does not take them back: change them where they were issued.
	HeldSecrets []string `json:"heldSecrets"`
}

// TaskServer is what an MCP client needs to reach one server of a task.
type TaskServer struct {
	Ref       string    `json:"ref" example:"github"`
	Required  bool      `json:"required"`
	Transport Transport `json:"transport"`
	Delivery  Delivery  `json:"delivery"`
	// Hosted says that the server is a command, of which Loadout runs a process for each session.
	Hosted bool `json:"hosted,omitempty"`
	// URL is the gateway's, unless the server is direct.
	URL     string    `json:"url,omitempty"`
	Headers []TaskRow `json:"headers"`
	Command string    `json:"command,omitempty"`
	Args    []string  `json:"args"`
	// Cwd is relative to the folder where the task starts.
	Cwd string    `json:"cwd,omitempty"`
	Env []TaskRow `json:"env"`
	// Variables are there only while one needs the task's host. Until then url, args and cwd hold {NAME} for each.
	Variables []TaskRow `json:"variables,omitempty"`
	// Sensitive lists the secrets that stand in url, args or cwd, to be kept out of whatever is printed of the server.
	Sensitive             []string `json:"sensitive,omitempty"`
	StartupTimeoutSeconds int      `json:"startupTimeoutSeconds,omitempty"`
	ToolTimeoutSeconds    int      `json:"toolTimeoutSeconds,omitempty"`
}

// OpenRows lists the rows that the task's host has yet to fill in.
func (s *TaskServer) OpenRows() []TaskRow {
	isFinal := func(row TaskRow) bool { return !row.IsOpen() }
	return slices.DeleteFunc(slices.Concat(s.Headers, s.Env, s.Variables), isFinal)
}

// TaskRow is a header or variable as a task gets it.
type TaskRow struct {
	Name string `json:"name" example:"Authorization"`
	// Value is the final text, unless hostEnv or file is set.
	Value string `json:"value"`
	// HostEnv names a variable of the task's host. The final text is prefix, its value and suffix.
	HostEnv string `json:"hostEnv,omitempty"`
	// File is the content of a file secret. The final text is prefix, the path of a private copy and suffix.
	File   string `json:"file,omitempty"`
	Prefix string `json:"prefix,omitempty"`
	Suffix string `json:"suffix,omitempty"`
	// Default stands in for hostEnv if that is unset or empty. With optional, the row is then left out.
	Default  string `json:"default,omitempty"`
	Optional bool   `json:"optional,omitempty"`
}

// IsOpen reports whether the row needs something that only the task's host has.
func (r TaskRow) IsOpen() bool { return r.HostEnv != "" || r.File != "" }

// MayBeUnset reports whether the server can do without the row's host variable.
func (r TaskRow) MayBeUnset() bool { return r.Optional || r.Default != "" }

// TaskFile is a file that the agent needs.
type TaskFile struct {
	// Path is absolute, inside the folder that the request named.
	Path    string `json:"path" example:"/run/loadout/mcp.json"`
	Content string `json:"content"`
}

// TaskConfig is everything that a task's container needs. It holds credentials.
type TaskConfig struct {
	TaskID string `json:"taskId"`
	Place
	// Node is set in the configuration of one node of the flow.
	Node string `json:"node,omitempty" example:"analyse"`
	// Token is that node's, and opens only its servers and this configuration. It is the same on each fetch.
	Token   string       `json:"token,omitempty"`
	Agent   Agent        `json:"agent"`
	Servers []TaskServer `json:"servers"`
	// Secrets are those with exposeAs. They are in env and files too.
	Secrets []DeliveredSecret `json:"secrets"`
	// Withheld lists the refs and exposed secrets that the task does not get. A node's token is told only the secrets.
	Withheld []Omission `json:"withheld"`
	// Files are the agent's native configuration. Write them so that only their owner can read them.
	Files []TaskFile `json:"files"`
	// Env is to be added to the agent's environment.
	Env map[string]string `json:"env"`
	// Args are to be put after the agent's command.
	Args []string `json:"args"`
	// HostEnv is the snapshot's.
	HostEnv []string `json:"-"`
}

// ConfigQuery shapes a task's configuration.
type ConfigQuery struct {
	// Dir is the absolute folder that the files will be written to. It defaults to /run/loadout.
	Dir string `form:"dir" json:"dir" validate:"optional"`
	// Node limits the servers, and the token, to those of one node of the flow. A node's token implies its own.
	Node string `form:"node" json:"node" validate:"optional"`
}
