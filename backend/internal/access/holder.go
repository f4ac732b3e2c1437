package access

import (
	"context"
	"slices"
	"strings"
	"sync"

	"loadout/internal/model"
	"loadout/internal/store"
)

// holder is a user with the grants that reach them, and Casbin's answers about those so far.
type holder struct {
	user        *model.User
	hasPassword bool
	// grants are by project, with the installation's under "".
	grants map[string][]model.GrantSpec
	places []model.Place

	mu        sync.Mutex
	decidedBy *policy
	decisions map[decisionKey]decisions
}

type decisionKey struct {
	limit permissionSet
	place model.Place
}

// decisions holds the permissions that were asked about, and those of them that were allowed.
type decisions struct{ asked, allowed permissionSet }

// maxDecisions bounds the places, beyond those of a user's own grants, whose answers are kept. Requests choose them.
const maxDecisions = 1024

func loadHolder(ctx context.Context, data store.Reader, email string) (*holder, error) {
	account, err := data.AccountByEmail(ctx, email)
	if err != nil {
		return nil, err
	}
	if account == nil {
		return nil, model.NotFound("user", email)
	}
	grants, err := data.GrantsOfUser(ctx, account.Email)
	if err != nil {
		return nil, err
	}
	return newHolder(account, grants), nil
}

func newHolder(account *store.Account, grants []model.GrantSpec) *holder {
	h := &holder{
		user: new(account.User), hasPassword: account.PasswordHash != "", grants: map[string][]model.GrantSpec{},
	}
	for _, grant := range grants {
		samePlace := func(known model.GrantSpec) bool { return known.Place == grant.Place }
		if !slices.ContainsFunc(h.grants[grant.Project], samePlace) {
			h.places = append(h.places, grant.Place)
		}
		h.grants[grant.Project] = append(h.grants[grant.Project], grant)
	}
	return h
}

// weight estimates a holder's bytes. A team's grants count for each of its members, who each have a copy.
func (h *holder) weight() int {
	const bytesPerUser, bytesPerGrant = 1024, 300
	size := bytesPerUser
	for _, grants := range h.grants {
		size += bytesPerGrant * len(grants)
	}
	return size
}

// holds returns the policy's answer, and asks it each question only once.
func (h *holder) holds(p *policy, q question) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.decidedBy != p || len(h.decisions) > len(h.places)+maxDecisions {
		h.decidedBy, h.decisions = p, map[decisionKey]decisions{}
	}
	key, bit := decisionKey{q.limit, q.place}, bitOf(q.permission)
	known := h.decisions[key]
	if known.asked&bit != 0 {
		return known.allowed&bit != 0
	}

	grants := h.grants[""]
	if q.place.Project != "" {
		grants = slices.Concat(grants, h.grants[q.place.Project])
	}
	allowed := p.decide(h.user.ID, grants, q)
	if known.asked |= bit; allowed {
		known.allowed |= bit
	}
	// The names come from a request, which they must not keep alive, and may be far too long to be real.
	if len(q.place.Project)+len(q.place.Environment) <= 4*model.MaxNameBytes {
		key.place = model.Place{
			Project: strings.Clone(q.place.Project), Environment: strings.Clone(q.place.Environment),
		}
		h.decisions[key] = known
	}
	return allowed
}

func (h *holder) isGlobalAdmin() bool {
	return slices.ContainsFunc(h.grants[""], func(grant model.GrantSpec) bool { return grant.Role == model.AdminRole })
}
