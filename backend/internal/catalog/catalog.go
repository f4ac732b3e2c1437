// Package catalog manages what can be offered to a task: the servers of every scope with their trust
// and connection tests, packages, and agent profiles.
package catalog

import (
	"cmp"
	"context"
	"os"

	"loadout/internal/access"
	"loadout/internal/connections"
	"loadout/internal/metrics"
	"loadout/internal/model"
	"loadout/internal/probe"
	"loadout/internal/resolve"
	"loadout/internal/store"
	"loadout/internal/upstream"
	"loadout/internal/worker"
)

// Options describes the host that the server runs on.
type Options struct {
	Guard       upstream.Guard
	Prober      *probe.Prober
	Workers     *worker.Pool
	Connections *connections.Service
	Metrics     *metrics.Metrics
	// StdioTests lets connection tests start trusted commands.
	StdioTests bool
}

// Service is the catalog's use cases.
type Service struct {
	store     *store.Store
	access    *access.Service
	options   Options
	testSlots testSlots
	concerns  *store.Cache[concernsKey, []concern]
	// running ends when the server begins to stop.
	running context.Context
	stop    context.CancelCauseFunc
}

// New returns the service.
func New(data *store.Store, gate *access.Service, options Options) *Service {
	s := &Service{store: data, access: gate, options: options}
	s.concerns = store.NewWeightedCache[concernsKey](data.CachePool(), store.BySize[[]concern])
	s.running, s.stop = context.WithCancelCause(context.Background())
	return s
}

// StopTests cancels connection tests, now and from now on, so that their processes are gone before the server is.
func (s *Service) StopTests() {
	s.stop(model.Errorf(model.KindUnavailable, "unavailable", "Loadout is stopping. Test again shortly."))
}

func (s *Service) host() resolve.Host {
	return resolve.Host{Getenv: os.Getenv, Blocks: s.options.Guard.Blocks, Hosting: s.HostingObstacle}
}

// HostingObstacle says why no server can be hosted at the moment, or is nil.
func (s *Service) HostingObstacle() *model.Reason { return s.options.Workers.Obstacle() }

// Context gathers what resolving depends on, for a user at a place. It checks no permission.
// For a whole project the environment is the default one, if the project still has it.
func (s *Service) Context(
	ctx context.Context, data store.Reader, place model.Place, userID string,
) (*resolve.Context, error) {
	platform, err := data.Platform(ctx)
	if err != nil {
		return nil, err
	}
	c := resolve.Outside(platform, s.host())
	if c.PlatformTests, err = data.Tests(ctx, ""); err != nil {
		return nil, err
	}
	if c.Health, err = data.Health(ctx, place.Project); err != nil {
		return nil, err
	}
	if c.UserID = userID; userID != "" {
		if c.Person, err = data.Person(ctx, userID); err != nil {
			return nil, err
		}
	}
	if place == model.Installation {
		return c, nil
	}
	if c.Project, err = data.Project(ctx, place.Project); err != nil {
		return nil, err
	}
	if c.ProjectTests, err = data.Tests(ctx, place.Project); err != nil {
		return nil, err
	}
	if environment := c.Project.Environments[cmp.Or(place.Environment, model.DefaultEnvironment)]; environment != nil {
		c.Environment = environment
	} else if place.Environment != "" {
		return nil, model.EnvironmentNotFound(place.Environment)
	}
	place.Environment = c.Environment.Name
	c.SharedConnections, err = data.Connections(ctx, model.Owner{Place: place})
	return c, err
}
