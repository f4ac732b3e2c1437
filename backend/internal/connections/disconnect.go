package connections

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/oauth"
)

const revokeTimeout = 5 * time.Second

// Disconnect removes a connection, which cuts off the tasks that use it, and then has the provider revoke its tokens.
// If that fails, or the provider has no way to, the notice says what is left to do.
func (s *Service) Disconnect(ctx context.Context, caller *access.Caller, id string) (notice string, err error) {
	connection, err := caller.Data.OAuthConnection(ctx, id)
	if err != nil {
		return "", err
	}
	// Tokens that are destroyed here can never be revoked later.
	ctx = context.WithoutCancel(ctx)
	var encoded string
	err = s.access.RuntimeChange(ctx, caller, func(change access.Change) error {
		return change.Do(ctx, manages(connection, access.ChangesOwn), func(op *access.Operation) error {
			if err := op.LockPlace(connection.Owner.Place); err != nil {
				return err
			}
			current, tokens, err := op.LockConnection(id)
			if err != nil {
				return err
			}
			if encoded = tokens; current == nil {
				return model.NotFound("connection", id)
			}
			op.Record(subjectOf(current), "disconnect", model.Diff(audited(current), nil)...)
			return op.DeleteConnection(id)
		})
	})
	if err != nil {
		return "", err
	}
	if err := s.revoke(ctx, encoded); err != nil {
		s.log.Warn("could not revoke a connection's tokens", "connection", id, "error", err)
		return fmt.Sprintf("Loadout has destroyed the tokens, but %s did not revoke them. "+
			"Remove Loadout's access in the account's settings there.", model.Origin(connection.Issuer)), nil
	}
	return "", nil
}

func (s *Service) revoke(ctx context.Context, encoded string) error {
	var tokens oauth.Tokens
	if err := json.Unmarshal([]byte(encoded), &tokens); err != nil {
		return err
	}
	if tokens.Provider.RevocationURL == "" {
		return errors.New("the provider has no revocation endpoint")
	}
	ctx, cancel := context.WithTimeout(ctx, revokeTimeout)
	defer cancel()
	return s.providers.Revoke(ctx, &tokens)
}
