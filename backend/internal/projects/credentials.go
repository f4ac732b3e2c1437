package projects

import (
	"context"
	"slices"
	"strings"

	"loadout/internal/access"
	"loadout/internal/catalog"
	"loadout/internal/model"
)

// AddCredential stores a new secret, and names it in a header of one of its environment's servers.
// The change's precondition is the server's.
func (s *Service) AddCredential(
	ctx context.Context, change access.Change, home model.Home, name string, input model.CredentialInput,
) (*model.Server, error) {
	rule := func(caller *access.Caller) error {
		if err := catalog.Manages(home)(caller); err != nil {
			return err
		}
		return caller.Require(home.Place(), model.ManageSecrets)
	}
	spec, err := access.Do(ctx, change, rule, func(op *access.Operation) (*model.ServerSpec, error) {
		op.Unchanged()
		c, err := s.contextOf(ctx, op.Caller, home.Place())
		if err != nil {
			return nil, err
		}
		server, err := c.Environment.Servers.Find("server", name)
		if err != nil {
			return nil, err
		}
		if taken := c.Environment.Secrets.Get(input.Secret); taken != nil {
			return nil, model.Invalid("secret", "there is already a secret %s; choose another name", taken.Name)
		}
		return new(withHeader(server.ServerSpec, input.Row())), input.Validate().Err()
	})
	if err != nil {
		return nil, err
	}
	value := model.SecretInput{Value: &input.Value}
	if _, err := s.PutSecret(ctx, change.IfMatch(""), home.Place(), input.Secret, value); err != nil {
		return nil, err
	}
	return s.catalog.UpdateServer(ctx, change, home, name, *spec)
}

// withHeader returns a spec that has a row in place of any of the same name.
func withHeader(spec model.ServerSpec, row model.Row) model.ServerSpec {
	spec.Definition = spec.Clone()
	isReplaced := func(other model.Row) bool { return strings.EqualFold(other.Name, row.Name) }
	spec.Headers = append(slices.DeleteFunc(spec.Headers, isReplaced), row)
	return spec
}
