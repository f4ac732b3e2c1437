//go:build e2e && linux

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// addLargestProject fills a project with copies of the server "wide" of shop. Saving each would take a minute.
func addLargestProject(s opsShop, name string) {
	s.Admin.Must(http.StatusCreated, "POST /projects", jsonObject{"name": name})
	_, err := s.DB().Exec(`
		CREATE TEMP TABLE copies AS
			WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 120)
			SELECT servers.* FROM servers, numbers WHERE project = 'shop';
		UPDATE copies SET project = '` + name + `', name = 'w' || rowid, spec = replace(spec, '"wide"', '"w' || rowid || '"');
		INSERT INTO servers SELECT * FROM copies;
		DROP TABLE copies`)
	require.NoError(s.t, err)
}

func TestTheLargestProjectsLoadOnAReplicaThatIsFullOfStreams(t *testing.T) {
	s := startOpsShop(t, "")
	s.Admin.Must(http.StatusCreated, "POST /projects/shop/mcp-servers", wideServer("wide", ""))
	heavy, users := prepareHeavyProject(s, 0), map[string]*servertest.Client{}
	for n := range 5 {
		name := fmt.Sprint("large", n)
		addLargestProject(s, name)
		users[name] = s.Member("admin", model.Installation)
	}
	s.Restart()
	watchPeak(t, s.Server)

	ctx, stop := context.WithCancel(t.Context())
	c := &crowd{ctx: ctx, t: t, origin: s.URL, statuses: map[string]map[int]int{}}
	heavy.fillWithStreams(c, s.Admin, 22)
	time.Sleep(floodTime)
	for name, user := range users {
		servers := "/api/v1/projects/" + name + "/mcp-servers"
		c.send(2, heavyRequest{name: name, token: user.Token, route: "PUT " + servers + "/w1", body: wideServer("w1", "{n}")})
		c.send(2, heavyRequest{name: "list", token: user.Token, route: "GET " + servers, unread: true})
	}
	assert.Eventually(t, func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		for name := range users {
			if c.statuses[name][http.StatusOK] == 0 {
				return peakResident(s.PID()) == 0 // watchPeak has stopped it, and says why.
			}
		}
		return true
	}, 3*time.Minute, 100*time.Millisecond, "every project can be edited")
	stop()
	c.running.Wait()
	t.Log(c.statuses)
}
