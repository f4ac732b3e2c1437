package tasks

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/go-json-experiment/json"

	"loadout/internal/agents"
	"loadout/internal/apijson"
	"loadout/internal/budget"
	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/store"
)

// GatewayPath is where the gateway is served: /mcp/{task}/{ref}.
const GatewayPath = "/mcp/"

const defaultDir = "/run/loadout"

// Config returns, as JSON, what a task's container needs. That of a node has the node's token in place of the task's.
// gatewayURL is the origin at which the container reaches the gateway.
func (s *Service) Config(
	ctx context.Context, token, id, gatewayURL string, query model.ConfigQuery,
) (config apijson.Encoded[model.TaskConfig], err error) {
	live, err := s.admitNow(ctx, token, id)
	if err != nil {
		return config, err
	}
	byNodeToken := live.Node != ""
	if query.Node = cmp.Or(query.Node, live.Node); byNodeToken && query.Node != live.Node {
		return config, model.Errorf(model.KindForbidden, "other_node", "This token opens only the node %q.", live.Node)
	}
	budget.ChargeTo(ctx, live.Task.UserID) // More tasks must not buy a larger share.
	// All that the template depends on is hashed, since a request can make the key as long as it likes.
	key := model.DigestOf(live.Task.SnapshotDigest, gatewayURL, query.Dir, query.Node, live.Node)
	opened, err := s.Open(ctx, live)
	if err != nil {
		return config, err
	}
	render := func(ctx context.Context, _ store.Reader) (configTemplate, error) {
		return opened.renderConfig(ctx, gatewayURL, query, byNodeToken)
	}
	template, err := s.configs.Get(ctx, s.store.Reader, key, render)
	if err != nil {
		return config, err
	}
	taskID := live.Task.ID
	if query.Node != live.Node {
		number := slices.Index(numberedNodes(opened.Snapshot), query.Node)
		if token, err = s.nodeToken(ctx, s.store.Reader, taskID, number); err != nil {
			return config, err
		}
	}
	config.Write = func(to io.Writer) error { return template.fill(to, taskID, token) }
	config.Bytes = template.weight()
	return config, nil
}

func (o *OpenSnapshot) renderConfig(
	ctx context.Context, gatewayURL string, query model.ConfigQuery, byNodeToken bool,
) (configTemplate, error) {
	snapshot, node, dir := o.Snapshot, query.Node, cmp.Or(query.Dir, defaultDir)
	var faults model.Faults
	if !path.IsAbs(dir) {
		faults.Addf("dir", "must be an absolute path")
	}
	faults.Text("dir", dir, model.MaxPathBytes)
	if _, known := snapshot.Nodes[node]; node != "" && !known {
		faults.Addf("node", "the task's flow has no enabled node %q", node)
	}
	if err := faults.Err(); err != nil {
		return nil, err
	}

	config := model.TaskConfig{
		TaskID: idPlaceholder, Agent: snapshot.Agent, HostEnv: snapshot.HostEnv, Withheld: snapshot.WithheldSecrets,
		Place: snapshot.Place(),
	}
	if node != "" {
		config.Node, config.Token = node, tokenPlaceholder
	}
	if !byNodeToken { // A snapshot does not say which node wanted a withheld ref.
		config.Withheld = slices.Concat(snapshot.Withheld, config.Withheld)
	}
	for i := range snapshot.Servers {
		if server := &snapshot.Servers[i]; snapshot.Gives(node, server) {
			delivered, err := o.deliver(server, gatewayURL)
			if err != nil {
				return nil, err
			}
			config.Servers = append(config.Servers, delivered)
		}
	}
	secrets, err := model.Deliver(snapshot.Secrets, o.versions)
	if err != nil {
		return nil, err
	}
	config.Secrets = secrets
	// The agent's files repeat all this, and both are copied as they are encoded.
	const copies = 8
	var size byteCounter
	if err := json.MarshalWrite(&size, config, apijson.Options); err != nil {
		return nil, fmt.Errorf("measure a task's configuration: %w", err)
	}
	if err := budget.Claim(ctx, copies*int(size)); err != nil {
		return nil, err
	}
	if err := agents.Configure(&config, path.Clean(dir)); err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(config, apijson.Options)
	if err != nil {
		return nil, fmt.Errorf("encode a task's configuration: %w", err)
	}
	return newConfigTemplate(string(encoded)), nil
}

type byteCounter int

func (c *byteCounter) Write(p []byte) (int, error) {
	*c += byteCounter(len(p))
	return len(p), nil
}

func (o *OpenSnapshot) deliver(
	server *model.ResolvedServer, gatewayURL string,
) (delivered model.TaskServer, err error) {
	if server.Delivery == model.ViaGateway {
		delivered.URL = gatewayURL + GatewayPath + idPlaceholder + "/" + server.Ref
		delivered.Headers = []model.TaskRow{{Name: "Authorization", Value: "Bearer " + tokenPlaceholder}}
	} else if delivered, err = credential.Deliver(&server.Definition, o.Values(server, nil)); err != nil {
		return delivered, model.Errorf(model.KindConflict, string(model.SecretUnusable),
			"The task cannot have %s: %v. Save its value again, and launch a new task.", server.Ref, err)
	}
	delivered.Ref, delivered.Required = server.Ref, server.Required
	delivered.Transport, delivered.Delivery = server.Transport, server.Delivery
	if server.IsHosted() {
		delivered.Transport, delivered.Hosted = model.HTTP, true
	}
	delivered.StartupTimeoutSeconds = server.StartupTimeoutSeconds
	delivered.ToolTimeoutSeconds = server.ToolTimeoutSeconds
	return delivered, nil
}
