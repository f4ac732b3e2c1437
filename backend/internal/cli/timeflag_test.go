package cli

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

func TestParseTime(t *testing.T) {
	now := time.Date(2027, 3, 10, 12, 0, 0, 0, time.FixedZone("", 2*60*60))
	for text, want := range map[string]string{
		"":                       "0001-01-01T00:00:00Z",
		"7d":                     "2027-03-03T10:00:00Z",
		"90m":                    "2027-03-10T08:30:00Z",
		"2027-01-31":             "2027-01-30T22:00:00Z",
		"2027-01-31 09:15:00":    "2027-01-31T07:15:00Z",
		"2027-01-31T09:15:00.5Z": "2027-01-31T09:15:00.5Z",
	} {
		at, err := parseTime(text, now)
		require.NoError(t, err, text)
		assert.Equal(t, want, at.UTC().Format(time.RFC3339Nano), text)
	}
	for _, text := range []string{"yesterday", "7", "-1h", "-1d", "99999999d", "2027-02-30"} {
		_, err := parseTime(text, now)
		assert.Error(t, err, text)
	}
}

func TestPeriodFlags(t *testing.T) {
	server := startShop(t)
	older := server.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude})
	newer := server.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude})
	between := newer.CreatedAt.Format(time.RFC3339Nano)

	for _, list := range []string{"tasks list --json", "audit --action task --json"} {
		assert.Contains(t, runLine(t, 0, list+" --since "+between).stdout, newer.ID)
		assert.NotContains(t, runLine(t, 0, list+" --since "+between).stdout, older.ID)
		assert.Contains(t, runLine(t, 0, list+" --since 1h --until "+between).stdout, older.ID)
		assert.NotContains(t, runLine(t, 0, list+" --until "+between).stdout, newer.ID)
		assert.Contains(t, runLine(t, exitUsage, list+" --until soon").stderr, "such as 90m or 7d")
		assert.Contains(t, runLine(t, exitFailed, list+" --since 1d --until 2d").stderr, "must not be before since")
	}
}
