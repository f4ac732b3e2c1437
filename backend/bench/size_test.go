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
				small.measure(b, smallPaths[at], false)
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
	result := load(b, path.connections, duration, anyOf(path.exchanges...))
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
		project := &p.projects[rand.IntN(len(p.projects))]
		spec := serverSpec(1, p.upstream)
		spec.Description = nextSerial()
		route, body := "PUT "+project.environment+"/mcp-servers/server-1", any(spec)
		if n%4 == 0 {
			role := "developer"
			if project.promoted = !project.promoted; project.promoted {
				role = "environment-admin"
			}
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
	paths := []path{
		spread("gateway", 32, func(in project) exchange {
			return callExchange(p.b, p.URL+"/mcp/"+in.task.ID+"/server-0", in.task.Token)
		}),
		spread("servers", 32, func(in project) exchange {
			return p.exchange("GET "+in.environment+"/mcp-servers", in.token, "").holdsTimes(serversEach, eachServer)
		}),
		spread("config", 32, func(in project) exchange {
			return p.exchange("GET /tasks/self/config", in.task.Token, "").holdsTimes(serversEach, eachServer)
		}),
		spread("ledger", 32, func(in project) exchange {
			return p.exchange("GET /projects/"+in.name+"/ledger", in.token, "").holdsTimes(serversEach, eachResolved)
		}),
		spread("rotate-secret", 1, func(in project) exchange {
			body := `{"value":"secret-` + serial + `"}`
			return p.exchange("PUT "+in.environment+"/secrets/token-2", p.Admin.Token, body).holds(`"name":"token-2"`)
		}),
	}
	paths = append(paths, p.lists()...)
	// Launches come last, since they would make the small installation large.
	return append(paths, spread("repeated-launch", 32, func(in project) exchange {
		return p.launch(in.name, in.token, launchBody, serversEach)
	}))
}

// lists returns the first page of each list. A page has as many items in both installations, so the same work is compared.
func (p *population) lists() []path {
	const full = 10
	some := p.projects[len(p.projects)/2]
	inProject, ofUser := `"project":"`+some.name+`"`, `"user":"`+some.email+`"`
	var paths []path
	for _, list := range []struct {
		name, path, token string
		items             int
		eachItem          string
	}{
		{"projects", "/projects?", "", full, `"name":"project-`},
		{"projects-of-a-user", "/projects?", some.token, 1, `"name":"project-`},
		{"projects-search", "/projects?q=project-", "", full, `"name":"project-`},
		{"users", "/users?", "", full, `"email":`},
		{"users-search", "/users?q=" + some.email, "", 1, `"email":"` + some.email},
		{"grants", "/grants?", "", full, `"role":`},
		{"grants-by-project", "/grants?project=" + some.name, "", full, inProject},
		{"grants-by-user", "/grants?user=" + some.email, "", 1, ofUser},
		{"grants-search", "/grants?q=" + some.email, "", 1, ofUser},
		{"tasks", "/tasks?", "", full, `"status":`},
		{"tasks-of-a-user", "/tasks?", some.token, full, inProject},
		{"tasks-by-project", "/tasks?project=" + some.name, "", full, inProject},
		{"tasks-by-user", "/tasks?user=" + some.email, "", full, ofUser},
		{"tasks-active", "/tasks?status=active", "", full, `"status":"active"`},
		{"tasks-ended", "/tasks?status=ended", "", full, `"status":"ended"`},
		{"tasks-revoked", "/tasks?status=revoked", "", full, `"status":"revoked"`},
		{"tasks-expired", "/tasks?status=expired", "", full, `"status":"expired"`},
		{"tasks-lapsed", "/tasks?status=lapsed", "", 1, `"items":[]`},
		{"tasks-by-rare-environment", "/tasks?environment=rare", "", 1, `"items":[]`},
		{"tasks-by-project-and-status", "/tasks?status=ended&project=" + some.name, "", full, `"status":"ended"`},
		{"tasks-by-common-server", "/tasks?server=server-0", "", full, `"status":`},
		{"tasks-by-rare-server", "/tasks?server=only-in-" + some.name, "", full, inProject},
		{"tasks-search", "/tasks?q=no-such-job", "", 1, `"items":[]`},
		{"audit", "/audit-events?", "", full, `"action":`},
		{"audit-by-project", "/audit-events?project=" + some.name, "", full, inProject},
		{"audit-by-actor", "/audit-events?actor=" + some.email, "", full, `"actor":"` + some.email},
		{"audit-by-action", "/audit-events?action=project.create", "", full, `"action":"project.create"`},
		{"audit-by-noun", "/audit-events?action=project", "", full, `"action":"project.`},
		{"audit-by-rare-noun", "/audit-events?action=team", "", 1, `"items":[]`},
		{"audit-since", "/audit-events?since=2020-01-01T00:00:00Z", "", full, `"action":`},
	} {
		firstPage := p.exchange(fmt.Sprint("GET ", list.path, "&limit=", full), cmp.Or(list.token, p.Admin.Token), "")
		paths = append(paths, path{"list-" + list.name, 1, []exchange{firstPage.holdsTimes(list.items, list.eachItem)}})
	}
	return paths
}
