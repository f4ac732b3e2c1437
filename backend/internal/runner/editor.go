package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"loadout/internal/bridge"
	"loadout/internal/client"
	"loadout/internal/model"
)

// Editor is the bridge.Source that gives an editor the servers of a task.
//
// A snapshot is frozen, so a ref that was withheld, as for a sign-in, can join only through a further task. The earlier
// ones go on beside it, with their sessions and the calls in flight.
type Editor struct {
	// Find runs before each attempt, since the user may have signed in or named a project meanwhile.
	Find    func() (api *client.Client, project string, err error)
	Request model.LaunchRequest
	// Only, unless empty, is the one ref that is offered.
	Only string
	// Explain words an error for the user.
	Explain func(error) string
	Logf    func(format string, args ...any)

	tasks []*editorTask
	// withheld has the refs that a further task may bring.
	withheld []model.Omission
	// wasRefused spares Loadout a refusal at every further attempt, where a preview will do.
	wasRefused bool
	// stopped is why there are to be no more tasks, if it is not empty.
	stopped string
}

// Offer implements bridge.Source.
func (e *Editor) Offer(ctx context.Context, outdated func()) bridge.Offer {
	if e.endIfFinished(); e.stopped != "" {
		return bridge.Offer{Notice: e.stopped}
	}
	var notices []string
	if len(e.tasks) == 0 || len(e.withheld) > 0 {
		if err := e.launchIfUseful(ctx, outdated); err != nil {
			notices = append(notices, e.Explain(err))
		}
	}
	var offer bridge.Offer
	for _, omission := range e.withheld {
		offer.Awaited = append(offer.Awaited, omission.Ref)
		notices = append(notices, describeWithheld(omission)...)
	}
	for _, task := range e.tasks {
		offer.Servers = append(offer.Servers, task.servers...)
		notices = append(notices, describeWithheld(task.unusable...)...)
	}
	offer.Notice = strings.Join(notices, "\n")
	return offer
}

// endIfFinished ends all tasks once one has finished. Another takes their place if its time ran out, as over a weekend,
// but not if a person has cut it off.
func (e *Editor) endIfFinished() {
	for _, task := range e.tasks {
		last := task.finished.Load()
		if last == nil {
			continue
		}
		if !last.RanOut() {
			e.stopped = fmt.Sprintf("This editor's task, %s, was %s. To launch another, restart this MCP server.",
				last.ID, last.Status)
		}
		e.Close()
	}
}

// Close implements bridge.Source.
func (e *Editor) Close() {
	var ending sync.WaitGroup
	for _, task := range e.tasks {
		ending.Go(func() { task.cleanUp(e.Logf) })
	}
	ending.Wait()
	e.tasks, e.withheld = nil, nil
}

// withhold replaces what is known of the refs that no task has.
func (e *Editor) withhold(omissions []model.Omission) {
	e.withheld = slices.DeleteFunc(omissions, func(omission model.Omission) bool { return !e.lacks(omission.Ref) })
}

// lacks reports whether a ref is one to offer, and no task has brought it yet.
func (e *Editor) lacks(ref string) bool {
	if e.Only != "" && !strings.EqualFold(ref, e.Only) {
		return false
	}
	return !slices.ContainsFunc(e.tasks, func(task *editorTask) bool { return task.refs[model.Fold(ref)] })
}

// launchIfUseful launches the first task, or one that brings a server which the others lack.
func (e *Editor) launchIfUseful(ctx context.Context, outdated func()) error {
	api, project, err := e.Find()
	if err != nil {
		return err
	}
	request := e.Request
	request.Agent, request.HostEnv = model.Editor, HostVariables()
	if e.Only != "" {
		request.Required = append(slices.Clone(request.Required), e.Only)
	}
	if e.wasRefused || len(e.tasks) > 0 {
		preview, err := api.Preview(ctx, project, request)
		if err != nil {
			return err
		} else if !preview.OK {
			return &model.Problem{Unresolved: preview.Unresolved}
		}
		isNew := func(server model.ResolvedServer) bool { return e.lacks(server.Ref) }
		if len(e.tasks) > 0 && !slices.ContainsFunc(preview.Snapshot.Servers, isNew) {
			e.withhold(preview.Snapshot.Withheld)
			return nil
		}
	}
	task := &editorTask{refs: map[string]bool{}}
	err = task.launch(ctx, api, project, request, outdated, e.Logf)
	if err == nil {
		err = e.configure(ctx, task)
	}
	if e.wasRefused = err != nil; err != nil {
		task.cleanUp(e.Logf)
		return err
	}
	e.tasks = append(e.tasks, task)
	e.withhold(task.Snapshot.Withheld)
	return nil
}
