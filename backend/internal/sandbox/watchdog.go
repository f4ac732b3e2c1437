package sandbox

import (
	"io"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"

	"loadout/internal/privatefile"
)

// watchdogName is the name under which this program is a watchdog. Its one argument is a folder.
const watchdogName = "loadout-watchdog"

func init() {
	if len(os.Args) == 2 && os.Args[0] == watchdogName {
		// Whoever stops every process of a job asks politely first, and the folder is still in use then.
		signal.Ignore(syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM)
		_, _ = io.Copy(io.Discard, os.Stdin)
		_ = privatefile.RemoveAll(os.Args[1]) // There is nobody left to tell.
		syscall.Exit(0)
	}
}

// RemoveIfKilled has a watchdog process delete a folder, whose path is absolute, if this one dies before it calls
// dismiss. It does not wait for the watchdog to start, and does without one that cannot.
func RemoveIfKilled(dir string) (dismiss func()) {
	program, err := ownProgram()
	if err != nil || os.Getpid() == 1 { // Nothing outlives a container's first process.
		return func() {}
	}
	// In a session of its own it outlives a signal to this process's group. It gets no variable or output of ours.
	watchdog := &exec.Cmd{
		Path: program, Args: []string{watchdogName, dir}, Env: []string{"GOMAXPROCS=1"}, Dir: "/",
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	var starting sync.WaitGroup
	starting.Go(func() {
		// The command holds this end of the pipe open until Wait, or this process's death.
		if _, err := watchdog.StdinPipe(); err == nil {
			_ = watchdog.Start()
		}
	})
	return func() {
		if starting.Wait(); watchdog.Process != nil {
			_ = watchdog.Process.Kill() // It fails only if someone else has.
			go func() { _ = watchdog.Wait() }()
		}
	}
}
