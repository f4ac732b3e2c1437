package cli

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

// The exit statuses. "loadout exec" passes on its command's, so its own are those of env(1).
const (
	exitFailed      = 1
	exitUsage       = 2
	exitDenied      = 3
	exitUnreachable = 4
	exitNotPrepared = 125
	exitCannotRun   = 126
	exitNotFound    = 127
	exitInterrupted = 130
)

const exitStatusHelp = `Exit status:
  0  done
  1  refused or failed, or the answer is no
  2  a mistake in the command line
  3  not signed in, or not allowed
  4  the server cannot be reached`

// exitError ends the process with a status. With no cause, the command has already said all there is to say.
type exitError struct {
	status int
	cause  error
}

func (e exitError) Error() string { return fmt.Sprintf("exit status %d", e.status) }

// failUnless gives a command that has printed its answer the status of that answer.
func failUnless(ok bool, err error) error {
	if err == nil && !ok {
		return exitError{status: exitFailed}
	}
	return err
}

type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// report explains an error on standard error, and returns the exit status.
func report(cmd *cobra.Command, err error) int {
	status := statusOf(err)
	if exit, ok := errors.AsType[exitError](err); ok {
		status, err = exit.status, exit.cause
	}
	if err == nil {
		return status
	}
	if problem, refused := errors.AsType[*model.Problem](err); refused && wantsJSON(cmd) {
		_ = writeJSON(cmd.OutOrStdout(), problem) // The status already says that the command failed.
	}
	out := stderr(cmd)
	if out.explain(cmd, err); status == exitUsage {
		out.linef("See %q.", cmd.CommandPath()+" --help")
	}
	return status
}

// explain says what went wrong, and what to do.
func (p printer) explain(cmd *cobra.Command, err error) {
	problem, refused := errors.AsType[*model.Problem](err)
	local, isLocal := errors.AsType[*model.Error](err)
	switch { // An error that wraps one of these has more to say.
	case refused && err.Error() == problem.Detail:
		nameFlags(cmd, problem.Errors)
		p.problem(problem)
	case isLocal && err.Error() == local.Detail && len(local.Fields) > 0:
		p.problem(&model.Problem{Errors: local.Fields}) // What is found here reads as what the server finds.
	default:
		p.paragraph("loadout: " + err.Error())
	}
	if step := nextStep(cmd, err); step != "" {
		p.linef("  %s", step)
	}
}

// nameFlags names a launch's bad fields after the flags that set them.
func nameFlags(cmd *cobra.Command, faults []model.FieldError) {
	for i, fault := range faults {
		if slices.Contains(launchOnly, fault.Field) && cmd.Flags().Lookup(fault.Field) != nil {
			faults[i].Field = "--" + fault.Field
		}
	}
}

// nextStep names a command for the failures that any command can meet, and that the server cannot word for a terminal.
func nextStep(cmd *cobra.Command, err error) string {
	flag := func(name string) string {
		value, _ := cmd.Flags().GetString(name) // Not every command has the flag.
		return value
	}
	switch {
	case errors.Is(err, client.ErrUnreachable) && errors.Is(err, syscall.ECONNREFUSED):
		return `Start it with "loadout serve", or name another server with "loadout login URL" or LOADOUT_URL.`
	case err.Error() == model.NotFound("project", flag("project")).Detail:
		return "To list yours: loadout projects"
	case err.Error() == model.NotFound("environment", flag("environment")).Detail:
		return "To list them: " + model.Command("environments", "", "-p", flag("project"))
	default:
		return ""
	}
}

func statusOf(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.As(err, &usageError{}):
		return exitUsage
	case errors.Is(err, errCancelled):
		return exitInterrupted
	case errors.Is(err, errSignedOut), errors.Is(err, errIDTokenRefused),
		client.HasStatus(err, http.StatusUnauthorized),
		client.HasStatus(err, http.StatusForbidden):
		return exitDenied
	case errors.Is(err, client.ErrUnreachable), client.HasStatus(err, http.StatusServiceUnavailable):
		return exitUnreachable
	default:
		return exitFailed
	}
}

func (p printer) problem(problem *model.Problem) {
	switch { // The detail would repeat the start of either list.
	case len(problem.Errors) > 0:
		p.sayf("correct these and try again:")
	case len(problem.Unresolved) > 0:
		p.sayf("the launch was refused, because these are required:")
	default:
		p.sayf("%s", problem.Detail)
	}
	for _, fault := range problem.Errors {
		p.linef("  %s", fault)
	}
	for _, omission := range problem.Unresolved {
		p.reasons(omission.Ref, omission.Reasons)
	}
	if problem.Status >= http.StatusInternalServerError {
		p.linef("  The server's log has more under request %s.", problem.RequestID)
	}
}
