package model

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
)

// AuditEvent records one change.
type AuditEvent struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time" format:"date-time"`
	// Actor is an email, "task:ID" or "system".
	Actor  string `json:"actor" example:"admin@example.com"`
	Action string `json:"action" example:"server.update"`
	Target string `json:"target" example:"github"`
	// Owner is what the target belongs to, where its name does not say: a token's user, or a template's package.
	Owner       string   `json:"owner,omitempty"`
	Project     string   `json:"project,omitempty"`
	Environment string   `json:"environment,omitempty"`
	Changes     []Change `json:"changes"`
	RequestID   string   `json:"requestId,omitempty"`
	// Task is the task that is the event's target.
	Task *EventTask `json:"task,omitempty"`
}

// TaskID returns the ID of the task that is the event's target, or "".
func (e *AuditEvent) TaskID() string {
	if strings.HasPrefix(e.Action, "task.") {
		return e.Target
	}
	return ""
}

// EventTask says which task an event is about, as far as the event of its launch does.
type EventTask struct {
	Label string `json:"label,omitempty"`
	// User is the email of the person whose task it is.
	User string `json:"user"`
	// Visible says that the task is still kept, and that you may read it.
	Visible bool `json:"visible"`
}

// AuditFilter narrows a list of audit events.
type AuditFilter struct {
	Project     string `form:"project" json:"project" validate:"optional"`
	Environment string `form:"environment" json:"environment" validate:"optional"`
	Actor       string `form:"actor" json:"actor" validate:"optional"`
	// Action is a whole action, such as server.update, or its first part, such as server.
	Action string `form:"action" json:"action" validate:"optional"`
	// Target is the whole name or ID of what was acted on, whatever its case.
	Target string `form:"target" json:"target" validate:"optional"`
	// Server asks for the history of one server, under its former names too. It is the one of this name in the
	// environment, in the project or, if neither is given, on the platform. A template is PACKAGE/NAME.
	Server string `form:"server" json:"server" validate:"optional"`
	Period
}

// Place returns where the filter looks.
func (f AuditFilter) Place() Place { return Place{Project: f.Project, Environment: f.Environment} }

// Validate lists what is wrong with the filter.
func (f AuditFilter) Validate() Faults {
	faults := f.Period.Validate()
	if f.Server != "" && f.Target != "" {
		faults.Addf("server", "give either server or target")
	}
	if f.Server != "" && f.Environment != "" && f.Project == "" {
		faults.Addf("project", "is needed to find an environment's server")
	}
	return faults
}

// Change is one field's difference. A missing side means that the field was empty.
type Change struct {
	Field  string `json:"field" example:"url"`
	Before any    `json:"before,omitempty"`
	After  any    `json:"after,omitempty"`
}

// Diff compares two values as JSON, field by field. Lists are compared whole, and nil stands for nothing.
func Diff(before, after any) []Change {
	return diff("", asJSON(before), asJSON(after), nil)
}

// Same reports whether Diff finds no difference.
func Same(before, after any) bool { return len(Diff(before, after)) == 0 }

func asJSON(value any) (plain any) {
	// Only the model's own types and JSON that was already parsed come here, and those always encode.
	encoded, _ := json.Marshal(value)
	_ = json.Unmarshal(encoded, &plain)
	return withoutEmpties(plain)
}

// withoutEmpties makes an absent field, null, "" and an empty list or object all the same.
func withoutEmpties(value any) any {
	switch value := value.(type) {
	case string:
		if value == "" {
			return nil
		}
	case []any:
		if len(value) == 0 {
			return nil
		}
	case map[string]any:
		for key, member := range value {
			if value[key] = withoutEmpties(member); value[key] == nil {
				delete(value, key)
			}
		}
		if len(value) == 0 {
			return nil
		}
	}
	return value
}

func diff(field string, before, after any, changes []Change) []Change {
	left, leftIsObject := before.(map[string]any)
	right, rightIsObject := after.(map[string]any)
	if !leftIsObject && before != nil || !rightIsObject && after != nil {
		if !reflect.DeepEqual(before, after) {
			changes = append(changes, Change{field, before, after})
		}
		return changes
	}
	if field != "" {
		field += "."
	}
	for _, key := range SortedSet(slices.AppendSeq(slices.Collect(maps.Keys(left)), maps.Keys(right))) {
		changes = diff(field+key, left[key], right[key], changes)
	}
	return changes
}
