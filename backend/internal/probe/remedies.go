package probe

import (
	"errors"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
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

// dependOnHost are the failures that another host might not have.
var dependOnHost = []model.TestCode{
	model.TestCommandNotFound, model.TestExited, model.TestTimeout,
	model.TestDNS, model.TestRefused, model.TestTLS, model.TestAddressBlocked,
}

// suspectHost adds to a remedy that tasks reach the server from elsewhere, if that could be the cause.
func (t target) suspectHost(failed *failure) *failure {
	if t.onTaskHost || failed == cancelled || !slices.Contains(dependOnHost, failed.code) {
		return failed
	}
	pointed, isDenied := *failed, t.Transport == model.Stdio && denied.MatchString(failed.message)
	if isDenied {
		pointed.remedy += " " + sandboxRemedy
	}
	if !t.Direct {
		if t.Transport == model.Stdio && !isDenied && t.missesTaskFiles(failed) {
			pointed.remedy += " " + emptyFolderRemedy
		}
		return &pointed
	}
	where := "Tasks reach this server from their own host, but this test ran on Loadout's."
	if t.Transport == model.Stdio {
		where = "Tasks start this command in their own folder on their own host, " +
			"but this test ran on Loadout's, in a sandbox with an empty folder and home."
	}
	if pointed.inconclusive = isDenied || t.missesTaskFiles(failed); pointed.inconclusive {
		where += " So it does not count against the server."
	}
	pointed.remedy = where + " If it needs the task's host, run `loadout test --local` there. " +
		"Otherwise: " + pointed.remedy
	return &pointed
}

// sandboxRemedy is for a command that was refused a file.
const sandboxRemedy = "The sandbox lets it write only in its home. To let it read more, ask Loadout's operator " +
	"to add the folder to LOADOUT_WORKER_READ."

// emptyFolderRemedy is for a hosted command that looks for the task's files.
const emptyFolderRemedy = "A hosted server starts in an empty folder. If it needs a file, give the full path " +
	"on Loadout's worker, or deliver the server directly."

var denied = regexp.MustCompile(`(?i:permission denied|not permitted)|EACCES|EPERM`)

// missingFile matches how shells, interpreters and build tools say that a script, module or project is not there.
// Arguments cannot tell: those of "npm run mcp" or "python -m server" name no file.
var missingFile = regexp.MustCompile(`(?i)no such file|ENOENT|not (be )?found|not exist|` +
	`(cannot|can't|couldn't|could not|unable to) (find|open|access|locate)|no (module named|rule to make)`)

// missesTaskFiles reports whether a command may have failed only because the test's folder and home are empty.
// An absolute path means the same in any folder, so a complaint about one stands.
func (t target) missesTaskFiles(failed *failure) bool {
	if failed.code == model.TestCommandNotFound {
		return strings.Contains(t.Command, "/") && !filepath.IsAbs(t.Command) && !strings.Contains(t.Command, " ")
	}
	isBlamed := func(arg string) bool {
		inFolder := t.Dir != "" && strings.HasPrefix(arg, t.Dir)
		return filepath.IsAbs(arg) && !inFolder && strings.Contains(failed.message, arg)
	}
	return failed.code == model.TestExited && missingFile.MatchString(failed.message) &&
		!slices.ContainsFunc(t.Args, isBlamed)
}
