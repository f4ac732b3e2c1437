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
	task, end, err := LaunchHere(ctx, api, place.Project, model.LaunchRequest{
		Environment: place.Environment, Agent: agent, Refs: model.Refs{Required: []string{ref}},
		Label: "loadout test --local " + ref, TTLSeconds: 3 * model.MaxStartupSeconds,
	})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, end()) }()

	config, err := task.Config(ctx, model.ConfigQuery{})
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(config.Servers, func(server model.TaskServer) bool {
		return strings.EqualFold(server.Ref, ref)
	})
	if i < 0 {
		return nil, fmt.Errorf("the task has no server for %s", ref)
	}
	conn, err := connection(config.Servers[i])
	if err != nil {
		return nil, fmt.Errorf("on this host %w", err)
	}
	transports := upstream.NewTransports(upstream.Guard{})
	defer transports.Close()
	prober := probe.New(transports)
	prober.Dir = "." // That is where an agent would start the server.
	return new(prober.Test(ctx, conn)), nil
}

// connection fills in a task's server. It may reach any address that the agent could.
func connection(server model.TaskServer) (model.Connection, error) {
	definition := model.Definition{
		Transport: server.Transport, URL: server.URL, Command: server.Command, Args: server.Args,
	}
	conn, _ := credential.Connect(&definition, credential.Values{}) // It has no rows to fail on.
	conn.Trusted, conn.Timeout = true, cmp.Or(time.Duration(server.StartupTimeoutSeconds)*time.Second, conn.Timeout)

	variables := environment()
	conn.Sensitive = append(conn.Sensitive, credential.SensitiveInTask(&server, variables)...)
	err := fill(&server, variables)
	conn.Headers, conn.Env = pairs(server.Headers), pairs(server.Env)
	for _, row := range slices.Concat(conn.Headers, conn.Env) {
		found := credential.Within(row.Name, row.Value)
		conn.Credentials, conn.Sensitive = append(conn.Credentials, found...), append(conn.Sensitive, found...)
	}
	return conn, err
}

func pairs(rows []model.TaskRow) []model.Pair {
	list := make([]model.Pair, len(rows))
	for i, row := range rows {
		list[i] = model.Pair{Name: row.Name, Value: row.Value}
	}
	return list
}
