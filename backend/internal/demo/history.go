package demo

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"loadout/internal/model"
	"loadout/internal/store"
)

const (
	day         = 24 * time.Hour
	historyDays = 30
)

// recurringTask is a kind of task that was run again and again.
type recurringTask struct {
	// like is a real task, whose snapshot the past ones share.
	like model.Task
	// label has a verb for a number.
	label string
	// users and calls are drawn from evenly, so one that is listed twice comes twice as often.
	users, calls []string
	// perDay is the usual number on a working day.
	perDay int
}

// history makes up a month of finished tasks and their calls. The API cannot date anything back,
// so these go straight to the store.
func (s *seeder) history(recurring ...recurringTask) {
	userIDs := map[string]string{}
	for _, user := range fetch[model.Page[model.User]](s, "GET /users", nil).Items {
		userIDs[user.Email] = user.ID
	}
	if s.err != nil {
		return
	}
	past := past{rand.New(rand.NewPCG(1, 2)), model.Now()}
	callsOf := map[*model.Task][]store.LoggedCall{}
	for _, kind := range recurring {
		for number, launched := range past.launches(kind.perDay) {
			task := kind.like
			task.Label, task.User = fmt.Sprintf(kind.label, 300+number), past.pick(kind.users)
			task.UserID = userIDs[task.User]
			task.LaunchedBy, task.LaunchedByID = task.User, task.UserID
			task.CreatedAt, task.ExpiresAt = launched, launched.Add(day)
			made, ended := past.calls(&task, kind.calls)
			task.Status, task.FinishedAt = model.Ended, &ended
			callsOf[&task] = made
		}
	}
	if err := s.storePast(callsOf); err != nil {
		s.err = fmt.Errorf("store the past month: %w", err)
	}
}

func (s *seeder) storePast(callsOf map[*model.Task][]store.LoggedCall) error {
	if err := s.store.AddPastTasks(s.ctx, slices.Collect(maps.Keys(callsOf))); err != nil {
		return err
	}
	var (
		calls    []store.LoggedCall
		contacts []store.Contact
	)
	for task, made := range callsOf {
		last := map[string]store.Contact{}
		for _, call := range made {
			call.TaskID = task.ID
			calls, last[call.Server] = append(calls, call), contactOf(task, call.Call)
		}
		contacts = slices.AppendSeq(contacts, maps.Values(last))
	}
	return errors.Join(s.store.LogCalls(s.ctx, store.NewCallRows(calls)), s.store.SaveContacts(s.ctx, contacts))
}

// contactOf leaves out the server's health, which is today's.
func contactOf(task *model.Task, call model.Call) store.Contact {
	status := model.ServerStatus{Ref: call.Server, State: model.ServerConnected}
	if call.Outcome == model.CallFailed {
		status.State, status.Reason, status.Message = model.ServerFailed, call.Reason, "The connection was refused."
	}
	required := task.Snapshot.Server(call.Server).Required
	return store.Contact{TaskID: task.ID, ServerStatus: status, Required: required, At: call.Time}
}

// past draws what happened before now.
type past struct {
	*rand.Rand
	now time.Time
}

func (p past) pick(among []string) string { return among[p.IntN(len(among))] }

func (p past) upTo(most time.Duration) time.Duration {
	return time.Duration(p.Int64N(most.Milliseconds())) * time.Millisecond
}

// launches returns times in working hours, oldest first. Weekends are quiet, and use grows through the month.
func (p past) launches(perDay int) (times []time.Time) {
	today := p.now.Truncate(day)
	for ago := historyDays; ago >= 0; ago-- {
		date := today.Add(-time.Duration(ago) * day)
		expected := float64(perDay) * (1.3 - 0.6*float64(ago)/historyDays)
		if date.Weekday() == time.Saturday || date.Weekday() == time.Sunday {
			expected /= 4
		}
		for range int(math.Round(expected * (0.7 + 0.6*p.Float64()))) {
			// A task takes less than an hour, so each has ended by now.
			if at := date.Add(7*time.Hour + p.upTo(11*time.Hour)); at.Before(p.now.Add(-time.Hour)) {
				times = append(times, at)
			}
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	return times
}

// calls draws a task's calls from some, each given as "ref/tool", and returns them with the time of its end.
func (p past) calls(task *model.Task, among []string) (calls []store.LoggedCall, ended time.Time) {
	at := task.CreatedAt
	for range 4 + p.IntN(16) {
		at = at.Add(2*time.Second + p.upTo(time.Minute))
		ref, name, _ := strings.Cut(p.pick(among), "/")
		call, server := p.call(at, ref, name), task.Snapshot.Server(ref)
		calls = append(calls, store.LoggedCall{Call: call, ServerKey: task.Snapshot.HomeOf(server).Key(server.Name)})
	}
	return calls, at.Add(time.Minute)
}

// call draws how one went. The tracker was down nine to six days ago, and the database has been slow since then.
func (p past) call(at time.Time, ref, name string) model.Call {
	tool := sampleTools[ref][slices.IndexFunc(sampleTools[ref], func(t tool) bool { return t.name == name })]
	took := float64(8*tool.delay.Milliseconds()) * math.Exp(p.NormFloat64()/2)
	age, luck := p.now.Sub(at), p.Float64()
	if ref == "database" && age < 6*day {
		took *= 2
	}
	call := model.Call{Time: at, Server: ref, Tool: name, Outcome: model.CallOK}
	switch {
	case ref == "github" && luck < 0.01:
		call.Tool, call.Outcome, call.Reason, took = "delete_repository", model.CallRefused, "tool_not_allowed", 0.1
	case ref == "tracker" && 6*day < age && age < 9*day:
		call.Outcome, call.Reason, took = model.CallFailed, "unreachable", 2
	case luck < 0.02, tool.fails && luck < 0.12:
		call.Outcome = model.CallError
	case luck > 0.996:
		call.Outcome = model.CallCancelled
	}
	call.DurationMs = math.Round(took*10) / 10
	return call
}
