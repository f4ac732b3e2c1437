package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"loadout/internal/model"
	"loadout/internal/probe"
	"loadout/internal/upstream"
)

// slowCheck is how long the check may take before the user is told what the wait is for.
const slowCheck = 3 * time.Second

// isChecked leaves out a hosted server, since a session of the check's would use up the process that is kept ready for
// the agent, which would then wait for another to start.
func isChecked(server *model.TaskServer) bool {
	return server.Required && server.Transport != model.Stdio && !server.Hosted
}

// check tries the required remote servers at once. It fails if any is unreachable or refuses its credential.
func (s *taskServers) check(ctx context.Context) error {
	transports := upstream.NewTransports(upstream.Guard{})
	defer transports.Close()
	prober := probe.New(transports)
	findings := make([]*probe.Finding, len(s.servers))
	var checks sync.WaitGroup
	for i, server := range s.servers {
		if isChecked(&server.TaskServer) {
			checks.Go(func() {
				slow := time.AfterFunc(slowCheck, func() {
					s.logf("waiting up to %s for %s, which is required", server.conn.Timeout, server.Ref)
				})
				defer slow.Stop()
				findings[i] = prober.Check(ctx, server.conn, server.Delivery)
			})
		}
	}
	if checks.Wait(); ctx.Err() != nil {
		return ctx.Err()
	}

	var unusable []string
	for i, server := range s.servers {
		found := findings[i]
		if isChecked(&server.TaskServer) && server.Delivery == model.Direct {
			s.report(server.Ref, found)
		}
		switch {
		case found == nil:
		case found.Unusable:
			unusable = append(unusable, s.explain(server, found))
		case found.NeedsAgentSignIn:
			s.logf("%s asks for a sign-in, which is left to the agent", server.Ref)
		default:
			s.logParagraph("warning: " + s.explain(server, found))
		}
	}
	if len(unusable) == 0 {
		return nil
	}
	return errors.New("the command was not started, because these required servers cannot be used:\n" +
		strings.Join(unusable, "\n") + "\nTo start it all the same, pass --no-check.")
}

// report passes on what was found of a direct server, which is nil if it works.
func (s *taskServers) report(ref string, found *probe.Finding) {
	if found == nil {
		s.reporter.connected(ref)
	} else if !found.NeedsAgentSignIn {
		s.reporter.failed(ref, found.Code, found.Message)
	}
}

// explain words a finding, with a remedy that ends in a command.
func (s *taskServers) explain(server taskServer, found *probe.Finding) string {
	remedy := model.Fix{Command: s.commandFor(server, found.Code)}.Line(found.Remedy)
	return fmt.Sprintf("%s (%s): %s\n%s", server.Ref, found.Code, found.Message, strings.TrimSpace(remedy))
}
