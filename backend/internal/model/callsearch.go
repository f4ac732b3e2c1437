package model

import (
	"slices"
	"strings"
)

// CallFilter chooses tool calls. All that is set must hold, and the period goes by when a call began.
type CallFilter struct {
	Project     string `form:"project" json:"project" validate:"optional"`
	Environment string `form:"environment" json:"environment" validate:"optional"`
	// User is the email of the person whose task it is.
	User string `form:"user" json:"user" validate:"optional"`
	// Server is a ref, as the calls spell it.
	Server string `form:"server" json:"server" validate:"optional"`
	Tool   string `form:"tool" json:"tool" validate:"optional"`
	// Outcome is one of ok, error, refused, failed, cancelled and sent, or several with commas between them.
	Outcome string `form:"outcome" json:"outcome" validate:"optional"`
	// Task is a task's ID.
	Task string `form:"task" json:"task" validate:"optional"`
	Period
}

// Outcomes returns those that the filter names, each once.
func (f CallFilter) Outcomes() (outcomes []Outcome) {
	if f.Outcome != "" {
		for name := range strings.SplitSeq(f.Outcome, ",") {
			outcomes = append(outcomes, Outcome(name))
		}
	}
	slices.Sort(outcomes)
	return slices.Compact(outcomes)
}

// Validate lists what is wrong with the filter.
func (f CallFilter) Validate() Faults {
	var faults Faults
	for _, outcome := range f.Outcomes() {
		if oneOf(&faults, "outcome", outcome, Outcomes...); len(faults) > 0 {
			break
		}
	}
	return append(faults, f.Period.Validate()...)
}

// CallQuery asks for one page of the call log.
type CallQuery struct {
	CallFilter
	// Limit is the most calls to return: 100 by default, 1,000 at most.
	Limit int `form:"limit" json:"limit" validate:"optional"`
	// Cursor is the nextCursor of the page before.
	Cursor string `form:"cursor" json:"cursor" validate:"optional"`
	// After is the position of an earlier answer. It asks for the calls that have been logged since, in that order.
	After string `form:"after" json:"after" validate:"optional"`
}

// Page returns the part of the query that every list has.
func (q CallQuery) Page() PageQuery { return PageQuery{Limit: q.Limit, Cursor: q.Cursor} }

// Validate lists what is wrong with the query.
func (q CallQuery) Validate() Faults { return append(q.CallFilter.Validate(), q.Page().Validate()...) }

// CallResults is one page of the call log.
type CallResults struct {
	Items []Call `json:"items"`
	// NextCursor fetches the next page. It is absent only on the last. A page before that may be short, or empty.
	NextCursor string `json:"nextCursor,omitempty"`
	// Position is how far the log had been read for this answer. Send it as after to get what comes next.
	Position string `json:"position"`
	// Unknown lists the filters whose value names nothing that you can see. Only an empty first page has it.
	Unknown []FieldError `json:"unknown,omitempty"`
}
