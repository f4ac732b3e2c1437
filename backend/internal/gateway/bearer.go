package gateway

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"loadout/internal/connections"
	"loadout/internal/model"
	"loadout/internal/tasks"
)

// bearer gets the access tokens for a server, for those tasks that may have them.
type bearer struct {
	source *connections.Source
	tasks  *tasks.Service
	// server has only what says whose connection it uses, so that it keeps no snapshot in memory.
	server *model.ResolvedServer
}

func (g *Gateway) newBearer(server *model.ResolvedServer, conn *model.Connection) *bearer {
	brief := &model.ResolvedServer{Ref: server.Ref, ConnectionID: server.ConnectionID}
	brief.URL, brief.OAuth = server.URL, server.OAuth
	return &bearer{g.connections.Source(conn), g.tasks, brief}
}

// admit fails if the connection is gone, or is not the task's to use. Open requests are cut when it does.
func (b *bearer) admit(ctx context.Context, task *model.Task) error {
	if !b.server.OAuth.NeedsSignIn() {
		return nil
	}
	if may, err := b.tasks.MayUseConnection(ctx, task, b.server); may || err != nil {
		return err
	}
	return b.awaitsSignIn(ctx, task, string(model.SignInRequired), "")
}

// token returns what get has for a task that is admitted, or says who must do what.
func (b *bearer) token(
	ctx context.Context, task *model.Task, get func(context.Context) (*connections.Token, error),
) (*connections.Token, error) {
	if err := b.admit(ctx, task); err != nil {
		return nil, err
	}
	token, err := get(ctx)
	if err == nil {
		return token, nil
	}
	switch refusal, ok := errors.AsType[*model.Error](err); {
	case !ok || errors.Is(err, connections.ErrTokenRefused):
		return nil, err
	case connections.IsSignInRequired(err):
		return nil, b.awaitsSignIn(ctx, task, refusal.Code, "")
	case refusal.Code == connections.ScopeNeeded:
		return nil, b.awaitsSignIn(ctx, task, refusal.Code, refusal.Detail)
	case refusal.Code == connections.ScopeRefused:
		return nil, b.failure(refusal.Code, "refused the request", refusal.Detail)
	default:
		return nil, b.failure("token_unavailable", "needs an access token, and Loadout got none", refusal.Detail)
	}
}

// awaitsSignIn asks for a sign-in, for a reason that is the connection's own unless why gives one.
func (b *bearer) awaitsSignIn(ctx context.Context, task *model.Task, code, why string) error {
	reason, err := b.tasks.SignInReason(ctx, task, b.server)
	if err != nil {
		return err
	}
	waits := "waits for " + task.User + " to connect"
	if b.server.OAuth.Account == model.SharedAccount {
		waits = "waits for its shared account to be connected"
	}
	if why == "" {
		why = reason.Message
	}
	f := b.failure(code, waits, why, reason.Remedy, "This task can then go on")
	f.impact = affectsTask // The connection says so itself, and for only as long as it is true.
	return f
}

// failure is never 401 or 403, which would send the agent after a token of its own.
func (b *bearer) failure(reason, summary string, sentences ...string) *failure {
	return serverFailure(b.server.Ref, reason, "%s. %s", summary, strings.TrimSuffix(strings.Join(sentences, " "), "."))
}

// renewIn gives today's token to a message that the gateway sends long after its call. A nil bearer has none.
func (b *bearer) renewIn(ctx context.Context, task *model.Task, header http.Header) error {
	if b == nil {
		return nil
	}
	token, err := b.token(ctx, task, b.source.Token)
	if err == nil {
		authorization := token.Header()
		header.Set(authorization.Name, authorization.Value)
	}
	return err
}
