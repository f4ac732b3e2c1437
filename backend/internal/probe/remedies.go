package probe

import (
	"errors"
	"io/fs"
	"os/exec"
	"strings"
	"syscall"

	"loadout/internal/model"
	"loadout/internal/subprocess"
)

// HostedRemedy says what a test would of a hosted command that has failed, or "". Its message says how, and startErr is
// nil if it did start.
func HostedRemedy(conn model.Connection, startErr error, message string) string {
	t, failed := target{Connection: conn}, &failure{code: model.TestExited, message: message}
	if startErr != nil {
		failed.code, failed.remedy = model.TestCommandNotFound, t.startRemedy(startErr)
	}
	return strings.TrimSpace(t.suspectHost(failed).remedy)
}

// startRemedy is for a command that could not be started.
func (t target) startRemedy(err error) string {
	install := "Install it on the host that runs the test, or give its full path."
	if !t.Direct && !t.onTaskHost {
		install = "Install it where Loadout's worker runs, or give its full path."
	}
	missing := errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist)
	switch {
	case errors.Is(err, subprocess.ErrNoFolder):
		return "Correct its cwd."
	case missing && strings.Contains(t.Command, " "):
		return "Put only the program in command, and each argument in args. No shell splits the command."
	case errors.Is(err, fs.ErrNotExist):
		return install + " If it is there, its interpreter is not."
	case missing:
		return install
	case errors.Is(err, syscall.ENOEXEC):
		return "Check that the command is a program for this host, or a script that begins with #!."
	}
	return "Check that the command is a program for this host, and that the user who runs it may execute it."
}
