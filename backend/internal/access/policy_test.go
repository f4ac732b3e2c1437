package access

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"loadout/internal/model"
	_ "loadout/internal/rapidseed"
	"loadout/internal/store"
)

func builtInPolicy(t *testing.T, more ...*model.Role) *policy {
	for i := range model.BuiltInRoles {
		more = append(more, &model.BuiltInRoles[i])
	}
	p, err := newPolicy(more)
	require.NoError(t, err)
	return p
}

func memberWith(p *policy, grants ...model.GrantSpec) Member {
	h := newHolder(&store.Account{User: model.User{ID: "user"}}, grants)
	return Member{User: h.user, holder: h, policy: p, limit: everyPermission}
}

func TestAGrantReachesItsPlaceAndThoseBelowWithinATokensLimit(t *testing.T) {
	p := builtInPolicy(t)
	// A project and an environment may have the same name, or that of a role.
	places := rapid.SampledFrom([]model.Place{
		{}, {Project: "a"}, {Project: "a", Environment: "a"}, {Project: "a", Environment: "admin"},
		{Project: "admin"}, {Project: "admin", Environment: "a"}, {Project: "A"},
	})
	permissions := rapid.SampledFrom(model.Permissions)
	grants := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) model.GrantSpec {
		return model.GrantSpec{Role: rapid.SampledFrom(model.BuiltInRoles).Draw(t, "role").Name, Place: places.Draw(t, "place")}
	}), 0, 3)

	rapid.Check(t, func(t *rapid.T) {
		held := grants.Draw(t, "grants")
		user := memberWith(p, held...)
		for range 30 {
			limit, place := rapid.SliceOfN(permissions, 0, 2).Draw(t, "limit"), places.Draw(t, "place")
			token := user.narrowed(limit)
			for _, permission := range append(limit, permissions.Draw(t, "permission")) {
				granted := slices.ContainsFunc(held, func(grant model.GrantSpec) bool {
					covers := grant.Place == model.Installation || grant.Place == place.WholeProject() || grant.Place == place
					return covers && slices.Contains(p.roles.Get(grant.Role).Permissions, permission)
				})
				want := granted && (len(limit) == 0 || slices.Contains(limit, permission))
				require.Equal(t, want, token.Can(permission, place), "%s on %s", permission, place)
			}
		}
	})
}

func TestAnEditedRoleCountsAtOnce(t *testing.T) {
	role := func(permission model.Permission) *policy {
		return builtInPolicy(t, &model.Role{RoleSpec: model.RoleSpec{Name: "own", Permissions: []model.Permission{permission}}})
	}
	member := memberWith(role(model.ViewAudit), model.GrantSpec{Role: "own"})
	assert.Equal(t, []model.Permission{model.ViewAudit}, member.Permissions(model.Installation))
	member.policy = role(model.ManageUsers)
	assert.Equal(t, []model.Permission{model.ManageUsers}, member.Permissions(model.Installation))
}

func TestPlacesThatRequestsMakeUpTakeBoundedMemory(t *testing.T) {
	member := memberWith(builtInPolicy(t), model.GrantSpec{Role: model.AdminRole})
	require.True(t, member.Can(model.ViewProjects, model.Place{Project: strings.Repeat("long", 1000)}))
	assert.Empty(t, member.holder.decisions)
	for i := range 3 * maxDecisions {
		require.True(t, member.Can(model.ViewProjects, model.Place{Project: strconv.Itoa(i)}))
	}
	assert.Less(t, len(member.holder.decisions), 2*maxDecisions)
}
