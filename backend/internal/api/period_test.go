package api_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func TestAPeriodIncludesItsStartButNotItsEnd(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	for _, name := range []string{"item1", "item2", "item3", "item4"} {
		admin.Launch("shop", model.LaunchRequest{Agent: model.Claude, Label: name})
		admin.Must(http.StatusCreated, "POST /teams", object{"name": name})
	}
	type item struct {
		ID              string
		Time, CreatedAt time.Time
	}
	timeOf := func(i item) string {
		return slices.MaxFunc([]time.Time{i.Time, i.CreatedAt}, time.Time.Compare).
			In(time.FixedZone("", -5*60*60)).Format(time.RFC3339Nano)
	}
	paged := func(path string) (all []item) {
		for page := (model.Page[item]{}); ; {
			page = servertest.Get[model.Page[item]](admin, path+"&limit=1&cursor="+page.NextCursor)
			if all = append(all, page.Items...); page.NextCursor == "" {
				return all
			}
		}
	}
	for _, path := range []string{
		"/tasks?project=shop", "/tasks?q=item", "/audit-events?action=task", "/audit-events?action=team&q=item",
	} {
		all := paged(path)
		require.Len(t, all, 4, path)
		newer, older := timeOf(all[0]), timeOf(all[2])
		assert.Equal(t, all[:3], paged(path+"&since="+older), path)
		assert.Equal(t, all[1:], paged(path+"&until="+newer), path)
		assert.Equal(t, all[1:3], paged(path+"&since="+older+"&until="+newer), path)
		assert.Empty(t, paged(path+"&since="+older+"&until="+older), path)
		assert.Equal(t, all, paged(path+"&until=9999-12-31T23:59:59-05:00"), path)
		backwards := admin.Must(http.StatusUnprocessableEntity, "GET "+path+"&since="+newer+"&until="+older, nil)
		assert.Equal(t, []string{"until"}, badFields(backwards))
	}
}
