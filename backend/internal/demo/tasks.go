package demo

import (
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"loadout/internal/model"
)

func (s *seeder) tasks(admin string) {
	onlyShop := model.ToolRules{Tools: []model.ToolRule{{Name: "*", Arguments: map[string][]any{"repo": {"shop"}}}}}
	triage := s.launch("shop", model.LaunchRequest{
		Label: "Triage new issues", Profile: "triage", User: developer,
		Limits: map[string]model.ToolRules{"github": onlyShop},
	})
	s.playAgent(triage, "github/search_issues@shop", "tracker/create_ticket", "github/search_issues@payroll")
	s.send("POST /tasks/"+triage.ID+"/end", nil)

	upgrade := s.launch("shop", model.LaunchRequest{Label: "Upgrade the payment library", Environment: "staging"})
	s.playAgent(upgrade, "github/get_pull_request", "github/delete_repository")
	s.send("POST /tasks/"+upgrade.ID+"/revoke", nil)

	sales := s.launch("shop", model.LaunchRequest{
		Label: "Sum up last week's sales", Refs: model.Refs{Required: []string{"analytics"}},
	})
	s.playAgent(sales, "docs/search_docs", "analytics/weekly_sales")
	s.send("POST /tasks/"+sales.ID+"/end", nil)

	// Nothing renews this lease, as when a laptop is closed.
	s.launch("website", model.LaunchRequest{Label: "Draft the release notes", LeaseSeconds: 1})

	links := s.launch("website", model.LaunchRequest{Label: "Fix broken links"})
	s.playAgent(links, "docs/search_docs", "docs/read_page")

	coupons := s.launch("shop", model.LaunchRequest{
		Label: "Explain the coupon rules", Profile: "reviewer", Refs: model.Refs{Additional: []string{hostedName}},
	})
	s.playAgent(coupons, "docs/search_docs", "github/search_issues")
	if s.err == nil && coupons.Snapshot.Server(hostedName) != nil { // It is withheld if no commands may start.
		s.playAgent(coupons, hostedName+"/check_stock")
	}

	review := s.launch("shop", model.LaunchRequest{
		Label: "Review pull request 511", Flow: "review/pr", User: developer,
	})
	s.playAgent(review, "github/get_pull_request", "docs/search_docs",
		"database/list_tables", "database/run_query", "github/delete_repository")
	s.upstreams.changeTool()
	s.playAgent(review, "docs/search_docs", "docs/read_page", "github/create_review", "tracker/create_ticket")

	s.history(
		recurringTask{
			like: review, label: "Review pull request %d", perDay: 5,
			users: []string{developer, developer, tester, admin},
			calls: []string{
				"github/get_pull_request", "github/get_pull_request", "github/create_review", "docs/search_docs",
				"docs/read_page", "database/list_tables", "database/run_query", "tracker/create_ticket",
			},
		},
		recurringTask{
			like: triage, label: "Triage issue %d", perDay: 3, users: []string{orchestrator},
			calls: []string{"github/search_issues", "github/search_issues", "tracker/create_ticket"},
		},
		recurringTask{
			like: upgrade, label: "Check build %d", perDay: 1, users: []string{tester, developer},
			calls: []string{"github/get_pull_request", "github/search_issues"},
		},
		recurringTask{
			like: links, label: "Proofread post %d", perDay: 2, users: []string{admin},
			calls: []string{"docs/search_docs", "docs/read_page", "docs/read_page"},
		},
	)

	// A rotation after the launches gives them something to show under "what has changed".
	s.send("PUT "+shopDefault+"/secrets/registry_token", model.SecretInput{Value: new("rotated-" + review.ID)})
}

func (s *seeder) launch(project string, request model.LaunchRequest) model.Task {
	return fetch[model.Task](s, "POST /projects/"+project+"/launch", request)
}

// playAgent plays the task's agent: it makes calls, each given as "ref/tool" or "ref/tool@repo", through the gateway.
func (s *seeder) playAgent(task model.Task, calls ...string) {
	if s.err != nil {
		return
	}
	config, err := s.api.WithToken(task.Token).Config(s.ctx, model.ConfigQuery{})
	if err != nil {
		s.err = fmt.Errorf("fetch a task's configuration: %w", err)
		return
	}
	urls := map[string]string{}
	for _, server := range config.Servers {
		urls[server.Ref] = server.URL
	}
	for _, call := range calls {
		ref, tool, _ := strings.Cut(call, "/")
		err := s.call(urls[ref], task.Token, tool)
		// Refusals are part of the show.
		if _, refused := errors.AsType[*jsonrpc.Error](err); err != nil && !refused {
			s.err = fmt.Errorf("call %s: %w", call, err)
			return
		}
	}
}

func (s *seeder) call(url, token, tool string) error {
	agent := mcp.NewClient(&mcp.Implementation{Name: "demo-agent", Version: "1.0.0"}, nil)
	transport := &mcp.StreamableClientTransport{
		Endpoint:             url,
		HTTPClient:           oauth2.NewClient(s.ctx, oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token})),
		DisableStandaloneSSE: true,
	}
	session, err := agent.Connect(s.ctx, transport, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	if _, err := session.ListTools(s.ctx, nil); err != nil {
		return err
	}
	tool, repo, _ := strings.Cut(tool, "@")
	_, err = session.CallTool(s.ctx, &mcp.CallToolParams{Name: tool, Arguments: toolInput{Repo: repo}})
	return err
}
