package runner

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"loadout/internal/client"
	"loadout/internal/model"
	"loadout/internal/probe"
	"loadout/internal/resolve"
	"loadout/internal/worker"
)

// watchInterval is how often the watches are read while the command runs.
const watchInterval = time.Second

// taskServers follows how the servers of a command's task fare, from before its start until its end.
type taskServers struct {
	task  *client.Client
	place model.Place
	// snapshot is nil for a task that someone else has launched.
	snapshot *model.Snapshot
	servers  []taskServer
	reporter *reporter
	logf     func(format string, args ...any)
}

type taskServer struct {
	model.TaskServer
	conn model.Connection
	// watch is set for a stdio server.
	watch *watch
}

// add takes the servers whose rows are yet to be filled in, and returns the files that put watches on them.
func (s *taskServers) add(host *taskHost, servers []model.TaskServer) (files []model.TaskFile) {
	for _, server := range servers {
		if !server.Required && server.Transport != model.Stdio {
			continue
		}
		conn, err := host.connection(server)
		if err != nil {
			continue // The command will not get it.
		}
		added := taskServer{TaskServer: server, conn: conn}
		if server.Transport == model.Stdio {
			var file model.TaskFile
			added.watch, file = newWatch(host.dir, server.Ref, &conn)
			files = append(files, file)
		}
		s.servers = append(s.servers, added)
	}
	return files
}

// follow reports what the watches show, until stop is called.
func (s *taskServers) follow() (stop func()) {
	stopped := make(chan struct{})
	var following sync.WaitGroup
	following.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(watchInterval):
			}
			for _, server := range s.servers {
				s.readWatch(server)
			}
		}
	})
	return func() {
		close(stopped)
		following.Wait()
	}
}

// readWatch reports how a stdio server has fared so far, and returns what is wrong with it.
func (s *taskServers) readWatch(server taskServer) *probe.Finding {
	if server.watch == nil {
		return nil
	}
	found, isKnown := server.watch.outcome()
	if isKnown {
		s.report(server.Ref, found)
	}
	return found
}

// summarize says which servers failed while the command ran, and reports whether a required stdio server died.
// It waits for the command's end, since an agent may have the whole terminal.
func (s *taskServers) summarize(ctx context.Context) (requiredDied bool) {
	for _, server := range s.servers {
		if found := s.readWatch(server); found != nil {
			requiredDied = requiredDied || server.Required && found.Unusable
			s.logFailure(server, string(found.Code), found.Message)
		}
	}
	return s.logGatewayFailures(ctx) || requiredDied
}

// logGatewayFailures reports whether a required hosted server has died, and not answered since.
func (s *taskServers) logGatewayFailures(ctx context.Context) (requiredDied bool) {
	viaGateway := map[string]taskServer{}
	for _, server := range s.servers {
		if server.Delivery == model.ViaGateway {
			viaGateway[server.Ref] = server
		}
	}
	if len(viaGateway) == 0 {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	statuses, _ := s.task.ServerStatus(ctx) // The task may have been revoked, and it keeps them in any case.
	for _, status := range statuses {
		if server, ok := viaGateway[status.Ref]; ok && status.State == model.ServerFailed {
			s.logFailure(server, status.Reason, status.Message)
			requiredDied = requiredDied || server.Required && server.Hosted && worker.IsDeath(status.Reason)
		}
	}
	return requiredDied
}

func (s *taskServers) logFailure(server taskServer, reason, message string) {
	need := "additional"
	if server.Required {
		need = "required"
	}
	s.logParagraph(fmt.Sprintf("the %s server %s failed (%s): %s\nRun: %s",
		need, server.Ref, reason, message, s.commandFor(server, probe.CodeOfReason(reason))))
}

// logParagraph indents all lines but the first, so that none of a server's can pass for ours.
func (s *taskServers) logParagraph(text string) {
	for i, line := range strings.Split(text, "\n") {
		s.logf("%s%s", strings.Repeat("  ", min(i, 1)), line)
	}
}

// commandFor returns the command that may mend a failure, or else the test that repeats it.
func (s *taskServers) commandFor(server taskServer, code model.TestCode) string {
	if s.snapshot != nil {
		fix := resolve.TestFix(s.place, s.snapshot.Server(server.Ref), model.TestResult{Code: code})
		if fix.Command != "" {
			return fix.Command
		}
	}
	if server.Delivery == model.Direct {
		return s.place.CommandOn("test", server.Ref, "--local")
	}
	return s.place.CommandOn("test", server.Ref)
}
