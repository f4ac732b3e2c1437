package access

import (
	"context"
	"fmt"
	"sync"

	"github.com/casbin/casbin/v2"
	casbinmodel "github.com/casbin/casbin/v2/model"

	"loadout/internal/model"
	"loadout/internal/resolve"
	"loadout/internal/store"
)

// casbinModel decides every permission. A p line is a grant that reaches a user, where "" stands for every project or
// environment, and a g line gives a role a permission. A token's limit is the most that it may do.
//
// g comes last because Casbin remembers each pair that it is asked about.
const casbinModel = `
[request_definition]
r = user, limit, project, environment, permission

[policy_definition]
p = user, project, environment, role

[role_definition]
g = _, _

[policy_effect]
e = some(where (p.eft == allow))

[matchers]
m = r.user == p.user \
	&& (p.project == "" || p.project == r.project && (p.environment == "" || p.environment == r.environment)) \
	&& r.permission in r.limit \
	&& g(p.role, r.permission)
`

// policy is every role at one moment, and the enforcer that knows them.
//
// The enforcer is given only the grants that bear on one question, as Casbin's filtered policies are. A change to one
// of 100,000 grants therefore makes a replica reload one user's.
type policy struct {
	roles resolve.Named[model.Role]

	mu       sync.Mutex
	enforcer *casbin.Enforcer
}

func loadPolicy(ctx context.Context, data store.Reader) (*policy, error) {
	roles, err := data.Roles(ctx)
	if err != nil {
		return nil, err
	}
	for i := range model.BuiltInRoles {
		roles = append(roles, &model.BuiltInRoles[i])
	}
	p, err := newPolicy(roles)
	if err != nil {
		return nil, fmt.Errorf("load the roles into Casbin: %w", err)
	}
	return p, nil
}

func newPolicy(roles []*model.Role) (*policy, error) {
	definition, err := casbinmodel.NewModelFromString(casbinModel)
	if err != nil {
		return nil, err
	}
	p := &policy{roles: resolve.Named[model.Role]{}}
	if p.enforcer, err = casbin.NewEnforcer(definition); err != nil {
		return nil, err
	}
	var lines [][]string
	for _, role := range roles {
		p.roles.Add(role.Name, role)
		for _, permission := range role.Permissions {
			lines = append(lines, []string{role.Name, string(permission)})
		}
	}
	_, err = p.enforcer.AddGroupingPolicies(lines)
	return p, err
}

// question asks whether a credential with a limit may use a permission at a place.
type question struct {
	limit      permissionSet
	place      model.Place
	permission model.Permission
}

// decide puts a question about a user to Casbin. Any failure is a refusal.
func (p *policy) decide(user string, grants []model.GrantSpec, q question) bool {
	lines := make([][]string, len(grants))
	for i, grant := range grants {
		lines[i] = []string{user, grant.Project, grant.Environment, grant.Role}
	}
	var limit []any
	for permission := range q.limit.all() {
		limit = append(limit, string(permission))
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	p.enforcer.GetModel()["p"]["p"].Policy = lines
	allowed, err := p.enforcer.Enforce(user, limit, q.place.Project, q.place.Environment, string(q.permission))
	return allowed && err == nil
}
