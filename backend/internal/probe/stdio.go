package probe

import (
	"bufio"
	"context"
	"fmt"
	"sync"

	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/sandbox"
)

// stdio is the link to a command. It passes over lines that are not messages, as agents do.
type stdio struct {
	*session
	process     *sandbox.Process
	writing     sync.Mutex
	stderr      *credential.Tail
	otherOutput *credential.Tail // The lines of stdout that were not messages
}

func (s *stdio) open(ctx context.Context) *failure {
	s.stderr, s.otherOutput = credential.NewTail(&s.Connection), credential.NewTail(&s.Connection)
	if ctx.Err() != nil {
		return s.whyEnded(ctx)
	}
	var err error
	if s.process, err = s.startCommand(ctx, s.Connection, s.stderr); err != nil && ctx.Err() != nil {
		return s.whyEnded(ctx)
	} else if err != nil {
		return s.notStarted(err)
	}
	s.work.Go(s.listen)
	return nil
}

// listen reads the command until it closes its stdout, and then waits for it to end, so that its status is known.
func (s *stdio) listen() {
	lines := bufio.NewReader(limitedReader{s.process.Stdout, s.session})
	for ended := false; !ended; {
		line, err := lines.ReadBytes('\n')
		if ended = err != nil; !s.receive(line) {
			_, _ = s.otherOutput.Write(line)
		}
	}
	s.end(&failure{
		code:    model.TestExited,
		message: fmt.Sprintf("The command ended (%s) before it had answered.", s.process.Status()) + s.output(),
		remedy:  "Check the args and env rows against the command's output.",
	})
}

func (s *stdio) send(m *message) *failure {
	s.writing.Lock()
	defer s.writing.Unlock()
	// If the command has ended, listen says so, once it has all that the command wrote.
	_, _ = s.process.Stdin.Write(append(m.body, '\n'))
	return nil
}

func (s *stdio) close() {
	if s.process != nil {
		s.process.Stop() // Nothing else interrupts a read or a write.
	}
}

func (s *stdio) explainTimeout() *failure {
	return &failure{
		code:    model.TestTimeout,
		message: fmt.Sprintf("The command did not answer within %s.", s.Timeout) + s.output(),
		remedy: "Check that the args start it as a stdio MCP server. " +
			"If it first downloads or builds something, raise startupTimeoutSeconds.",
	}
}

func (s *stdio) output() string {
	if ending := s.stderr.String(); ending != "" {
		return " Its stderr:\n" + ending
	}
	if ending := s.otherOutput.String(); ending != "" {
		return " Its stdout:\n" + ending
	}
	return ""
}

func (s *stdio) notStarted(err error) *failure {
	return &failure{
		code:    model.TestCommandNotFound,
		message: "The command could not be started: " + s.sanitizer.excerpt(err.Error()) + ".",
		remedy:  s.startRemedy(err),
	}
}
