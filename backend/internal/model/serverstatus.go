package model

import "time"

// ServerState is how a task last fared with one of its servers.
type ServerState string

// A server is unused until the task has tried to reach it. After that the latest attempt counts.
const (
	ServerUnused    ServerState = "unused"
	ServerConnected ServerState = "connected"
	ServerFailed    ServerState = "failed"
)

// MaxStatusMessageBytes bounds the message of a server's status or health.
const MaxStatusMessageBytes = 4 << 10

// ServerStatus is the state of one of a task's servers.
type ServerStatus struct {
	Ref   string      `json:"ref" example:"github"`
	State ServerState `json:"state"`
	// Reason is the code of a failure.
	Reason string `json:"reason,omitempty" example:"upstream_unauthorized"`
	// Message explains a failure, with any credential redacted.
	Message string `json:"message,omitempty"`
}

// ServerStatusReport is what a task's host has seen of the task's direct servers.
type ServerStatusReport struct {
	// Items name each ref once, as connected or as failed. A failure has a reason, which is spelled like a name,
	// and may have a message of 4 KiB.
	Items []ServerStatus `json:"items"`
}

// Validate lists what is wrong with the report.
func (r *ServerStatusReport) Validate() Faults {
	var faults Faults
	if !faults.Count("items", len(r.Items), MaxRefs) {
		return faults
	}
	named := make(map[string]bool, len(r.Items))
	for i, item := range r.Items {
		at := Index("items", i)
		if faults.Name(at+".ref", item.Ref); named[Fold(item.Ref)] {
			faults.Addf(at+".ref", "%s is listed twice", item.Ref)
		}
		named[Fold(item.Ref)] = true
		oneOf(&faults, at+".state", item.State, ServerConnected, ServerFailed)
		if item.State == ServerFailed {
			faults.Name(at+".reason", item.Reason)
			faults.Text(at+".message", item.Message, MaxStatusMessageBytes)
		} else if item.Reason != "" || item.Message != "" {
			faults.Addf(at+".state", "must be failed to go with a reason or a message")
		}
	}
	return faults
}

// HealthSource says where a failure was seen.
type HealthSource string

// A failure is seen in a task's traffic, or by a connection test.
const (
	SeenInTask HealthSource = "task"
	SeenInTest HealthSource = "test"
)

// Health is a server's latest failure, if no success has followed it. It is a warning, and refuses nothing.
type Health struct {
	// Reason is the code of the failure.
	Reason   string       `json:"reason" example:"upstream_unauthorized"`
	Message  string       `json:"message"`
	Source   HealthSource `json:"source"`
	FailedAt time.Time    `json:"failedAt" format:"date-time"`
}

// HealthWarning is a server of a launch that was failing when it was last tried.
type HealthWarning struct {
	Ref      string `json:"ref" example:"github"`
	Required bool   `json:"required"`
	Health
}

// ShortenStatus makes a message fit MaxStatusMessageBytes.
func ShortenStatus(message string) string { return shorten(message, MaxStatusMessageBytes-len("…")) }
