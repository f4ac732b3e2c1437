package server

import (
	"context"
	"errors"
	"net/url"
	"time"

	"loadout/internal/worker"
)

// newWorkers returns the way to the workers that the settings name, or else starts the built-in one.
func (s *Server) newWorkers() *worker.Pool {
	urls := s.settings.workerURLs()
	if len(urls) > 0 || !s.settings.StdioTests {
		return worker.NewPool(urls, s.settings.WorkerToken)
	}
	return worker.BuiltIn(worker.Options{
		Settings: s.settings.Worker, Hidden: append(s.settings.privateFiles, s.settings.DataDir), Memory: &s.memory,
		// Its users are then on this machine, and their agents can read what a command could.
		MayBeUnconfined: isLocal(s.address().AddrPort().Addr().Unmap(), s.publicURL),
		Sandbox:         s.settings.Sandbox,
	})
}

func (s *Settings) workerURLs() (urls []*url.URL) {
	for _, address := range splitList(s.WorkerURL) {
		parsed, _ := url.Parse(address) // It was validated.
		urls = append(urls, parsed)
	}
	return urls
}

// lookForPeers tells a built-in worker whether it is the only one.
func (s *Server) lookForPeers(ctx context.Context) error {
	if !s.workers.IsBuiltIn() {
		return nil
	}
	running, err := s.store.HasPeers(ctx, 3*heartbeat)
	if err == nil {
		s.workers.SetPeers(running)
	}
	return err
}

// workerInterval is how often a replica asks its workers how they are, and tells them which tasks have ended.
const workerInterval = 500 * time.Millisecond

// endProcesses ends those of tasks that have ended, on whichever replica and for whatever reason, and the spares that
// hold a value which is destroyed.
func (s *Server) endProcesses(ctx context.Context) error {
	held := s.workers.Dependencies()
	ended, err := s.store.InactiveTasks(ctx, held.Tasks)
	if err != nil {
		return err
	}
	destroyed, err := s.store.DestroyedVersions(ctx, held.Versions)
	return errors.Join(err, s.workers.End(ctx, worker.Dependencies{Tasks: ended, Versions: destroyed}))
}
