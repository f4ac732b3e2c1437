package runner

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// terminalPath is the PATH that the user has in a terminal. An editor that was started from a desktop has a shorter
// one, without whatever installed npx or uvx, or with the system's older node in its place.
var terminalPath = sync.OnceValue(func() string {
	if os.Getenv("TERM") != "" {
		return os.Getenv("PATH")
	}
	login := filepath.SplitList(loginPath())
	// A folder that only the editor has, as of a virtual environment, was put there for a reason.
	added := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool {
		return slices.Contains(login, folder)
	})
	return strings.Join(append(added, login...), string(os.PathListSeparator))
})

// loginPath asks the user's shell, and returns "" if that does not say.
func loginPath() string {
	const timeout = 5 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	// Version managers are set up for interactive shells. env spares us the syntax of each.
	shell := exec.CommandContext(ctx, cmp.Or(os.Getenv("SHELL"), "/bin/sh"), "-i", "-l", "-c", "echo; /usr/bin/env")
	shell.Env, shell.Dir, shell.WaitDelay = Environ(), "/", time.Second
	// Without a terminal, it cannot take over the editor's.
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	output, _ := shell.Output() // A profile that fails halfway has still set some.
	var path string
	for line := range bytes.Lines(output) {
		if value, ok := strings.CutPrefix(string(line), "PATH="); ok {
			path = strings.TrimSuffix(value, "\n")
		}
	}
	return path
}
