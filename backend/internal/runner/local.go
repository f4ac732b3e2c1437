package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"loadout/internal/client"
	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/probe"
	"loadout/internal/upstream"
)

// TestLocally tests a ref from this host, as a task that ran here would reach it. It gets the definition by
// launching a short task, so trust, secret destinations and the audit log apply as they do to any task.
func TestLocally(
	ctx context.Context, api *client.Client, place model.Place, agent model.Agent, ref string,
) (result *model.TestResult, err error) {
	task, err := LaunchHere(ctx, api, place.Project, model.LaunchRequest{
		Environment: place.Environment, Agent: agent, Refs: model.Refs{Required: []string{ref}},
		Label: "loadout test --local " + ref, TTLSeconds: 3 * model.MaxStartupSeconds,
	}, func(string, ...any) {})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, task.End()) }()

	config, err := task.Client.Config(ctx, model.ConfigQuery{})
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(config.Servers, func(server model.TaskServer) bool {
		return strings.EqualFold(server.Ref, ref)
	})
	if i < 0 {
		return nil, fmt.Errorf("the task has no server for %s", ref)
	}
	folder, err := newFolder("")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, folder.Remove()) }()
	host, err := newTaskHost(folder.Path)
	if err != nil {
		return nil, err
	}
	conn, err := host.connection(config.Servers[i])
	if err != nil {
		return nil, fmt.Errorf("on this host %w", err)
	}
	result = Probe(ctx, conn)
	if server := config.Servers[i]; server.Delivery == model.Direct && result.OK {
		reporter := newReporter(task.Client) // This clears the warning that a task of this host has left.
		reporter.connected(server.Ref)
		err = reporter.Close()
	}
	return result, err
}

// Probe tests a connection from this host.
func Probe(ctx context.Context, conn model.Connection) *model.TestResult {
	transports := upstream.NewTransports(upstream.Guard{})
	defer transports.Close()
	prober := probe.New(transports)
	prober.OnTaskHost = true
	return new(prober.Test(ctx, conn))
}

// connection fills in a task's server. It may reach any address that the agent could.
func (h *taskHost) connection(server model.TaskServer) (model.Connection, error) {
	sensitive := credential.SensitiveInTask(&server, h.variables)
	server, files, err := h.fill(server)
	if err != nil {
		return model.Connection{}, err
	}
	definition := model.Definition{
		Transport: server.Transport, URL: server.URL, Command: server.Command, Args: server.Args,
	}
	conn, _ := credential.Connect(&definition, credential.Values{}) // It has no rows to fail on.
	conn.Trusted, conn.Timeout = true, cmp.Or(time.Duration(server.StartupTimeoutSeconds)*time.Second, conn.Timeout)
	conn.Dir, conn.Files = cmp.Or(server.Cwd, h.workspace()), files
	conn.Sensitive = append(conn.Sensitive, sensitive...)
	conn.Headers, conn.Env = pairs(server.Headers), pairs(server.Env)
	for _, row := range slices.Concat(conn.Headers, conn.Env) {
		found := credential.Within(row.Name, row.Value)
		conn.Credentials, conn.Sensitive = append(conn.Credentials, found...), append(conn.Sensitive, found...)
	}
	return conn, nil
}

func pairs(rows []model.TaskRow) []model.Pair {
	list := make([]model.Pair, len(rows))
	for i, row := range rows {
		list[i] = model.Pair{Name: row.Name, Value: row.Value}
	}
	return list
}
