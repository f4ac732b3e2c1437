package bench

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"loadout/internal/model"
)

var largeProjects = flag.Int("projects", 1000, "the size of the large installation; each project has 10 servers, 100 grants and 1,000 tasks")

// BenchmarkSize compares a large installation with a small one, while both are being edited.
func BenchmarkSize(b *testing.B) {
	upstream := startRole(b, "upstream")
	onEachDatabase(b, func(b *testing.B, start func() installation) {
		small, large := populate(start(), 10, 120, upstream), populate(start(), *largeProjects, 1000, upstream)
		smallPaths := small.paths()
		for at, path := range large.paths() {
			b.Run(path.name, func(b *testing.B) {
				// Enough to have met every project and user once.
				large.measure(b, path, len(path.exchanges) > 1)
				var times, ratios []float64
				for range *rounds {
					base, measured := small.measure(b, smallPaths[at], false), large.measure(b, path, false)
					times, ratios = append(times, measured), append(ratios, measured/base)
				}
				report(b, map[string]float64{"ms": median(times), "times-small": median(ratios)})
			})
		}
		b.Run("memory", func(b *testing.B) { report(b, map[string]float64{"resident-MB": large.residentMB()}) })
	})
}

// path is one kind of request, spread over all projects and users.
type path struct {
	name        string
	connections int
	exchanges   []exchange
}

// measure returns the time that a request takes, in milliseconds: the mean under load, and the median on one connection.
func (p *population) measure(b *testing.B, path path, long bool) float64 {
	ctx, stop := context.WithCancel(b.Context())
	stopped := make(chan struct{})
	go func() { defer close(stopped); p.keepEditing(ctx, b) }()
	defer func() { stop(); <-stopped }()

	duration := *roundTime / 4
	if long || path.connections > 1 {
		duration = *roundTime
	}
	result := load(b, path.connections, duration, path.exchanges...)
	if path.connections == 1 {
		return ms(result.median)
	}
	return float64(path.connections) * 1000 / result.perSecond
}

// keepEditing makes 20 changes a second, to servers and to grants.
func (p *population) keepEditing(ctx context.Context, b *testing.B) {
	for n, ticks := 0, time.Tick(time.Second/20); ; n++ {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		project := p.projects[rand.IntN(len(p.projects))]
		spec := serverSpec(1, p.upstream)
		spec.Description = fmt.Sprint(rand.Int())
		route, body := "PUT "+project.environment+"/mcp-servers/server-1", any(spec)
		if n%4 == 0 {
			role := []string{"developer", "environment-admin"}[rand.IntN(2)]
			route, body = "PUT /grants/"+project.grantID, model.GrantSpec{User: project.email, Role: role, Place: model.Place{Project: project.name}}
		}
		reply, err := p.Admin.Try(route, body)
		assert.True(b, err == nil && reply.Status == http.StatusOK, "%s: %v %v", route, err, reply)
	}
}

func (p *population) paths() []path {
	spread := func(name string, connections int, each func(project) exchange) path {
		exchanges := make([]exchange, len(p.projects))
		for at, project := range p.projects {
			exchanges[at] = each(project)
		}
		return path{name, connections, exchanges}
	}
	read := func(path, token string) exchange {
		return p.exchange("GET "+path, token, "", http.StatusOK, lastServer)
	}
	paths := []path{
		spread("gateway", 32, func(in project) exchange {
			return callExchange(p.b, p.URL+"/mcp/"+in.task.ID+"/server-0", in.task.Token)
		}),
		spread("servers", 32, func(in project) exchange { return read(in.environment+"/mcp-servers", in.token) }),
		spread("config", 32, func(in project) exchange { return read("/tasks/self/config", in.task.Token) }),
		spread("ledger", 32, func(in project) exchange { return read("/projects/"+in.name+"/ledger", in.token) }),
		spread("rotate-secret", 1, func(in project) exchange {
			return p.exchange("PUT "+in.environment+"/secrets/token-2", p.Admin.Token, `{"value":"secret-new"}`, http.StatusOK, "token-2")
		}),
	}

	// A page of 10 is full in both installations, so the same work is compared.
	some := p.projects[len(p.projects)/2]
	for _, list := range []struct{ name, path, token string }{
		{"projects", "/projects?", ""},
		{"projects-of-a-user", "/projects?", some.token},
		{"projects-search", "/projects?q=project-", ""},
		{"users", "/users?", ""},
		{"users-search", "/users?q=" + some.email, ""},
		{"grants", "/grants?", ""},
		{"grants-by-project", "/grants?project=" + some.name, ""},
		{"grants-by-user", "/grants?user=" + some.email, ""},
		{"grants-search", "/grants?q=" + some.email, ""},
		{"tasks", "/tasks?", ""},
		{"tasks-of-a-user", "/tasks?", some.token},
		{"tasks-by-project", "/tasks?project=" + some.name, ""},
		{"tasks-by-user", "/tasks?user=" + some.email, ""},
		{"tasks-active", "/tasks?status=active", ""},
		{"tasks-ended", "/tasks?status=ended", ""},
		{"tasks-revoked", "/tasks?status=revoked", ""},
		{"tasks-expired", "/tasks?status=expired", ""},
		{"tasks-by-project-and-status", "/tasks?status=ended&project=" + some.name, ""},
		{"tasks-by-common-server", "/tasks?server=server-0", ""},
		{"tasks-by-rare-server", "/tasks?server=only-in-" + some.name, ""},
		{"tasks-search", "/tasks?q=job-120-of-" + some.name, ""},
		{"audit", "/audit-events?", ""},
		{"audit-by-project", "/audit-events?project=" + some.name, ""},
		{"audit-by-actor", "/audit-events?actor=" + some.email, ""},
		{"audit-by-action", "/audit-events?action=project.create", ""},
		{"audit-by-noun", "/audit-events?action=project", ""},
		{"audit-since", "/audit-events?since=2020-01-01T00:00:00Z", ""},
	} {
		firstPage := p.exchange("GET "+list.path+"&limit=10", cmp.Or(list.token, p.Admin.Token), "", http.StatusOK, `"items":[`)
		paths = append(paths, path{"list-" + list.name, 1, []exchange{firstPage}})
	}
	// Launches come last, since they would make the small installation large.
	return append(paths, spread("launch", 32, func(in project) exchange {
		return p.exchange("POST /projects/"+in.name+"/launch", in.token, launchBody, http.StatusCreated, `"withheld":[]`)
	}))
}
