package model

import "time"

// Period narrows a list to a stretch of time. A zero time leaves that side open.
type Period struct {
	// Since is an RFC 3339 time. What happened at that very time is included.
	Since time.Time `form:"since" json:"since" validate:"optional" format:"date-time"`
	// Until is an RFC 3339 time. What happened at that very time is left out.
	Until time.Time `form:"until" json:"until" validate:"optional" format:"date-time"`
}

// Validate lists what is wrong with the period.
func (p Period) Validate() Faults {
	var faults Faults
	if !p.Until.IsZero() && p.Until.Before(p.Since) {
		faults.Addf("until", "must not be before since")
	}
	return faults
}
