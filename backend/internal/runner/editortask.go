package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"loadout/internal/bridge"
	"loadout/internal/client"
	"loadout/internal/model"
	"loadout/internal/sandbox"
	"loadout/internal/subprocess"
)

// editorTask is one of an editor's tasks, with those of its servers that no earlier one has.
type editorTask struct {
	*Task
	cleanups
	// refs has the folded refs of servers and unusable.
	refs    map[string]bool
	servers []*bridge.Server
	// unusable are the servers that this host cannot fill in, which a further task would not change.
	unusable []model.Omission
	// finished is set when something else than this process has finished the task.
	finished atomic.Pointer[model.Task]
}

func (t *editorTask) launch(
	ctx context.Context, api *client.Client, project string, request model.LaunchRequest,
	onFinish func(), logf func(string, ...any),
) (err error) {
	if t.Task, err = LaunchHere(ctx, api, project, request, logf); err != nil {
		return err
	}
	ended := make(chan struct{})
	t.atExit(func() error {
		close(ended)
		return t.End()
	})
	go func() {
		select {
		case last := <-t.Finished():
			t.finished.Store(last)
			onFinish()
		case <-ended:
		}
	}()
	return nil
}

// renewForCall is for a call that has found the lease lapsed, as on a laptop that has just woken.
func (t *editorTask) renewForCall(ctx context.Context) error {
	if err := t.Renew(ctx); err != nil {
		return fmt.Errorf("the task's lease cannot be renewed: %s", explain(err))
	}
	return nil
}

// configure fetches a task's configuration, and makes the servers that the editor lacks ready to start.
func (e *Editor) configure(ctx context.Context, task *editorTask) error {
	config, err := task.Client.Config(ctx, model.ConfigQuery{})
	if err != nil {
		return err
	}
	folder, err := newFolder(model.Editor)
	if err != nil {
		return err
	}
	task.atExit(folder.Remove)
	host, err := newTaskHost(folder.Path)
	if err != nil {
		return err
	}
	reporter := newReporter(task.Client)
	task.atExit(reporter.Close)
	for _, server := range config.Servers {
		if !e.lacks(server.Ref) {
			continue
		}
		task.refs[model.Fold(server.Ref)] = true
		conn, err := host.connection(server)
		if err != nil {
			task.unusable = append(task.unusable, unusableHere(server.Ref, err))
			continue
		}
		offered := &bridge.Server{Ref: server.Ref, Connection: conn}
		if server.Delivery == model.ViaGateway {
			offered.Renew = task.renewForCall
		} else {
			offered.Connection.ToolTimeout = time.Duration(server.ToolTimeoutSeconds) * time.Second
			offered.Connected = func() { reporter.connected(server.Ref) }
			offered.Failed = func(code model.TestCode, message string) { reporter.failed(server.Ref, code, message) }
			setsPath := slices.ContainsFunc(server.Env, func(row model.TaskRow) bool { return row.Name == "PATH" })
			offered.Start = func(stderr io.Writer) (*sandbox.Process, error) {
				return startCommand(conn, setsPath, stderr)
			}
		}
		task.servers = append(task.servers, offered)
	}
	e.Logf("%s", describeTask(config))
	return nil
}

// startCommand starts a direct stdio server as "loadout stdio" would, but as a child that ends with this process.
func startCommand(conn model.Connection, setsPath bool, stderr io.Writer) (*sandbox.Process, error) {
	variables := map[string]string{}
	for _, row := range conn.Env {
		variables[row.Name] = row.Value
	}
	if !setsPath {
		variables["PATH"] = terminalPath()
	}
	program, err := subprocess.FindCommand(conn.Command, variables["PATH"])
	if err == nil {
		err = errors.Join(subprocess.CheckFolder(conn.Dir), subprocess.WriteFiles(conn.Files))
	}
	if err != nil {
		return nil, err
	}
	return sandbox.Start(sandbox.Command{
		Path: program, Args: append([]string{conn.Command}, conn.Args...), Env: environList(variables), Dir: conn.Dir,
	}, stderr)
}
