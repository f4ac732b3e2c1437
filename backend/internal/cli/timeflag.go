package cli

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loadout/internal/model"
)

// periodFlags adds --since and --until.
func periodFlags(cmd *cobra.Command, period *model.Period) {
	cmd.Flags().Var((*timeFlag)(&period.Since), "since",
		"only those from this time on: 90m or 7d ago, 2027-01-31, or one in RFC 3339")
	cmd.Flags().Var((*timeFlag)(&period.Until), "until", "only those before this time, written as for --since")
}

// timeFlag takes a time, a local date, or how long ago.
type timeFlag time.Time

func (f *timeFlag) Type() string { return "time" }

func (f *timeFlag) String() string {
	if time.Time(*f).IsZero() {
		return ""
	}
	return time.Time(*f).Format(time.RFC3339)
}

func (f *timeFlag) Set(text string) error {
	at, err := parseTime(text, time.Now())
	*f = timeFlag(at)
	return err
}

// parseTime gives the zero time for no text.
func parseTime(text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if count, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(count, 10, 16); err == nil {
			return now.AddDate(0, 0, -int(days)), nil
		}
	}
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		return now.Add(-ago), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime} {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return at, nil
		}
	}
	return time.Time{}, errors.New("must be how long ago, such as 90m or 7d, or a date, such as 2027-01-31")
}
