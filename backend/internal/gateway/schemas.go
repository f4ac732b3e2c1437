package gateway

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"loadout/internal/budget"
	"loadout/internal/model"
	"loadout/internal/probe"
	"loadout/internal/rules"
	"loadout/internal/tasks"
	"loadout/internal/upstream"
)

const (
	// maxDeclarations take about 10 MB, as a rule.
	maxDeclarations = 1 << 15
	// declarationTTL is how long it may take a replica to learn that a tool has lost an argument.
	declarationTTL = time.Hour
	// listingPause is how long a list stands for all the tools that a server has.
	listingPause = 30 * time.Second
	// maxListings is how many servers a replica asks for their tools at once. One user has half of them.
	maxListings = 16
)

// knownSchemas remembers whether tools take the arguments that rules limit. It learns that from the lists that pass,
// and asks the server itself where a call comes first, or the list went through another replica.
type knownSchemas struct {
	declarations *lru.Cache[declarationKey, declaration]
	listing      singleflight.Group
	listings     *budget.Budget
}

type declarationKey struct {
	server         tasks.ServerID
	tool, argument string
}

// declaration is what a tool's schema says of an argument.
type declaration struct {
	rules.Property
	seen time.Time
}

func newKnownSchemas() *knownSchemas {
	declarations, _ := lru.New[declarationKey, declaration](maxDeclarations) // It fails only for a bad size.
	listings := budget.New(budget.Config{Size: maxListings, Shares: []int{maxListings / 2}, Wait: replyWait})
	return &knownSchemas{declarations: declarations, listings: listings}
}

// note remembers what a schema says of each of a tool's limited arguments, and returns that.
func (k *knownSchemas) note(id tasks.ServerID, name string, tool rules.Tool, schema rules.Schema) []rules.Property {
	properties := make([]rules.Property, len(tool.Arguments))
	for i, argument := range tool.Arguments {
		if properties[i] = schema.Property(argument.Name); len(name) <= model.MaxLabelBytes {
			k.declarations.Add(declarationKey{id, name, argument.Name}, declaration{properties[i], time.Now()})
		}
	}
	return properties
}

// lookUp returns what note would for a tool that is being called.
func (k *knownSchemas) lookUp(c *call, name string, tool rules.Tool) ([]rules.Property, error) {
	properties := make([]rules.Property, len(tool.Arguments))
	for i, argument := range tool.Arguments {
		declared, _ := k.declarations.Get(declarationKey{c.route.id, name, argument.Name})
		if properties[i] = declared.Property; c.started.Sub(declared.seen) > declarationTTL {
			return k.ask(c, name, tool)
		}
	}
	return properties, nil
}

func (k *knownSchemas) ask(c *call, name string, tool rules.Tool) ([]rules.Property, error) {
	route, task := c.route, c.live.Task
	errUnlisted := toolRefused(route.ref, name, rules.ToolNotAllowed, "is not among those that the server lists")
	if since := c.started.Sub(time.UnixMicro(route.listedAt.Load())); 0 < since && since < listingPause {
		return nil, errUnlisted
	}
	// Each task asks for itself, since a hosted process is the task's, and ends with it.
	outcome := k.listing.DoChan(task.ID+"/"+route.ref, func() (any, error) {
		return k.list(context.WithoutCancel(c.ctx), route, task)
	})
	select {
	case <-c.ctx.Done():
		return nil, context.Cause(c.ctx)
	case result := <-outcome:
		if result.Err != nil {
			return nil, result.Err
		}
		listed := result.Val.([]model.Tool)
		at := slices.IndexFunc(listed, func(other model.Tool) bool { return other.Name == name })
		if at < 0 {
			return nil, errUnlisted
		}
		return k.note(route.id, name, tool, rules.SchemaOf(listed[at].Definition)), nil
	}
}

// list asks a route's server for its tools, in a session of its own, and notes them all.
func (k *knownSchemas) list(ctx context.Context, r *route, task *model.Task) ([]model.Tool, error) {
	slot := k.listings.Loan(1, task.User)
	defer slot.Release()
	if slot.Grow(ctx, 1) != nil {
		return nil, errBusy
	}
	auth, err := r.credentials.authorize(ctx, task)
	if err != nil {
		return nil, fmt.Errorf("getting the credentials for %s: %w", r.ref, err)
	}
	conn := model.Connection{Transport: r.transport, URL: r.url.String(), Timeout: r.startupTimeout}
	result := probe.Through(authorized{r, task, auth}).Test(ctx, conn)
	if !result.OK {
		return nil, serverFailure(r.ref, "tools_unlisted", "did not list its tools, which this task's rules need: %s",
			strings.TrimSuffix(excerpt(r.credentials.redaction(auth.token).text(result.Message)), "."))
	}
	for _, listed := range result.Tools {
		if tool, _ := r.policy.Tool(listed.Name); len(tool.Arguments) > 0 {
			k.note(r.id, listed.Name, tool, rules.SchemaOf(listed.Definition))
		}
	}
	r.listedAt.Store(time.Now().UnixMicro())
	return result.Tools, nil
}

// authorized takes the gateway's own requests to a route's server.
type authorized struct {
	route *route
	task  *model.Task
	auth  *authorization
}

// RoundTrip implements http.RoundTripper. It tries once more if the server refuses a token that can be renewed.
func (a authorized) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := a.send(request, a.auth)
	if err != nil {
		return nil, err
	}
	renewed, _ := a.route.credentials.review(request.Context(), a.task, a.auth.token, response)
	if renewed == nil {
		return response, nil // Whatever kept it from being renewed, the reply says what matters.
	}
	_ = response.Body.Close() // Nothing is read from it.
	return a.send(request, renewed)
}

func (a authorized) send(request *http.Request, auth *authorization) (*http.Response, error) {
	request = request.Clone(request.Context())
	if request.GetBody != nil {
		request.Body, _ = request.GetBody() // It is in memory.
	}
	upstream.SetHeaders(request.Header, auth.headers)
	return a.route.upstream.RoundTrip(request)
}
