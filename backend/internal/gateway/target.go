package gateway

import (
	"errors"
	"net/url"
	"runtime"
	"strings"
	"sync"
	"weak"

	"golang.org/x/time/rate"

	"loadout/internal/model"
	"loadout/internal/tasks"
	"loadout/internal/wire"
)

const changesPerSecond = 10

// target is a route in the form that requests need. The tasks of one snapshot share it.
type target struct {
	url *url.URL
	// tools maps each allowed tool to its pin, or to "". Nil allows every tool.
	tools    map[string]string
	redactor func() *strings.Replacer

	// digests maps each pinned tool to its digest when it was last listed, and changes paces the differences.
	digests sync.Map
	changes *rate.Limiter
}

func newTarget(connection model.Connection, rules []model.ToolRule) (*target, error) {
	address, err := url.Parse(connection.URL)
	if err != nil {
		return nil, errors.New("the snapshot holds an invalid URL") // The cause would quote it.
	}
	t := &target{url: address, redactor: sync.OnceValue(func() *strings.Replacer { return wire.Redactor(connection) })}
	if len(rules) > 0 {
		t.changes = rate.NewLimiter(changesPerSecond, 2*len(rules)+changesPerSecond)
		t.tools = make(map[string]string, len(rules))
	}
	for _, rule := range rules {
		t.tools[rule.Name] = rule.Digest
	}
	return t, nil
}

// targets keeps each route's target for as long as the route lives, so credentials do not outstay their tasks.
type targets struct {
	byRoute sync.Map // weak.Pointer[tasks.Route] → *target
}

func (ts *targets) of(route *tasks.Route) (*target, error) {
	key := weak.Make(route)
	if known, ok := ts.byRoute.Load(key); ok {
		return known.(*target), nil
	}
	t, err := newTarget(route.Connection, route.Server.Tools)
	if err != nil {
		return nil, err
	}
	if _, raced := ts.byRoute.LoadOrStore(key, t); !raced {
		runtime.AddCleanup(route, ts.byRoute.Delete, any(key))
	}
	return t, nil
}
