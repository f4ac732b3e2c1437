package worker

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/probe"
	"loadout/internal/wire"
)

// Error is why a hosted server gave no answer. It is safe to show to its task, and to log.
type Error struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

func (f *Error) Error() string { return f.Message }

func (f *Error) answer(id wire.ID) []byte {
	return wire.NewError(wire.CodeInternal, f.Reason, f.Message).Answer(id)
}

func failf(reason, format string, args ...any) *Error {
	return &Error{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// The reasons that callers tell apart.
const (
	// workerFull lets another worker be tried, and tooManyProcesses does not.
	workerFull       = "worker_full"
	tooManyProcesses = "too_many_processes"
	// unknownCommand asks for a request again, with its command.
	unknownCommand = "unknown_command"
	// stopped is the end of a process that did nothing wrong.
	stopped = "stopped"
	// hasExited is the end of one that nobody stopped.
	hasExited     = "exited"
	couldNotStart = "not_started"
	timedOut      = "timeout"
	overloaded    = "overloaded"
	tooLarge      = "too_large"
)

// IsDeath reports whether a reason is that of a command which ended by itself, or never began.
func IsDeath(reason string) bool { return reason == hasExited || reason == couldNotStart }

// IsBreakdown reports whether the command itself is at fault.
func (f *Error) IsBreakdown() bool { return IsDeath(f.Reason) || f.Reason == timedOut }

// IsInterruption reports whether a sound command was stopped or kept waiting, so that trying again may work.
func (f *Error) IsInterruption() bool {
	return f.Reason == stopped || f.Reason == overloaded || f.Reason == tooLarge
}

// outputLead comes between a message and what it quotes of the command's output.
const outputLead = " Its stderr:\n"

// Output returns the end of the message that quotes the command's output, or "".
func (f *Error) Output() string {
	if at := strings.Index(f.Message, outputLead); at >= 0 {
		return f.Message[at:]
	}
	return ""
}

var (
	errUnknownCommand = failf(unknownCommand, "The worker has not been told the command.")
	errSessionEnded   = failf(stopped, "The session has ended.")
	errTaskEnded      = failf(stopped, "The task has ended.")
	errIdle           = failf(stopped, "The hosted server was stopped, as it had been idle for long. Connect again.")
	errStopping       = failf(stopped, "The worker is stopping. Connect again.")
	errNoDiscovery    = failf(timedOut, "The hosted server does not answer server/discover.")
	errNoRoom         = failf(overloaded, "The worker had no memory for a large message in time. Try again.")
	errStalled        = failf(overloaded,
		"The hosted server was stopped, as a large message to or from it stood still while others needed the memory.")
	errLongLine = failf(tooLarge,
		"The hosted server was stopped, as it wrote a line of over %d MiB. Ask it for less at a time.",
		model.MaxMessageBytes>>20)
)

func fromReason(reason model.Reason) *Error {
	return failf(string(reason.Code), "%s %s", reason.Message, reason.Remedy)
}

func notStarted(command *Command, err error) *Error {
	conn := command.connection()
	cause := credential.Printable(credential.Redactor(&conn).Replace(err.Error()))
	return failf(couldNotStart, "The hosted server %q could not be started: %s. %s",
		command.Ref, cause, probe.HostedRemedy(conn, err, cause))
}

func exited(command *Command, status string, stderr *credential.Tail) *Error {
	said := quote(stderr)
	remedy := cmp.Or(probe.HostedRemedy(command.connection(), nil, said), "The next session starts it afresh.")
	return failf(hasExited, "The hosted server %q ended (%s). %s%s", command.Ref, status, remedy, said)
}

func unanswered(command *Command, waited time.Duration, stderr *credential.Tail) *Error {
	return failf(timedOut, "The hosted server %q had not answered initialize after %s. Check that the args start it "+
		"as a stdio MCP server. If it first downloads or builds something, raise startupTimeoutSeconds.%s",
		command.Ref, waited.Round(time.Second), quote(stderr))
}

// quote returns what to append to a sentence on a command's failure, or "".
func quote(stderr *credential.Tail) string {
	if ending := stderr.String(); ending != "" {
		return outputLead + ending
	}
	return ""
}
