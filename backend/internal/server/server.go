// Package server reads the settings, wires the parts together and runs them.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"runtime/debug"
	"strconv"
	"sync"
	"time"

	"loadout/internal/access"
	"loadout/internal/api"
	"loadout/internal/budget"
	"loadout/internal/catalog"
	"loadout/internal/connections"
	"loadout/internal/cork"
	"loadout/internal/inbound"
	"loadout/internal/metrics"
	"loadout/internal/oauth"
	"loadout/internal/probe"
	"loadout/internal/projects"
	"loadout/internal/sso"
	"loadout/internal/store"
	"loadout/internal/tasks"
	"loadout/internal/upstream"
	"loadout/internal/worker"
)

// Server is a Loadout that is listening.
type Server struct {
	settings  Settings
	log       *slog.Logger
	listener  net.Listener
	publicURL *url.URL

	store       *store.Store
	transports  *upstream.Transports
	workers     *worker.Pool
	metrics     *metrics.Metrics
	access      *access.Service
	connections *connections.Service
	catalog     *catalog.Service
	projects    *projects.Service
	tasks       *tasks.Service
	memory      budget.Pool
	// provider is nil without single sign-on.
	provider *sso.Provider
}

// Listen opens the port and the database, and creates the first admin if the settings name one. Serve must follow.
func Listen(ctx context.Context, settings Settings, logs io.Writer) (*Server, error) {
	s := &Server{settings: settings, log: settings.newLogger(logs)}
	var err error
	if s.listener, err = listen(ctx, settings.Listen); err != nil {
		return nil, err
	}
	started := answerWhileStarting(s.listener.(*net.TCPListener))
	s.store, err = openStore(ctx, &settings, s.log)
	if started(); err != nil {
		return nil, errors.Join(err, s.listener.Close())
	}
	s.store.DrawOn(&s.memory)
	s.store.ListensOn(s.address().Port)
	s.publicURL, _ = url.Parse(cmp.Or(settings.PublicURL, s.URL())) // Both are valid.

	guard := upstream.Guard{Allowed: settings.allowedNetworks(s.address().AddrPort().Addr().Unmap(), s.publicURL)}
	s.transports = upstream.NewTransports(guard)
	s.workers = s.newWorkers()
	s.metrics = metrics.New(s.store.Pools())
	s.access = access.New(s.store)
	providers := oauth.New(s.transports, settings.oauthOptions(s.publicURL))
	s.connections = connections.New(s.store, s.access, providers, s.metrics, s.publicURL.String(), s.log)
	s.catalog = catalog.New(s.store, s.access, catalog.Options{
		Guard: guard, Prober: probe.New(s.transports), Connections: s.connections, Metrics: s.metrics,
		Workers: s.workers, StdioTests: settings.StdioTests,
	})
	s.projects = projects.New(s.access, s.catalog)
	s.tasks = tasks.New(s.store, s.access, s.catalog, s.metrics, s.log)

	if settings.OIDC.Issuer != "" {
		s.provider = sso.New(settings.OIDC, s.publicURL.String()+api.SSOCallbackPath)
	}

	if err = s.ensureAdmin(ctx); err == nil {
		err = errors.Join(s.announce(ctx), s.lookForPeers(ctx))
	}
	if err != nil {
		s.workers.Close()
		return nil, errors.Join(err, s.listener.Close(), s.store.Close())
	}
	_ = s.workers.Refresh(ctx) // A background job logs those that do not answer.
	return s, nil
}

func (s *Server) address() *net.TCPAddr { return s.listener.Addr().(*net.TCPAddr) }

// URL returns where the server can be reached from this machine.
func (s *Server) URL() string {
	if address := s.address(); address.IP.IsUnspecified() {
		return "http://localhost:" + strconv.Itoa(address.Port)
	}
	return "http://" + s.address().String()
}

// Store is for the demo, which dates some of its data back. It is open until Serve returns.
func (s *Server) Store() *store.Store { return s.store }

// ensureAdmin makes sure that someone can get in.
func (s *Server) ensureAdmin(ctx context.Context) error {
	if s.settings.AdminEmail != "" {
		defer debug.FreeOSMemory() // Hashing the password takes more memory than all the rest.
		if err := s.access.Bootstrap(ctx, s.settings.AdminEmail, s.settings.AdminPassword); err != nil {
			return fmt.Errorf("LOADOUT_ADMIN_EMAIL and LOADOUT_ADMIN_PASSWORD: %w", err)
		}
		return nil
	}
	token, err := s.access.SetupToken(ctx)
	if token != "" {
		s.log.Warn("there is no admin yet: open this one-time link to create one",
			"link", s.publicURL.String()+"/setup#"+token)
	}
	return err
}

// Serve answers requests until ctx ends. It then lets those in flight finish, and releases everything.
func (s *Server) Serve(ctx context.Context) (err error) {
	defer func() { err = errors.Join(err, s.store.Close()) }()
	defer s.transports.Close()
	defer s.connections.Close()
	defer s.workers.Close()

	// Requests and background jobs outlive ctx, so that the signal to stop does not cancel what is in flight.
	requests, cancelRequests := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelRequests()
	httpServer := &http.Server{
		BaseContext:       func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	httpServer.RegisterOnShutdown(s.catalog.StopTests)
	if err := s.mount(httpServer); err != nil {
		return errors.Join(err, s.listener.Close())
	}
	listener := inbound.Limit(httpServer, s.listener.(*net.TCPListener), waitingBytes)
	s.memory.AddCache(listener, budget.WaitingFloor)

	var background sync.WaitGroup
	defer background.Wait()
	jobs, stopJobs := context.WithCancel(context.WithoutCancel(ctx))
	defer stopJobs()
	background.Go(func() { s.runBackgroundJobs(jobs) })

	failed := make(chan error, 1)
	background.Go(func() { s.memory.Run(jobs) })
	background.Go(func() { failed <- cork.Serve(httpServer, listener) })
	s.log.Info("listening", "url", s.URL(), "publicUrl", s.publicURL.String())
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	s.log.Info("stopping")
	if !drain(httpServer, 20*time.Second) {
		// Cancelled requests still need a moment, to release the processes of connection tests.
		cancelRequests()
		drain(httpServer, 5*time.Second)
	}
	_ = httpServer.Close() // Only stragglers are left to cut.
	return nil
}

// drain stops taking requests, and reports whether those in flight finished in time.
func drain(httpServer *http.Server, patience time.Duration) bool {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return !errors.Is(httpServer.Shutdown(ctx), context.DeadlineExceeded)
}

// ready fails unless the database can be both read and written.
func (s *Server) ready(ctx context.Context) error {
	if err := s.store.Sync(ctx); err != nil {
		return err
	}
	return s.store.Heartbeat(ctx)
}

func (s *Server) apiOptions(dashboard http.Handler) api.Options {
	return api.Options{
		SSO: s.provider, Metrics: s.metrics.Handler(), Memory: &s.memory, Ready: s.ready,
		Access: s.access, Catalog: s.catalog, Projects: s.projects, Tasks: s.tasks, Connections: s.connections,
		Log: s.log, Dashboard: dashboard, Issuers: sso.NewIssuers(s.transports),
		PublicURL: s.publicURL, GatewayURL: s.settings.GatewayURL, TrustedProxies: splitList(s.settings.TrustedProxies),
	}
}
