package store

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"slices"
	"time"

	"loadout/internal/model"
)

// callRun holds the calls of one batch that began in the same second, and differ only in their time and duration.
// That costs a busy gateway far less than a row for each. Times and durations are in microseconds.
type callRun struct {
	// ID rises in the order of the commits.
	ID                        int64 `gorm:"primaryKey;autoIncrement:false"`
	TaskID, Batch             string
	ScopeID, ServerID, ToolID int64
	Outcome                   outcomeCode
	Reason                    string
	Oldest, Newest            int64
	// Calls has three varints for each: its place in the batch, its time since Oldest, and its duration.
	Calls []byte
}

func (callRun) TableName() string { return "call_runs" }

// outcomeCode is a place in storedOutcomes.
type outcomeCode int64

// storedOutcomes may grow only at its end.
var storedOutcomes = []model.Outcome{
	model.CallOK, model.CallError, model.CallRefused, model.CallFailed, model.CallCancelled, model.CallSent,
}

func codeOf(outcome model.Outcome) outcomeCode {
	return outcomeCode(slices.Index(storedOutcomes, outcome))
}

func (c outcomeCode) outcome() model.Outcome { return storedOutcomes[c] }

const microsPerSecond = int64(time.Second / time.Microsecond)

// runCall is one call of a run.
type runCall struct {
	run                   *callRun
	place, time, duration int64
}

// id sorts a task's calls by their batches, and by time within each.
func (c runCall) id() string { return fmt.Sprintf("%s.%03d", c.run.Batch, c.place) }

// add takes calls oldest first.
func (r *callRun) add(place int, call *model.Call) {
	r.Newest = call.Time.UnixMicro()
	if r.Calls == nil {
		r.Oldest = r.Newest
	}
	r.Calls = appendVarints(r.Calls, int64(place), r.Newest-r.Oldest, int64(math.Round(call.DurationMs*1000)))
}

// calls yields them oldest first.
func (r *callRun) calls() iter.Seq[runCall] {
	return func(yield func(runCall) bool) {
		for packed := varints(r.Calls); len(packed) > 0; {
			if !yield(runCall{r, packed.next(), r.Oldest + packed.next(), packed.next()}) {
				return
			}
		}
	}
}

func appendVarints(packed []byte, values ...int64) []byte {
	for _, value := range values {
		packed = binary.AppendVarint(packed, value)
	}
	return packed
}

// varints is what is left to read of some packed numbers.
type varints []byte

func (v *varints) next() int64 {
	value, size := binary.Varint(*v)
	if size <= 0 {
		size = len(*v) // Damaged data must not be read for ever.
	}
	*v = (*v)[size:]
	return value
}
