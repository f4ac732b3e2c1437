package wire

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"loadout/internal/model"
)

// Job is what a message says of an MCP task: work that a server goes on with after it has answered a call.
// It has another name here because Loadout's tasks are something else.
type Job struct {
	// ID is empty if the message is about none.
	ID string
	// Outcome is empty while the job is running.
	Outcome model.Outcome
}

// jobFields are where a job's state lies in a result or a notification. Since 2026-07-28 they hold its result too.
type jobFields struct {
	TaskID span `json:"taskId"`
	Status span `json:"status"`
	Result span `json:"result"`
}

func (f jobFields) in(data []byte) Job {
	job := Job{ID: text(f.TaskID.in(data))}
	if job.ID == "" {
		return Job{}
	}
	switch text(f.Status.in(data)) {
	case "":
		return Job{}
	case "failed":
		job.Outcome = model.CallError
	case "cancelled":
		job.Outcome = model.CallCancelled
	case "completed":
		var result struct {
			IsError bool `json:"isError"`
		}
		job.Outcome = model.CallOK
		if json.Unmarshal(f.Result.in(data), &result, jsonOptions) == nil && result.IsError {
			job.Outcome = model.CallError
		}
	}
	return job
}

func readJob(object jsontext.Value) Job {
	if !IsObject(object) {
		return Job{}
	}
	var fields jobFields
	if json.Unmarshal(object, &fields, jsonOptions) != nil {
		return Job{}
	}
	return fields.in(object)
}

// isJobNotice matches notifications/tasks/status, and notifications/tasks of 2026-07-28.
func isJobNotice(method string) bool { return strings.HasPrefix(method, "notifications/tasks") }

// JobAfter returns what the answer to a request says of a job.
func (r Request) JobAfter(answer Reply) Job {
	switch {
	case r.Method == "tasks/result" && answer.Failed:
		return Job{r.JobID, model.CallError}
	case r.Method == "tasks/result":
		return Job{r.JobID, model.CallOK}
	case r.Method == "tasks/cancel" && answer.Job.ID == "" && !answer.Failed:
		return Job{r.JobID, model.CallCancelled}
	}
	return answer.Job
}
