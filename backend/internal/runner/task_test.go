package runner

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/client"
	"loadout/internal/model"
)

// launchAndStop launches at a server that has the caller stop as soon as the request has arrived.
func launchAndStop(t *testing.T, reply http.HandlerFunc) (*Task, error) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		stop()
		reply(w, r)
	}))
	t.Cleanup(server.Close)
	api, err := client.New(server.URL, "ldu_token")
	require.NoError(t, err)
	return LaunchHere(ctx, api, "shop", model.LaunchRequest{}, t.Logf)
}

func TestAStopDuringALaunchLeavesItsTaskToBeEnded(t *testing.T) {
	task, err := launchAndStop(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"id": "1", "token": "ldt_token"}`)
	})
	require.NoError(t, err)
	assert.Equal(t, "1", task.ID)
	assert.NoError(t, task.End())
}

func TestAStopGivesUpALaunchThatIsNotAnswered(t *testing.T) {
	_, err := launchAndStop(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	assert.ErrorIs(t, err, context.Canceled)
}
