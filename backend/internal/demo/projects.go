package demo

import (
	"crypto/rand"

	"loadout/internal/model"
)

const (
	shop        = "/projects/shop"
	shopDefault = shop + "/environments/default"
	shopStaging = shop + "/environments/staging"
	website     = "/projects/website"
)

// shop sets up a project whose ledger has a ref of every class.
func (s *seeder) shop() {
	s.send("POST /projects", model.ProjectSpec{
		Name: "shop", Description: "The storefront and its checkout", AllowedHostEnv: []string{"SHOP_*"},
	})
	s.send("PUT "+shopDefault, model.EnvironmentSpec{
		Name: "default", Description: "Everyday development", DefaultAgent: model.Claude,
		Refs: model.Refs{Required: []string{"github"}, Additional: []string{"docs", "notes"}},
	})
	s.send("POST "+shop+"/environments", model.EnvironmentSpec{
		Name: "staging", Description: "Checks before a release", DefaultAgent: model.Codex,
		Refs: model.Refs{Required: []string{"github"}},
	})
	for _, environment := range []string{shopDefault, shopStaging} {
		s.send("PUT "+environment+"/secrets/github_token", model.SecretInput{
			Value: &s.upstreams.token, Description: new("The review bot's token"),
		})
		s.send("PUT "+environment+"/secrets/database_key", model.SecretInput{
			Value: &s.upstreams.key, Description: new("Read-only, and sent in the URL"),
		})
	}
	s.send("PUT "+shopDefault+"/secrets/tracker_token", model.SecretInput{
		Value: &s.upstreams.token, Description: new("Files tickets in SHOP"),
	})
	s.send("PUT "+shopDefault+"/secrets/monitoring_token", model.SecretInput{
		Description: new("Each person uses their own"),
	})
	s.send("PUT "+shopDefault+"/secrets/registry_token", model.SecretInput{
		Value: new(rand.Text()), Description: new("Installs private packages"), ExposeAs: new("REGISTRY_TOKEN"),
		AvailableFor: []model.Purpose{model.ForTasks, model.ForBuild},
	})

	database := remote("database", "A read replica of the orders database",
		s.upstreams.url("database/{REGION}?key={KEY}"))
	database.Variables = []model.Row{
		{Name: "REGION", Value: "env:SHOP_REGION", Default: "eu"}, {Name: "KEY", Secret: "database_key"},
	}
	s.addTrusted(shop, database)
	s.send("POST "+shopDefault+"/mcp-servers",
		remote("tracker", "The team's tickets", s.upstreams.url("tracker"), bearer("tracker_token")))
	s.send("POST "+shop+"/mcp-servers",
		remote("monitoring", "Errors and traces", "https://monitoring.example.com/mcp", bearer("monitoring_token")))
	s.hostedServer()
	s.failingServer()
	notes := remote("notes", "Each person's own notes, behind a sign-in", s.upstreams.url("notes"))
	notes.OAuth = &model.OAuth{Account: model.PersonalAccount}
	s.send("POST "+shop+"/mcp-servers", notes)
	s.send("PUT "+shop+"/bindings/github", model.BindingSpec{
		Target:  &model.Target{Scope: model.PlatformScope, Name: "github-enterprise"},
		Overlay: &model.Overlay{Headers: []model.Row{bearer("github_token")}},
	})
	s.send("PUT "+shop+"/packages/review", model.AttachmentSpec{Version: "1.1.0"})
	s.send("PUT "+shop+"/agent-profiles/reviewer", struct{}{})
	s.send("PUT "+shop+"/agent-profiles/triage", struct{}{})
	for _, ref := range []string{"github", "tracker", "database"} {
		s.send("POST "+shop+"/refs/"+ref+"/test", nil)
	}
}

// failingServer adds a server that no longer takes its token.
func (s *seeder) failingServer() {
	s.send("PUT "+shopDefault+"/secrets/analytics_token", model.SecretInput{
		Value: new(rand.Text()), Description: new("Expired last week"),
	})
	s.addTrusted(shop, remote("analytics", "Visits and sales", s.upstreams.url("analytics"), bearer("analytics_token")))
	s.send("PUT "+shop+"/bindings/analytics", model.BindingSpec{
		Target: &model.Target{Scope: model.ProjectScope, Name: "analytics"},
	})
}

// website sets up a project that has yet to bind what its package requires.
func (s *seeder) website() {
	s.send("POST /projects", model.ProjectSpec{Name: "website", Description: "The marketing site and the blog"})
	s.send("PUT "+website+"/environments/default", model.EnvironmentSpec{
		Name: "default", DefaultAgent: model.Gemini, Refs: model.Refs{Additional: []string{"docs"}},
	})
	s.send("PUT "+website+"/packages/release", model.AttachmentSpec{Version: "0.3.0"})
	s.send("PUT "+website+"/bindings/monitoring", model.BindingSpec{Enabled: new(false)})
}

// pendingApprovals gives the home page both kinds of approval.
func (s *seeder) pendingApprovals() {
	const secrets = website + "/environments/default/secrets/"
	s.send("PUT "+secrets+"search_key", model.SecretInput{Value: new(rand.Text())})
	s.send("POST "+website+"/mcp-servers",
		remote("search", "The site's search index", "https://search.example.com/mcp", bearer("search_key")))
	s.send("PUT "+secrets+"search_key", model.SecretInput{Destinations: []string{"https://old-search.example.com"}})

	s.send("PUT "+website+"/bindings/style-guide", model.BindingSpec{
		Target:  &model.Target{Scope: model.PlatformScope, Name: "docs"},
		Overlay: &model.Overlay{Headers: []model.Row{{Name: "X-Audience", Value: "env:WEBSITE_AUDIENCE"}}},
	})
}
