package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func TestAServiceUserThatComesBackGetsNothingBack(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	disabled, deleted := s.Member("developer", inShop), s.Member("developer", inShop)
	tasks := []model.Task{disabled.Launch("shop", asClaude), deleted.Launch("shop", asClaude)}

	for _, off := range []bool{true, false} {
		admin.Must(http.StatusOK, "PUT /users/"+disabled.ID, object{"email": disabled.Email, "disabled": off})
	}
	admin.Must(http.StatusNoContent, "DELETE /users/"+deleted.ID, nil)
	admin.Must(http.StatusCreated, "POST /users", object{"email": deleted.Email, "service": true})
	admin.Must(http.StatusCreated, "POST /grants", object{"user": deleted.Email, "role": "developer", "project": "shop"})

	for i, user := range []*client{disabled, deleted} {
		user.Must(http.StatusUnauthorized, "GET /me", nil)
		s.With(tasks[i].Token).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)
		assert.Equal(t, model.Revoked, servertest.Get[model.Task](admin, "/tasks/"+tasks[i].ID).Status)
	}
}

func TestANamesakeInheritsNoGrant(t *testing.T) {
	t.Parallel()
	for _, thing := range []struct{ collection, name string }{
		{"/teams", "crew"}, {"/projects", "shop"}, {"/projects/shop/environments", "default"},
	} {
		t.Run(thing.collection, func(t *testing.T) {
			s, admin := startShop(t)
			user := s.Member("", model.Installation)
			crew := object{"name": "crew", "members": []string{user.Email}}
			admin.Must(http.StatusCreated, "POST /teams", crew)
			admin.Must(http.StatusCreated, "POST /grants", model.GrantSpec{Team: "crew", Role: "developer", Place: inShopEnv})
			user.Must(http.StatusOK, "POST /tasks/"+user.Launch("shop", asClaude).ID+"/end", nil)

			admin.Must(http.StatusNoContent, "DELETE "+thing.collection+"/"+thing.name, nil)
			admin.Must(http.StatusCreated, "POST "+thing.collection, object{"name": thing.name})
			admin.Must(http.StatusOK, "PUT /teams/crew", crew)
			user.Must(http.StatusNotFound, "POST /projects/shop/launch", asClaude)
		})
	}
}
