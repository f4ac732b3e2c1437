package tasks

import (
	"cmp"
	"context"
	"path"
	"slices"

	"loadout/internal/agents"
	"loadout/internal/credential"
	"loadout/internal/model"
)

// GatewayPath is where the gateway is served: /mcp/{task}/{ref}.
const GatewayPath = "/mcp/"

const defaultDir = "/run/loadout"

// Config returns what a task's container needs. gatewayURL is the origin at which the container reaches the gateway.
func (s *Service) Config(ctx context.Context, token, id, gatewayURL string, query model.ConfigQuery) (*model.TaskConfig, error) {
	live, err := s.admitNow(ctx, token, id)
	if err != nil {
		return nil, err
	}
	snapshot, dir := live.Snapshot, cmp.Or(query.Dir, defaultDir)
	var faults model.Faults
	if !path.IsAbs(dir) {
		faults.Addf("dir", "must be an absolute path")
	}
	nodeRefs, knownNode := snapshot.Nodes[query.Node]
	if query.Node != "" && !knownNode {
		faults.Addf("node", "the task's flow has no enabled node %q", query.Node)
	}
	if err := faults.Err(); err != nil {
		return nil, err
	}

	config := &model.TaskConfig{TaskID: live.Task.ID, Agent: snapshot.Agent, Withheld: slices.Concat(snapshot.Withheld, snapshot.WithheldSecrets)}
	for i := range snapshot.Servers {
		if server := &snapshot.Servers[i]; query.Node == "" || slices.Contains(nodeRefs, server.Ref) {
			delivered, err := live.deliver(server, token, gatewayURL)
			if err != nil {
				return nil, err
			}
			config.Servers = append(config.Servers, delivered)
		}
	}
	if config.Secrets, err = model.Deliver(snapshot.Secrets, live.opened.versions); err != nil {
		return nil, err
	}
	return config, agents.Configure(config, path.Clean(dir))
}

func (l *Live) deliver(server *model.ResolvedServer, token, gatewayURL string) (delivered model.TaskServer, err error) {
	delivered = model.TaskServer{
		Ref: server.Ref, Required: server.Required, Transport: server.Transport, Delivery: server.Delivery, StartupTimeoutSeconds: server.StartupTimeoutSeconds,
	}
	if server.Delivery == model.ViaGateway {
		delivered.URL = gatewayURL + GatewayPath + l.Task.ID + "/" + server.Ref
		delivered.Headers = []model.TaskRow{{Name: "Authorization", Value: "Bearer " + token}}
		return delivered, nil
	}
	delivered.URL, delivered.Command, delivered.Args = server.URL, server.Command, server.Args
	values := l.Values(server, nil)
	if delivered.Headers, err = taskRows(values, model.HeaderRows, server.SentHeaders()); err != nil {
		return delivered, err
	}
	delivered.Env, err = taskRows(values, model.EnvRows, server.Env)
	return delivered, err
}

// taskRows fills in stored secrets. Host references are left to the task: the server never hands over its own environment.
func taskRows(values credential.Values, list model.RowList, rows []model.Row) ([]model.TaskRow, error) {
	filled := make([]model.TaskRow, len(rows))
	for i, row := range rows {
		if name, ok := row.HostVariable(); ok {
			filled[i] = model.TaskRow{Name: row.Name, HostEnv: name, Prefix: row.Prefix, Suffix: row.Suffix}
			continue
		}
		text, _, err := values.Fill(list, row)
		if err != nil {
			return nil, model.Errorf(model.KindConflict, string(model.SecretUnusable), "The task's version of %s cannot be decrypted. Save its value again, and launch a new task.", row.Secret)
		}
		filled[i] = model.TaskRow{Name: row.Name, Value: text}
	}
	return filled, nil
}
