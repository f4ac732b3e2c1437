package access

import (
	"context"
	"slices"

	"github.com/casbin/casbin/v2"
	casbinmodel "github.com/casbin/casbin/v2/model"

	"loadout/internal/model"
	"loadout/internal/resolve"
	"loadout/internal/store"
)

// Casbin decides whether a role carries a permission. Grants stay in Loadout's own table and are read
// for one user at a time, so a change to one of 100,000 grants does not make every replica reload them all.
const casbinModel = `
[request_definition]
r = role, permission
[policy_definition]
p = role, permission
[policy_effect]
e = some(where (p.eft == allow))
[matchers]
m = r.role == p.role && r.permission == p.permission
`

// policy is every role at one moment.
type policy struct {
	roles    resolve.Named[model.Role]
	enforcer *casbin.SyncedCachedEnforcer
}

func (s *Service) policy(ctx context.Context) (*policy, error) {
	return s.policies.Get(ctx, struct{}{}, func(ctx context.Context) (*policy, error) {
		roles, err := s.store.Roles(ctx)
		if err != nil {
			return nil, err
		}
		for i := range model.BuiltInRoles {
			roles = append(roles, &model.BuiltInRoles[i])
		}
		return newPolicy(roles)
	}, store.RolesTopic)
}

func newPolicy(roles []*model.Role) (*policy, error) {
	definition, err := casbinmodel.NewModelFromString(casbinModel)
	if err != nil {
		return nil, err
	}
	p := &policy{roles: resolve.Named[model.Role]{}}
	if p.enforcer, err = casbin.NewSyncedCachedEnforcer(definition); err != nil {
		return nil, err
	}
	var rules [][]string
	for _, role := range roles {
		p.roles.Add(role.Name, role)
		for _, permission := range role.Permissions {
			rules = append(rules, []string{role.Name, string(permission)})
		}
	}
	_, err = p.enforcer.AddPolicies(rules)
	return p, err
}

// allows reports whether any of the roles carries the permission. Roles come from stored grants and
// permissions are constants, so the enforcer's cache of decisions stays small.
func (p *policy) allows(roles []string, permission model.Permission) bool {
	return slices.ContainsFunc(roles, func(role string) bool {
		allowed, err := p.enforcer.Enforce(role, string(permission))
		return allowed && err == nil
	})
}
