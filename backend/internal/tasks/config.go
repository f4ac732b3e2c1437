package tasks

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"path"
	"slices"
	"strings"

	"loadout/internal/agents"
	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/store"
)

// GatewayPath is where the gateway is served: /mcp/{task}/{ref}.
const GatewayPath = "/mcp/"

const defaultDir = "/run/loadout"

// Config returns what a task's container needs. gatewayURL is the origin at which the container reaches the gateway.
func (s *Service) Config(
	ctx context.Context, token, id, gatewayURL string, query model.ConfigQuery,
) (*model.TaskConfig, error) {
	live, err := s.admitNow(ctx, token, id)
	if err != nil {
		return nil, err
	}
	key := configKey{live.Snapshot.Digest, gatewayURL, query}
	render := func(context.Context, store.Reader) (*configTemplate, error) { return live.renderConfig(key) }
	template, err := s.configs.Get(ctx, s.store.Reader, key, render)
	if err != nil {
		return nil, err
	}
	return template.fill(live.Task.ID, token), nil
}

// configKey is all that a configuration depends on, beside the task's ID and token.
type configKey struct {
	snapshotDigest, gatewayURL string
	query                      model.ConfigQuery
}

// configTemplate is the configuration that the tasks of one snapshot share, so that the agent's files are not rendered
// for each. It has placeholders for the ID and the token. Those are only letters, digits, '-' and '_', which no format
// escapes, and the placeholders are random and never shown, so nothing else can hold one.
type configTemplate struct {
	config model.TaskConfig
	weight int
}

var idPlaceholder, tokenPlaceholder = rand.Text(), rand.Text()

func (l *Live) renderConfig(key configKey) (*configTemplate, error) {
	snapshot, node, dir := l.Snapshot, key.query.Node, cmp.Or(key.query.Dir, defaultDir)
	var faults model.Faults
	if !path.IsAbs(dir) {
		faults.Addf("dir", "must be an absolute path")
	}
	nodeRefs, knownNode := snapshot.Nodes[node]
	if node != "" && !knownNode {
		faults.Addf("node", "the task's flow has no enabled node %q", node)
	}
	if err := faults.Err(); err != nil {
		return nil, err
	}

	config := model.TaskConfig{
		TaskID: idPlaceholder, Agent: snapshot.Agent, Withheld: slices.Concat(snapshot.Withheld, snapshot.WithheldSecrets),
	}
	for i := range snapshot.Servers {
		if server := &snapshot.Servers[i]; node == "" || slices.Contains(nodeRefs, server.Ref) {
			delivered, err := l.deliver(server, key.gatewayURL)
			if err != nil {
				return nil, err
			}
			config.Servers = append(config.Servers, delivered)
		}
	}
	var err error
	if config.Secrets, err = model.Deliver(snapshot.Secrets, l.opened.versions); err != nil {
		return nil, err
	}
	if err := agents.Configure(&config, path.Clean(dir)); err != nil {
		return nil, err
	}
	weight := l.opened.weight() + (len(key.gatewayURL)+len(dir))*(4+3*len(config.Servers)+len(config.Secrets))
	for _, file := range config.Files {
		weight += 2 * len(file.Content)
	}
	return &configTemplate{config, weight}, nil
}

// fill returns one task's configuration. It shares with the template what needs no filling.
func (t *configTemplate) fill(taskID, token string) *model.TaskConfig {
	fill := func(text string) string {
		return strings.ReplaceAll(strings.ReplaceAll(text, idPlaceholder, taskID), tokenPlaceholder, token)
	}
	config := t.config
	config.TaskID = taskID
	config.Servers, config.Files = slices.Clone(config.Servers), slices.Clone(config.Files)
	config.Args, config.Env = slices.Clone(config.Args), maps.Clone(config.Env)
	bearer := bearerRows(token)
	for i, server := range config.Servers {
		if server.Delivery == model.ViaGateway {
			config.Servers[i].URL, config.Servers[i].Headers = fill(server.URL), bearer
		}
	}
	for i, file := range config.Files {
		config.Files[i].Content = fill(file.Content)
	}
	for i, arg := range config.Args {
		config.Args[i] = fill(arg)
	}
	for name, value := range config.Env {
		config.Env[name] = fill(value)
	}
	return &config
}

func bearerRows(token string) []model.TaskRow {
	return []model.TaskRow{{Name: "Authorization", Value: "Bearer " + token}}
}

func (l *Live) deliver(server *model.ResolvedServer, gatewayURL string) (delivered model.TaskServer, err error) {
	delivered = model.TaskServer{
		Ref: server.Ref, Required: server.Required, Transport: server.Transport, Delivery: server.Delivery,
		StartupTimeoutSeconds: server.StartupTimeoutSeconds,
	}
	if server.Delivery == model.ViaGateway {
		delivered.URL = gatewayURL + GatewayPath + idPlaceholder + "/" + server.Ref
		delivered.Headers = bearerRows(tokenPlaceholder)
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

// taskRows fills in stored secrets. Host references are left to the task: the server never hands over its own.
func taskRows(values credential.Values, list model.RowList, rows []model.Row) ([]model.TaskRow, error) {
	filled := make([]model.TaskRow, len(rows))
	for i, row := range rows {
		if name, ok := row.HostVariable(); ok {
			filled[i] = model.TaskRow{Name: row.Name, HostEnv: name, Prefix: row.Prefix, Suffix: row.Suffix}
			continue
		}
		text, _, err := values.Fill(list, row)
		if err != nil {
			return nil, model.Errorf(model.KindConflict, string(model.SecretUnusable),
				"The task's version of %s cannot be decrypted. Save its value again, and launch a new task.", row.Secret)
		}
		filled[i] = model.TaskRow{Name: row.Name, Value: text}
	}
	return filled, nil
}
