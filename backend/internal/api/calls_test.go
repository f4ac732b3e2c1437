package api_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
	"loadout/internal/store"
)

// callWorld has tasks in several places, and people who see different ones.
type callWorld struct {
	*servertest.Server
	t      *testing.T
	data   *store.Store
	random *rand.Rand
	tasks  []model.Task
	people []*client
}

var callEpoch = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

func startCallWorld(t *testing.T) *callWorld {
	s, admin := startShop(t)
	admin.Must(http.StatusCreated, "POST /projects", object{"name": "blog"})
	admin.Must(http.StatusCreated, "POST /projects/shop/environments", object{"name": "staging"})
	admin.Must(http.StatusCreated, "POST /roles", object{"name": "watcher", "permissions": []model.Permission{model.ViewAnyTask}})
	admin.Must(http.StatusCreated, "POST /roles", object{"name": "starter", "permissions": []model.Permission{model.CreateTasks, model.LaunchForOthers}})
	inShop, inStaging := model.Place{Project: "shop"}, model.Place{Project: "shop", Environment: "staging"}
	developer, blogger, starter := s.Member("developer", inShop), s.Member("developer", model.Place{Project: "blog"}), s.Member("starter", inShop)
	staging := model.LaunchRequest{Agent: model.Claude, Environment: "staging"}
	plain := model.LaunchRequest{Agent: model.Claude}
	return &callWorld{
		Server: s, t: t, data: s.Core().Store, random: rand.New(rand.NewPCG(1, 2)),
		tasks: []model.Task{
			admin.Launch("shop", plain), admin.Launch("shop", staging), admin.Launch("blog", plain),
			developer.Launch("shop", plain), developer.Launch("shop", plain), developer.Launch("shop", staging),
			blogger.Launch("blog", plain), starter.Launch("shop", model.LaunchRequest{Agent: model.Claude, User: developer.Email}),
		},
		people: []*client{admin, developer, blogger, starter, s.Member("watcher", inShop), s.Member("watcher", inStaging), s.Member("", inShop)},
	}
}

func oneOf[T any](w *callWorld, values ...T) T { return values[w.random.IntN(len(values))] }

// moment returns one of few times, so that calls share seconds, and lie on the bounds of buckets and filters.
func (w *callWorld) moment() time.Time {
	return callEpoch.Add(oneOf(w, 0, 0, 0, time.Minute, time.Hour, 7*time.Hour, 24*time.Hour, 240*time.Hour) +
		time.Duration(w.random.IntN(8)-2)*250*time.Millisecond)
}

// makeCalls returns calls as the API shows them, but for their IDs. Their durations tell them apart.
func (w *callWorld) makeCalls(count int) (calls []model.Call) {
	for len(calls) < count {
		task := oneOf(w, w.tasks...)
		call := model.Call{
			TaskID: task.ID, Project: task.Project, Environment: task.Environment, User: task.User,
			Server: oneOf(w, "github", "github", "wiki", "search"), Tool: oneOf(w, "search", "=1+1", "", fmt.Sprint("tool-", w.random.IntN(12))),
			Outcome: oneOf(w, model.CallOK, oneOf(w, model.Outcomes...)),
		}
		if call.Outcome.HasReason() {
			call.Reason = oneOf(w, "unreachable", "timeout")
		}
		for range oneOf(w, 1, 1, 12) {
			call.Time, call.DurationMs = w.moment(), float64(w.random.IntN(1e9))/1000
			calls = append(calls, call)
		}
	}
	return calls
}

func callRows(calls []model.Call) *store.CallRows {
	var logged []store.LoggedCall
	for _, call := range calls {
		logged = append(logged, store.LoggedCall{Call: call, ServerKey: call.Server})
	}
	return store.NewCallRows(logged)
}

func (w *callWorld) log(calls []model.Call) []model.Call {
	require.NoError(w.t, w.data.LogCalls(w.t.Context(), callRows(calls)))
	return calls
}

func (w *callWorld) makeFilter() url.Values {
	task, since := oneOf(w, w.tasks...), w.moment()
	filter := url.Values{}
	for _, pair := range [][2]string{
		{"project", task.Project}, {"environment", task.Environment}, {"user", strings.ToUpper(task.User)}, {"task", task.ID},
		{"server", oneOf(w, "github", "search", "nowhere")}, {"tool", oneOf(w, "search", "=1+1", "tool-3", "wiki")},
		{"outcome", oneOf(w, "ok", "failed", "error,refused,failed", "sent,ok")},
		{"since", since.Format(time.RFC3339Nano)},
		{"until", since.Add(oneOf(w, 0, time.Second/2, time.Hour, 5*time.Hour, 48*time.Hour, 150*time.Hour, 700*time.Hour)).Format(time.RFC3339Nano)},
	} {
		if w.random.IntN(5) == 0 {
			filter.Set(pair[0], pair[1])
		}
	}
	return filter
}

// chosen returns the calls that a filter keeps, of the tasks that GET /tasks shows someone.
func chosen(calls []model.Call, who *client, filter url.Values) []model.Call {
	visible := servertest.Get[model.Page[model.Task]](who, "/tasks").Items
	since, _ := time.Parse(time.RFC3339, filter.Get("since"))
	until, _ := time.Parse(time.RFC3339, cmp.Or(filter.Get("until"), "9999-01-01T00:00:00Z"))
	return slices.DeleteFunc(slices.Clone(calls), func(call model.Call) bool {
		for name, value := range callFields(call) {
			if filter.Has(name) && !slices.Contains(strings.Split(strings.ToLower(filter.Get(name)), ","), value) {
				return true
			}
		}
		return call.Time.Before(since) || !call.Time.Before(until) ||
			!slices.ContainsFunc(visible, func(task model.Task) bool { return task.ID == call.TaskID })
	})
}

func callFields(call model.Call) map[string]string {
	return map[string]string{
		"project": call.Project, "environment": call.Environment, "user": call.User, "task": call.TaskID,
		"server": call.Server, "tool": call.Tool, "outcome": string(call.Outcome),
	}
}

// readCalls reads every page, and returns the last one's position.
func readCalls(who *client, filter url.Values, more string) (calls []model.Call, position string) {
	for cursor := ""; ; {
		page := servertest.Get[model.CallResults](who, "/calls?"+filter.Encode()+more+"&cursor="+cursor)
		if calls, cursor = append(calls, page.Items...), page.NextCursor; cursor == "" {
			return calls, page.Position
		}
	}
}

// assertSameCalls ignores their order and their IDs, which must all differ.
func assertSameCalls(t *testing.T, want, got []model.Call, about ...any) {
	t.Helper()
	ids := map[string]bool{}
	describe := func(calls []model.Call) (lines []string) {
		for _, call := range calls {
			ids[call.ID], call.ID = true, ""
			lines = append(lines, fmt.Sprint(call))
		}
		return slices.Sorted(slices.Values(lines))
	}
	lines := describe(got)
	assert.Len(t, ids, len(got), about...)
	require.Equal(t, describe(want), lines, about...)
}

func TestTheCallLogListsWhatEachPersonMaySeeAndAsksFor(t *testing.T) {
	t.Parallel()
	w := startCallWorld(t)
	_, start := readCalls(w.Admin, nil, "")
	calls := slices.Concat(w.log(w.makeCalls(200)), w.log(w.makeCalls(200)))
	for n := range 100 {
		who, filter := w.people[n%len(w.people)], url.Values{}
		if n >= len(w.people) {
			who, filter = oneOf(w, w.Admin, who), w.makeFilter()
		}
		want := chosen(calls, who, filter)
		limit := fmt.Sprint("&limit=", len(want)/oneOf(w, 1, 3, 9)+w.random.IntN(2))

		got, _ := readCalls(who, filter, limit)
		assertSameCalls(t, want, got, "%s with %v", who.Email, filter)
		assert.True(t, slices.IsSortedFunc(got, func(a, b model.Call) int { return b.Time.Compare(a.Time) }), "newest first")
		got, _ = readCalls(who, filter, limit+"&after="+start)
		assertSameCalls(t, want, got, "%s following %v", who.Email, filter)
	}
	for _, task := range w.tasks {
		listed, _ := readCalls(w.Admin, url.Values{"task": {task.ID}}, "")
		assert.ElementsMatch(t, listed, servertest.Get[model.Page[model.Call]](w.Admin, "/tasks/"+task.ID+"/calls?limit=1000").Items)
	}
}

func TestAChartCountsWhatTheListShows(t *testing.T) {
	t.Parallel()
	w := startCallWorld(t)
	calls := slices.Concat(w.log(w.makeCalls(300)), w.log(w.makeCalls(300)))
	widths, rests := map[int]bool{}, 0
	for n := range 100 {
		who, filter, by := oneOf(w, w.Admin, oneOf(w, w.people...)), w.makeFilter(), oneOf(w, "server", "tool", "user")
		since := w.moment()
		until := since.Add([]time.Duration{time.Hour, 5 * time.Hour, 48 * time.Hour, 150 * time.Hour, 700 * time.Hour}[n%5])
		during := func(since, until time.Time) url.Values {
			filter.Set("since", since.Format(time.RFC3339Nano))
			filter.Set("until", until.Format(time.RFC3339Nano))
			return filter
		}
		chart := servertest.Get[model.Activity](who, "/activity?by="+by+"&"+during(since, until).Encode())
		width := time.Duration(chart.BucketSeconds) * time.Second
		widths[chart.BucketSeconds] = true
		assert.WithinRange(t, since, chart.Since, chart.Since.Add(width-1))
		assert.WithinRange(t, until, chart.Until.Add(1-width), chart.Until)

		left := chosen(calls, who, during(chart.Since, chart.Until))
		assertSums(t, left, chart.Total, width)
		for _, series := range chart.Series {
			isOther := func(call model.Call) bool { return callFields(call)[by] != series.Name }
			assertSums(t, slices.DeleteFunc(slices.Clone(left), isOther), series, width)
			left = slices.DeleteFunc(left, func(call model.Call) bool { return !isOther(call) })
		}
		assert.True(t, slices.IsSortedFunc(chart.Series, func(a, b model.ActivitySeries) int { return b.Calls - a.Calls }))
		if require.Equal(t, len(left) > 0, chart.Rest != nil); chart.Rest != nil {
			assertSums(t, left, *chart.Rest, width)
			rests++
		}
	}
	assert.Equal(t, []int{60, 300, 3600, 21600, 86400}, slices.Sorted(maps.Keys(widths)))
	assert.NotZero(t, rests)
}

func assertSums(t *testing.T, calls []model.Call, series model.ActivitySeries, width time.Duration) {
	t.Helper()
	require.Len(t, calls, series.Calls)
	for _, bucket := range series.Buckets {
		count, failures, duration := 0, 0, 0.0
		for _, call := range calls {
			if !call.Time.Before(bucket.Time) && call.Time.Before(bucket.Time.Add(width)) {
				count, duration = count+1, duration+call.DurationMs
				if call.Outcome.IsError() {
					failures++
				}
			}
		}
		require.Equal(t, []int{count, failures}, []int{bucket.Calls, bucket.Errors})
		require.InDelta(t, duration/float64(max(count, 1)), bucket.MeanDurationMs, 0.001)
	}
}

func TestAFollowerGetsEachCallOnceWhileReplicasWrite(t *testing.T) {
	t.Parallel()
	w := startCallWorld(t)
	w.log(w.makeCalls(50))
	_, position := readCalls(w.Admin, nil, "")

	var (
		want, got []model.Call
		writers   sync.WaitGroup
	)
	for range 3 {
		replica, calls := w.Core().Store, w.makeCalls(200)
		want = append(want, calls...)
		writers.Go(func() {
			for some := range slices.Chunk(calls, 10) {
				assert.NoError(t, replica.LogCalls(t.Context(), callRows(some)))
			}
		})
	}
	done := make(chan struct{})
	go func() { writers.Wait(); close(done) }()
	for last := false; !last; {
		select {
		case <-done:
			last = true
		default:
		}
		var more []model.Call
		more, position = readCalls(w.Admin, nil, "&after="+position)
		got = append(got, more...)
	}
	assertSameCalls(t, want, got)
}

func TestWritingCallsAgainCountsThemOnce(t *testing.T) {
	t.Parallel()
	w := startCallWorld(t)
	// So many names take several transactions, and several parts of a sum.
	calls := make([]model.Call, 2500)
	for i := range calls {
		calls[i] = model.Call{TaskID: w.tasks[0].ID, Time: model.Now(), Server: "wiki", Tool: fmt.Sprint(i), Outcome: model.CallRefused}
	}
	rows := callRows(calls)
	for range 2 {
		require.NoError(t, w.data.LogCalls(t.Context(), rows))
	}
	listed, _ := readCalls(w.Admin, nil, "&limit=1000")
	chart := servertest.Get[model.Activity](w.Admin, "/activity?by=tool")
	stats, err := w.data.CallStats(t.Context(), "wiki", time.Hour)
	require.NoError(t, err)
	total := 0
	for _, bucket := range stats.Buckets {
		total += bucket.Calls
	}
	assert.Equal(t, []int{2500, 2500, 2500 - model.MaxSeries, 2500}, []int{len(listed), chart.Total.Errors, chart.Rest.Calls, total})
}

func TestANamesakeInheritsNoCalls(t *testing.T) {
	t.Parallel()
	for name, place := range map[string]model.Place{"project": {Project: "shop"}, "environment": {Project: "shop", Environment: "staging"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := startCallWorld(t)
			calls, late := w.log(w.makeCalls(100)), w.makeCalls(100)
			w.Admin.Must(http.StatusOK, "POST /task-revocations", object{"user": w.Admin.Email})
			w.Admin.Must(http.StatusOK, "POST /task-revocations", object{"user": w.people[1].Email})
			collection := "/projects"
			if place.Environment != "" {
				collection += "/shop/environments"
			}
			w.Admin.Must(http.StatusNoContent, "DELETE "+collection+"/"+cmp.Or(place.Environment, place.Project), nil)
			w.Admin.Must(http.StatusCreated, "POST "+collection, object{"name": cmp.Or(place.Environment, place.Project)})
			calls = append(calls, w.log(late)...) // A replica may log calls after their project has gone.

			heir, period := w.Member("watcher", place), "/activity?since=2026-02-01T00:00:00Z&until=2026-04-01T00:00:00Z"
			inherited, _ := readCalls(heir, nil, "")
			assert.Empty(t, inherited)
			assert.Zero(t, servertest.Get[model.Activity](heir, period).Total.Calls)
			kept, _ := readCalls(w.Admin, nil, "")
			assert.Len(t, kept, len(calls))
			assert.Equal(t, len(calls), servertest.Get[model.Activity](w.Admin, period).Total.Calls)
		})
	}
}

func TestABadSearchOfCallsNamesItsFault(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	for path, field := range map[string]string{
		"/calls?outcome=ok,fine": "outcome", "/calls?since=yesterday": "since", "/calls?limit=1001": "limit",
		"/calls?cursor=x": "cursor", "/calls?after=x": "after", "/calls?after=0.250&cursor=x": "cursor",
		"/calls?since=2026-01-02T00:00:00Z&until=2026-01-01T00:00:00Z": "until",
		"/activity?by=project": "by", "/activity?since=2020-01-01T00:00:00Z": "since",
	} {
		assert.Equal(t, field, problem(admin.Must(http.StatusUnprocessableEntity, "GET "+path, nil)).Errors[0].Field, path)
	}
}
