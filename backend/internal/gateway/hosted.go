package gateway

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/wire"
	"loadout/internal/worker"
)

// connect fills in a server's references.
func connect(server *model.ResolvedServer, values credential.Values) (model.Connection, error) {
	if server.IsHosted() {
		return worker.Connect(server, values)
	}
	return credential.ConnectServer(server, values)
}

// host makes a route lead to the workers, which serve a command as an http server would be.
func (r *route) host(workers *worker.Pool, conn *model.Connection) {
	// Each has an upstream's share of memory.
	r.url, r.transport = &url.URL{Scheme: "hosted", Host: strings.ReplaceAll(r.id.Key(), "/", "~")}, model.HTTP
	r.hosted = true
	r.upstream = workers.To(worker.NewCommand(r.ref, r.id.Key(), conn))
	r.credentials = taskIdentity{newFixedCredentials(conn)}
}

// taskIdentity is the credentials of a hosted server. Its process has the real ones, so these only name the task.
type taskIdentity struct{ *fixedCredentials }

func (taskIdentity) authorize(_ context.Context, task *model.Task) (*authorization, error) {
	return &authorization{headers: worker.HeadersFor(task)}, nil
}

// workerFailure is a worker's reason why a hosted server gave no answer.
func workerFailure(cause *worker.Error) *failure {
	f := &failure{
		status: http.StatusBadGateway, code: wire.CodeInternal, reason: cause.Reason, message: cause.Message,
		outcome: model.CallFailed, concernsServer: true, impact: affectsTask, quoted: cause.Output(),
	}
	if cause.IsBreakdown() {
		f.impact = affectsServer
	} else if cause.IsInterruption() {
		f.impact = affectsRequest
	}
	return f
}
