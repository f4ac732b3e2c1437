package connections

import (
	"context"
	"errors"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/store"
)

// Expire marks the connections that cannot be renewed and whose time is up. Its owner must call it regularly.
func (s *Service) Expire(ctx context.Context) error {
	overdue, err := s.store.OverdueConnections(ctx)
	for _, generation := range overdue {
		err := s.expire(ctx, generation, "", ranOut(generation.Connection))
		if err != nil && !errors.Is(err, store.ErrOvertaken) {
			return err
		}
	}
	return err
}

func ranOut(connection *model.OAuthConnection) string {
	return "The sign-in to " + model.Origin(connection.URL) + " has run out, and its provider gave no way to renew it."
}

// whyUnrenewable returns the message for a connection that needs a new token, and has no refresh token.
func whyUnrenewable(token *Token) string {
	connection := token.generation.Connection
	switch {
	case token.Access() == "":
		return "The stored sign-in to " + model.Origin(connection.URL) + " is damaged."
	case token.isGood(model.Now()):
		return model.Origin(connection.URL) +
			" no longer accepts the sign-in, and its provider gave no way to renew it."
	}
	return ranOut(connection)
}

// expire ends a generation. Given a claim, it does not if someone else has taken that over, and so may yet renew it.
// The tokens stay, for a disconnect to revoke.
func (s *Service) expire(ctx context.Context, of *store.Generation, claim, why string) error {
	return s.changeStatus(ctx, of, func(op *access.Operation, current *store.Generation) error {
		connection := current.Connection
		if connection.Status == model.ConnectionExpired || claim != "" && current.Claim != claim {
			return store.ErrOvertaken
		}
		connection.Status, connection.Message = model.ConnectionExpired, why
		recordStatus(op, connection, "expire", model.Change{Field: "reason", After: why})
		return op.SaveStatus(connection)
	})
}

// restore is for a replica that was taken for dead, and comes back with the tokens for want of which another gave up.
func (s *Service) restore(
	ctx context.Context, of *store.Generation, tokens string, describe func(*model.OAuthConnection),
) error {
	return s.changeStatus(ctx, of, func(op *access.Operation, current *store.Generation) error {
		connection := current.Connection
		connection.Status, connection.Message, connection.NeededScopes = model.Connected, "", nil
		describe(connection)
		recordStatus(op, connection, "restore")
		return op.SaveConnection(connection, tokens)
	})
}

// changeStatus runs an operation on a connection, unless that has had a sign-in, a refresh or a disconnect since.
func (s *Service) changeStatus(
	ctx context.Context, of *store.Generation, apply func(*access.Operation, *store.Generation) error,
) error {
	return s.access.ChangeAs(ctx, access.System, store.Runtime, func(op *access.Operation) error {
		current, err := op.LockGeneration(of.Connection.ID)
		if err != nil {
			return err
		}
		if current == nil || current.ID != of.ID {
			return store.ErrOvertaken
		}
		return apply(op, current)
	})
}

func recordStatus(op *access.Operation, connection *model.OAuthConnection, verb string, changes ...model.Change) {
	op.Record(subjectOf(connection), verb, append(model.Diff(nil, audited(connection)), changes...)...)
}
