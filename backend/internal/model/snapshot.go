package model

import (
	"encoding/json"
	"iter"
	"slices"
	"strings"
	"time"
)

// ExposedSecret is a secret that a task gets as a variable.
type ExposedSecret struct {
	SecretPin
	ExposeAs string     `json:"exposeAs" example:"NPM_TOKEN"`
	Type     SecretType `json:"type"`
}

// Snapshot is everything that a task was launched with. It never changes, and identical launches share one.
type Snapshot struct {
	// Digest is the hash of the rest of the snapshot.
	Digest      string           `json:"digest"`
	Project     string           `json:"project" example:"shop"`
	Environment string           `json:"environment" example:"default"`
	Agent       Agent            `json:"agent"`
	Flow        string           `json:"flow,omitempty" example:"review/pr"`
	Profile     string           `json:"profile,omitempty"`
	Servers     []ResolvedServer `json:"servers"`
	// Withheld lists the additional refs that were unavailable.
	Withheld []Omission `json:"withheld"`
	// Nodes lists, for each enabled node of the flow, the refs that it gets.
	Nodes map[string][]string `json:"nodes"`
	// Secrets are those that the task gets as variables.
	Secrets []ExposedSecret `json:"secrets"`
	// WithheldSecrets lists the secrets with exposeAs that were unavailable. Each ref is a secret's name.
	WithheldSecrets []Omission `json:"withheldSecrets"`
	// Requested holds the launch request's own refs.
	Requested Refs `json:"requested"`
	// Limits holds the launch request's own rules, also for the refs that were withheld.
	Limits map[string]ToolRules `json:"limits,omitempty"`
	// OnOtherHost says that the launch sent hostEnv, by which its direct servers were judged.
	OnOtherHost bool `json:"onOtherHost,omitempty"`
	// HostEnv names the variables that the launch said are set, of those that its direct servers could do without.
	HostEnv []string `json:"hostEnv,omitempty"`
	// Document is the snapshot as JSON, so that it is encoded once however many launches share it.
	Document []byte `json:"-"`
}

// Weight estimates the bytes that a frozen snapshot takes in memory.
func (s *Snapshot) Weight() int { return 1024 + 3*len(s.Document) }

// Place returns where the snapshot was resolved.
func (s *Snapshot) Place() Place { return Place{Project: s.Project, Environment: s.Environment} }

// Server returns the snapshot's server for a ref, or nil.
func (s *Snapshot) Server(ref string) *ResolvedServer {
	for i := range s.Servers {
		if strings.EqualFold(s.Servers[i].Ref, ref) {
			return &s.Servers[i]
		}
	}
	return nil
}

// Gives reports whether a node gets one of the snapshot's servers. No node stands for the whole task.
func (s *Snapshot) Gives(node string, server *ResolvedServer) bool {
	return node == "" || slices.Contains(s.Nodes[node], server.Ref)
}

// Request returns a launch request that asks for the same again,
// on a host that has the variables which the task's host had.
func (s *Snapshot) Request() *LaunchRequest {
	request := &LaunchRequest{
		Environment: s.Environment, Agent: s.Agent, Flow: s.Flow, Profile: s.Profile, Refs: s.Requested,
		Limits: s.Limits,
	}
	if s.OnOtherHost {
		request.HostEnv = append([]string{}, s.HostEnv...)
		for variable, row := range s.TaskVariables() {
			if !row.MayBeUnset() {
				request.HostEnv = append(request.HostEnv, variable)
			}
		}
	}
	return request
}

// TaskVariables yields each variable that is read on the task's host, and the row that reads it.
func (s *Snapshot) TaskVariables() iter.Seq2[string, Row] {
	return func(yield func(string, Row) bool) {
		for i := range s.Servers {
			if s.Servers[i].Delivery != Direct {
				continue
			}
			for _, row := range s.Servers[i].SentRows() {
				if variable, ok := row.HostVariable(); ok && !yield(variable, row) {
					return
				}
			}
		}
	}
}

// HomeOf returns the collection that one of the snapshot's servers came from.
func (s *Snapshot) HomeOf(server *ResolvedServer) Home { return server.HomeAt(s.Place()) }

// Pins yields every pinned secret version, and whether the task itself holds the value.
func (s *Snapshot) Pins() iter.Seq2[SecretPin, bool] {
	return func(yield func(SecretPin, bool) bool) {
		for i := range s.Servers {
			for _, pin := range s.Servers[i].Secrets {
				if !yield(pin, s.Servers[i].Delivery == Direct) {
					return
				}
			}
		}
		for _, exposed := range s.Secrets {
			if !yield(exposed.SecretPin, true) {
				return
			}
		}
	}
}

// LaunchRequest asks for a task. An agent must come from the request, the profile or the environment.
type LaunchRequest struct {
	// Environment defaults to "default".
	Environment string `json:"environment,omitempty" example:"default"`
	Agent       Agent  `json:"agent,omitempty"`
	// Flow is "package/flow", of an attached package.
	Flow string `json:"flow,omitempty"`
	// Profile is an attached agent profile.
	Profile string `json:"profile,omitempty"`
	Refs
	// Limits has rules of the launch's own for some of its refs, which must be gateway servers.
	// They only ever narrow what the server and the binding allow.
	Limits map[string]ToolRules `json:"limits,omitempty"`
	// Label is free text, such as the orchestrator's job ID.
	Label string `json:"label,omitempty" example:"job-1842"`
	// User is the email of the person to launch for. It takes tasks:create_for_others.
	User string `json:"user,omitempty"`
	// TTLSeconds defaults to 30 days, and is at most a year.
	TTLSeconds int64 `json:"ttlSeconds,omitempty"`
	// LeaseSeconds, from 1 to 300, gives the task a lease: its token works only for that long after the launch or
	// the last renewal.
	LeaseSeconds int `json:"leaseSeconds,omitempty"`
	// HostEnv names the variables that are set on the task's host. When it is present, even empty, direct
	// servers are judged by it, and not by the server's own environment.
	// It has at most 5,000 names of 256 bytes.
	HostEnv []string `json:"hostEnv,omitzero" validate:"optional"`
}

// Validate lists what is wrong with the request.
func (r *LaunchRequest) Validate() Faults {
	var faults Faults
	faults.Agent("agent", r.Agent)
	faults.refs(r.Refs)
	faults.limits(r.Limits)
	faults.Text("label", r.Label, MaxLabelBytes)
	faults.Text("user", r.User, MaxLabelBytes)
	faults.TTL(r.TTLSeconds)
	if r.LeaseSeconds < 0 || r.LeaseSeconds > MaxLeaseSeconds {
		faults.Addf("leaseSeconds", "must be from 1 to %d", MaxLeaseSeconds)
	}
	faults.Text("flow", r.Flow, MaxLabelBytes)
	faults.Text("profile", r.Profile, MaxLabelBytes)
	faults.HostEnv(r.HostEnv)
	return faults
}

// Digest identifies the request in a project, to tell a repeat from a different launch.
func (r *LaunchRequest) Digest(project string) string {
	encoded, _ := json.Marshal(r) // Strings and numbers always encode.
	return DigestOf(project, string(encoded))
}

// TTL checks a task's lifetime in seconds, where 0 stands for the default.
func (f *Faults) TTL(seconds int64) {
	if limit := int64(MaxTaskTTL.Seconds()); seconds < 0 || seconds > limit {
		f.Addf("ttlSeconds", "must be from 1 second to %d days", MaxTaskTTL/(24*time.Hour))
	}
}

// Preview is what a launch would give.
type Preview struct {
	// OK is false if the launch would be refused.
	OK       bool      `json:"ok"`
	Snapshot *Snapshot `json:"snapshot"`
	// Unresolved lists the required refs that are unavailable.
	Unresolved []Omission `json:"unresolved"`
	// Warnings lists the snapshot's servers that are failing. The task would get them all the same.
	Warnings []HealthWarning `json:"warnings,omitempty"`
}

// RefChange is how a launch today would treat one ref or exposed secret differently.
type RefChange struct {
	Ref  string `json:"ref" example:"github"`
	Kind string `json:"kind" enums:"added,removed,changed"`
	// Secret says that the ref is the name of an exposed secret.
	Secret  bool     `json:"secret,omitempty"`
	Changes []Change `json:"changes"`
	// Reasons say why a removed ref is unavailable now.
	Reasons []Reason `json:"reasons"`
}

// TaskChanges is how a launch today would differ from a task's snapshot.
type TaskChanges struct {
	// OK is false if the same launch would be refused today.
	OK bool `json:"ok"`
	// Message says why, when the flow, profile or environment is gone.
	Message string      `json:"message,omitempty"`
	Items   []RefChange `json:"items"`
}
