package model

import (
	"cmp"
	"time"
)

// Dimension is what tells the series of a chart apart. Each is also a field of CallFilter.
type Dimension string

// The dimensions of a chart.
const (
	ByServer Dimension = "server"
	ByTool   Dimension = "tool"
	ByUser   Dimension = "user"
)

const (
	// MaxSeries is how many series a chart names.
	MaxSeries = 8
	// MaxActivityDays is the longest period of a chart.
	MaxActivityDays = 400
)

// bucketWidths gives the width of the buckets for periods up to some length. Longer ones go by the day.
var bucketWidths = []struct{ period, width time.Duration }{
	{2 * time.Hour, time.Minute},
	{6 * time.Hour, 5 * time.Minute},
	{4 * 24 * time.Hour, time.Hour},
	{8 * 24 * time.Hour, 6 * time.Hour},
}

// ActivityQuery asks for a chart of the call log.
type ActivityQuery struct {
	CallFilter
	// By is server unless it is given.
	By Dimension `form:"by" json:"by" validate:"optional"`
}

// WithDefaults returns the query with its dimension and both ends of its period: by default, the last day.
func (q ActivityQuery) WithDefaults(now time.Time) ActivityQuery {
	q.By = cmp.Or(q.By, ByServer)
	if q.Until.IsZero() {
		q.Until = now
		if q.Since.After(now) {
			q.Until = q.Since
		}
	}
	if q.Since.IsZero() {
		q.Since = q.Until.Add(-24 * time.Hour)
	}
	return q
}

// Validate lists what is wrong with a query that has its defaults.
func (q ActivityQuery) Validate() Faults {
	faults := q.CallFilter.Validate()
	oneOf(&faults, "by", q.By, ByServer, ByTool, ByUser)
	// The last bucket's end must have a year of four digits too, and the first's start a year at all.
	if q.Until.Year() > 9998 || q.Since.Year() < 1 {
		faults.Addf("until", "the period must lie between the years 1 and 9998")
	} else if q.Until.Sub(q.Since) > MaxActivityDays*24*time.Hour {
		faults.Addf("since", "must be at most %d days before until", MaxActivityDays)
	}
	return faults
}

// Buckets returns the query's period, widened to whole buckets of UTC, and their width.
func (q ActivityQuery) Buckets() (since, until time.Time, width time.Duration) {
	width = 24 * time.Hour
	for _, step := range bucketWidths {
		if q.Until.Sub(q.Since) <= step.period {
			width = step.width
			break
		}
	}
	return q.Since.UTC().Truncate(width), q.Until.UTC().Add(width - 1).Truncate(width), width
}

// ActivitySeries sums up some calls, over the whole period and in each of its buckets.
type ActivitySeries struct {
	// Name is the server, tool or user, as the filter of that name takes it. The total and the rest have none.
	Name  string `json:"name,omitempty" example:"github"`
	Calls int    `json:"calls"`
	// Errors counts the outcomes error, refused and failed.
	Errors         int     `json:"errors"`
	MeanDurationMs float64 `json:"meanDurationMs"`
	// Buckets has every bucket of the period, oldest first.
	Buckets []CallBucket `json:"buckets"`
}

// Activity is the calls of a period, for a chart.
type Activity struct {
	// Since and Until are those of the request, widened to whole buckets.
	Since time.Time `json:"since" format:"date-time"`
	Until time.Time `json:"until" format:"date-time"`
	// BucketSeconds is the width of a bucket, which holds the calls from its time up to the next one's.
	BucketSeconds int            `json:"bucketSeconds" example:"3600"`
	By            Dimension      `json:"by"`
	Total         ActivitySeries `json:"total"`
	// Series has the eight with the most calls, in that order.
	Series []ActivitySeries `json:"series"`
	// Rest sums up all others. It is absent if there are none.
	Rest *ActivitySeries `json:"rest,omitempty"`
	// Unknown lists, if there are no calls, the filters whose value names nothing that you can see.
	Unknown []FieldError `json:"unknown,omitempty"`
}
