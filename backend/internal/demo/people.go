package demo

import "loadout/internal/model"

const (
	developer    = "developer@example.com"
	tester       = "tester@example.com"
	viewer       = "viewer@example.com"
	orchestrator = "orchestrator@example.com"
)

// people adds users, who share the admin's password, and what they may do.
func (s *seeder) people(admin model.Login) {
	for _, user := range []model.UserSpec{
		{Email: developer, Name: "Developer", Password: admin.Password},
		{Email: tester, Name: "Tester", Password: admin.Password},
		{Email: viewer, Name: "Viewer", Password: admin.Password},
	} {
		if user.Email != model.NormalEmail(admin.Email) {
			s.send("POST /users", user)
		}
	}
	program := fetch[model.User](s, "POST /users", model.UserSpec{
		Email: orchestrator, Name: "Orchestrator", Service: true,
	})
	s.send("POST /teams", model.TeamSpec{
		Name: "checkout", Description: "Builds the checkout",
		Members: []string{developer, tester}, Groups: []string{"eng-checkout"},
	})
	s.send("POST /roles", model.RoleSpec{
		Name: "mcp-manager", Description: "Manages one environment's servers.",
		Permissions: []model.Permission{model.ManageEnvServers},
	})
	for _, grant := range []model.GrantSpec{
		{Team: "checkout", Role: "developer", Place: model.Place{Project: "shop"}},
		{User: developer, Role: "mcp-manager", Place: model.Place{Project: "shop", Environment: "staging"}},
		{User: viewer, Role: "viewer"},
		{User: orchestrator, Role: "launcher"},
	} {
		s.send("POST /grants", grant)
	}
	s.send("POST /users/"+program.ID+"/tokens", model.TokenSpec{Name: "nightly jobs"})
}
