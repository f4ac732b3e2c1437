package model

import "time"

// Outcome is how a tool call ended.
type Outcome string

// The outcomes of a tool call.
const (
	// CallOK means that the server returned a result.
	CallOK Outcome = "ok"
	// CallError means that the server returned an error, or a result marked as one.
	CallError Outcome = "error"
	// CallRefused means that the gateway did not let the call through.
	CallRefused Outcome = "refused"
	// CallFailed means that the server could not be reached or did not answer.
	CallFailed Outcome = "failed"
	// CallCancelled means that the client hung up or the task ended first.
	CallCancelled Outcome = "cancelled"
	// CallSent means that the server accepted the call and answers on another stream, as legacy sse does.
	CallSent Outcome = "sent"
)

// Outcomes lists them all.
var Outcomes = []Outcome{CallOK, CallError, CallRefused, CallFailed, CallCancelled, CallSent}

// HasReason reports whether the gateway can say why a call had the outcome.
func (o Outcome) HasReason() bool { return o == CallRefused || o == CallFailed }

// IsError reports whether the outcome counts as an error in charts and sums.
func (o Outcome) IsError() bool { return o == CallError || o == CallRefused || o == CallFailed }

// Call is one tool call through the gateway. Arguments and results are never kept.
type Call struct {
	ID string `json:"id"`
	// Time is when the call began.
	Time time.Time `json:"time" format:"date-time"`
	// Project, Environment and User are those of the task.
	Project     string `json:"project" example:"shop"`
	Environment string `json:"environment" example:"default"`
	User        string `json:"user" example:"dev@example.com"`
	TaskID      string `json:"task"`
	// Server is the ref.
	Server  string  `json:"server" example:"github"`
	Tool    string  `json:"tool" example:"search_issues"`
	Outcome Outcome `json:"outcome"`
	// Reason is the gateway's code for why the call failed or was refused.
	Reason     string  `json:"reason,omitempty" example:"unreachable"`
	DurationMs float64 `json:"durationMs" example:"41.7"`
}

// CallBucket sums up the calls that began in one interval.
type CallBucket struct {
	Time  time.Time `json:"time" format:"date-time"`
	Calls int       `json:"calls"`
	// Errors counts the outcomes error, refused and failed.
	Errors         int     `json:"errors"`
	MeanDurationMs float64 `json:"meanDurationMs"`
}

// CallStats is the use of one server over time.
type CallStats struct {
	// Calls and Errors are those of the whole period.
	Calls  int `json:"calls"`
	Errors int `json:"errors"`

	BucketSeconds int          `json:"bucketSeconds" example:"3600"`
	Buckets       []CallBucket `json:"buckets"`
}
