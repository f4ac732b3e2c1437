package catalog

import (
	"context"

	"loadout/internal/access"
	"loadout/internal/model"
)

func trusts(home model.Home) access.Rule {
	return func(caller *access.Caller) error {
		if err := views(home)(caller); err != nil {
			return err
		}
		return caller.Require(model.Installation, model.TrustServers)
	}
}

// Trust approves the definition that the caller reviewed, provided that it still is the server's.
func (s *Service) Trust(
	ctx context.Context, change access.Change, home model.Home, name string, request model.TrustRequest,
) (*model.Server, error) {
	return access.Do(ctx, change, trusts(home), func(op *access.Operation) (*model.Server, error) {
		c, current, err := s.find(ctx, op.Caller, home, name)
		if err != nil {
			return nil, err
		}
		server, err := approve(op, current, request)
		if err != nil {
			return nil, err
		} else if server != current {
			err = op.SaveServer(ctx, server)
		}
		return c.describe(server), err
	})
}

// approve records the trust of a server. It returns a copy to be saved or, if nothing changes, the server itself.
func approve(op *access.Operation, current *model.Server, request model.TrustRequest) (*model.Server, error) {
	if err := checkReviewed(request.Digest, current); err != nil {
		return nil, err
	}
	if err := op.Expect(&current.Stamp); err != nil {
		return nil, err
	}
	enables := request.Enable && !current.IsEnabled() && current.Scope != model.PackageScope
	if current.Trusted && !enables {
		op.Unchanged()
		return current, nil
	}

	server := *current
	if enables {
		if err := Manages(current.Home)(op.Caller); err != nil {
			return nil, err
		}
		server.Enabled = new(true)
		op.Record(serverSubject(current), "update", model.Change{Field: "enabled", Before: false, After: true})
	}
	if !server.Trusted {
		trust := model.Trust{Digest: server.Digest, By: op.Caller.User.Email, At: op.Now()}
		server.SetApproval(&model.Approval{Trust: trust, Definition: server.Definition})
		op.Record(serverSubject(current), "trust", model.Change{Field: "digest", After: server.Digest})
	}
	return &server, nil
}

func checkReviewed(digest string, server *model.Server) error {
	switch digest {
	case "":
		return model.Invalid("digest", "give the digest of the definition that you reviewed")
	case server.Digest:
		return nil
	default:
		return model.Errorf(model.KindConflict, "digest_mismatch",
			"The definition has changed since you reviewed it. Review it again.")
	}
}

// Distrust withdraws the trust of servers. Existing tasks keep them until they are revoked.
func (s *Service) Distrust(ctx context.Context, change access.Change, home model.Home, names ...string) error {
	return change.Do(ctx, trusts(home), func(op *access.Operation) error {
		c, err := s.collection(ctx, op.Caller, home)
		if err != nil {
			return err
		}
		for _, name := range names {
			current, err := c.servers.Find("server", name)
			if err != nil {
				return err
			}
			if err := distrust(ctx, op, current); err != nil {
				return err
			}
		}
		return nil
	})
}

func distrust(ctx context.Context, op *access.Operation, current *model.Server) error {
	if err := op.Expect(&current.Stamp); err != nil {
		return err
	}
	// A template's lapsed trust is that of another version.
	if current.Trust == nil || !current.Trusted && current.Scope == model.PackageScope {
		op.Unchanged()
		return nil
	}
	op.Record(serverSubject(current), "distrust", model.Change{Field: "digest", Before: current.Trust.Digest})
	server := *current
	server.SetApproval(nil)
	return op.SaveServer(ctx, &server)
}
