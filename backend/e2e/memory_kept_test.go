//go:build e2e && linux

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func TestOpenStreamsDoNotKeepTheirTasksSnapshots(t *testing.T) {
	s := startOpsShop(t, "")
	heavy := prepareHeavyProject(s, 7)
	watchPeak(t, s.Server)
	for n := range 50 {
		refs := model.Refs{Required: append([]string{"quiet"}, heavy.wide...), Additional: []string{fmt.Sprint("other", n)}}
		task := s.Admin.Launch("heavy", model.LaunchRequest{Agent: model.Claude, Refs: refs})
		require.Equal(t, http.StatusOK, openStream(s.Server, t, task).StatusCode)
	}
}

func TestOpenStreamsPayForTheCredentialsThatTheyKeep(t *testing.T) {
	s := startOpsShop(t, "")
	var rows []model.Row
	for n := range 14 {
		name := fmt.Sprint("key", n)
		s.Admin.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/"+name, jsonObject{
			"value": name + strings.Repeat(`<"/ `, model.MaxValueSecretBytes/4-2) + "end", "availableFor": []string{"tasks"},
		})
		rows = append(rows, model.Row{Name: "X-" + name, Secret: name})
	}
	s.Admin.Must(http.StatusCreated, "POST "+opsEnv+"/mcp-servers", jsonObject{"name": "quiet", "url": startQuietServer(t), "headers": rows})
	s.Admin.Trust(opsEnv + "/mcp-servers/quiet")
	watchPeak(t, s.Server)
	for n := range 20 {
		refs := model.Refs{Required: []string{"quiet"}, Additional: []string{fmt.Sprint("other", n)}}
		status := openStream(s.Server, t, s.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude, Refs: refs})).StatusCode
		require.True(t, status == http.StatusOK || n > 0 && status == http.StatusTooManyRequests, status)
	}
}

func TestAFullReplicaShedsTheStreamsOfTheUserWithMost(t *testing.T) {
	s := startOpsShop(t, "")
	heavy := prepareHeavyProject(s, 0)
	watchPeak(t, s.Server)
	launch := model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Required: []string{"quiet"}}}
	other := s.Member("admin", model.Installation)
	spared := openStream(s.Server, t, other.Launch("heavy", launch))
	var (
		task model.Task
		cut  atomic.Int32
	)
	for n := 0; ; n++ {
		if n%250 == 0 {
			task = heavy.Admin.Launch("heavy", launch)
		}
		stream := openStream(s.Server, t, task)
		if stream.StatusCode == http.StatusTooManyRequests {
			break
		}
		require.Equal(t, http.StatusOK, stream.StatusCode)
		go func() {
			_, _ = io.Copy(io.Discard, stream.Body)
			cut.Add(1)
		}()
	}
	require.Zero(t, cut.Load(), "nobody needs their room")

	tested := servertest.As[model.TestResult](other.Must(http.StatusOK, "POST "+heavyEnv+"/mcp-servers/huge/test", nil))
	assert.Len(t, tested.Tools, model.MaxTools)
	assert.Positive(t, cut.Load())
	other.Must(http.StatusOK, "POST /task-revocations", jsonObject{"server": "quiet", "project": "heavy"})
	events, _ := io.ReadAll(spared.Body)
	assert.Contains(t, string(events), "unauthenticated", "only the end of its task ended it")
}

type quietStream struct {
	StatusCode int
	Body       io.Reader
}

// openStream leaves a stream of the server "quiet" open until the test ends.
func openStream(s *servertest.Server, t *testing.T, task model.Task) quietStream {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+"/mcp/"+task.ID+"/quiet", nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+task.Token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	return quietStream{response.StatusCode, response.Body}
}
