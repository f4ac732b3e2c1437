package demo

import (
	"context"
	"fmt"
	"strings"

	"loadout/internal/client"
	"loadout/internal/model"
	"loadout/internal/server"
	"loadout/internal/store"
)

// seeder fills an installation. After its first failure it does nothing, so that the steps read as a plain list.
type seeder struct {
	ctx       context.Context
	api       *client.Client
	store     *store.Store
	upstreams *upstreams
	err       error
}

func seed(ctx context.Context, target *server.Server, admin model.Login, upstreams *upstreams) error {
	anonymous, err := client.New(target.URL(), "")
	if err != nil {
		return err
	}
	tokens, err := anonymous.LoginByPassword(ctx, admin, model.TerminalOn("demo"))
	if err != nil {
		return fmt.Errorf("sign in: %w", err)
	}
	s := &seeder{
		ctx: ctx, api: anonymous.WithToken(tokens.Confirmation.Token), store: target.Store(), upstreams: upstreams,
	}
	s.catalog()
	s.packages()
	s.shop()
	s.website()
	s.pendingApprovals()
	s.people(admin)
	s.tasks(model.NormalEmail(admin.Email))
	s.send("DELETE /tokens/"+tokens.Login.ID, nil)
	return s.err
}

// fetch makes a request, given as "METHOD /path", and returns the reply.
func fetch[T any](s *seeder, request string, body any) (reply T) {
	if s.err != nil {
		return reply
	}
	method, path, _ := strings.Cut(request, " ")
	if err := s.api.Send(s.ctx, method, path, body, &reply); err != nil {
		s.err = fmt.Errorf("%s: %w", request, err)
	}
	return reply
}

func (s *seeder) send(request string, body any) { fetch[any](s, request, body) }
