package catalog

import (
	"cmp"
	"context"

	"loadout/internal/access"
	"loadout/internal/model"
)

// Trust approves the definition that the caller reviewed, provided that it still is the server's.
func (s *Service) Trust(ctx context.Context, caller *access.Caller, home model.Home, name string, request model.TrustRequest) (*model.Server, error) {
	return s.changeTrust(ctx, caller, home, name, func(change *access.Change, server *model.Server) error {
		if request.Digest == "" {
			return model.Invalid("digest", "give the digest of the definition that you reviewed")
		}
		if request.Digest != server.Digest {
			return model.Errorf(model.KindConflict, "digest_mismatch", "The definition has changed since you reviewed it. Review it again.")
		}
		if request.Enable && !server.IsEnabled() && home.Scope != model.PackageScope {
			if err := manages(home)(change.Caller); err != nil {
				return err
			}
			server.Enabled = new(true)
			change.Record(serverSubject(server), "update", model.Change{Field: "enabled", Before: false, After: true})
		}
		if !server.Trusted {
			server.SetApproval(&model.Approval{Trust: model.Trust{Digest: server.Digest, By: caller.User.Email, At: change.Now()}, Definition: server.Definition})
			change.Record(serverSubject(server), "trust", model.Change{Field: "digest", After: server.Digest})
		}
		return nil
	})
}

// Distrust withdraws trust. Existing tasks keep the server until they are revoked.
func (s *Service) Distrust(ctx context.Context, caller *access.Caller, home model.Home, name string) error {
	_, err := s.changeTrust(ctx, caller, home, name, func(change *access.Change, server *model.Server) error {
		// A template's lapsed trust is that of another version.
		if server.Trusted || server.Trust != nil && home.Scope != model.PackageScope {
			change.Record(serverSubject(server), "distrust", model.Change{Field: "digest", Before: server.Trust.Digest})
			server.SetApproval(nil)
		}
		return nil
	})
	return err
}

// changeTrust lets edit change a copy of a server, and stores it if that made a difference.
func (s *Service) changeTrust(
	ctx context.Context, caller *access.Caller, home model.Home, name string, edit func(*access.Change, *model.Server) error,
) (saved *model.Server, err error) {
	trusts := func(caller *access.Caller) error {
		return cmp.Or(views(home)(caller), caller.Require(model.Installation, model.TrustServers))
	}
	err = s.access.Change(ctx, caller, trusts, func(change *access.Change) error {
		c, current, err := s.find(ctx, change.Caller, home, name)
		if err != nil {
			return err
		}
		server := *current
		if err := cmp.Or(edit(change, &server), change.Expect(&current.Stamp)); err != nil {
			return err
		}
		if server.Trust != current.Trust || server.IsEnabled() != current.IsEnabled() {
			err = change.SaveServer(&server)
		}
		saved = c.describe(&server)
		return err
	})
	return saved, err
}
