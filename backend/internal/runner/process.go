package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// forwardedSignals lists the signals that are the command's to handle. Any of them would otherwise
// end this process before it had cleaned up.
var forwardedSignals = []os.Signal{
	syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2,
}

// statusServerDied stands in for the success of a command that had to do without a required server.
const statusServerDied = 1

// catchSignals yields the forwarded signals until release. Meanwhile a closed output does not end this process either.
func catchSignals() (signals chan os.Signal, release func()) {
	// A signal that is ignored, as under nohup, stays ignored for the command.
	wanted := slices.DeleteFunc(slices.Clone(forwardedSignals), signal.Ignored)
	signals, brokenPipes := make(chan os.Signal, len(wanted)), make(chan os.Signal, 1)
	signal.Notify(signals, wanted...)
	signal.Notify(brokenPipes, syscall.SIGPIPE)
	return signals, func() {
		signal.Stop(signals)
		signal.Stop(brokenPipes)
	}
}

// job is a command being prepared, and what must be undone after it.
type job struct {
	program string
	args    []string
	env     map[string]string
	dir     string
	// servers is nil if the command has no task.
	servers *taskServers
	cleanups
}

// supervise prepares a job, runs it, and cleans up after it on every path.
func (r *Runner) supervise(ctx context.Context, prepare func(context.Context, *job) error) (int, error) {
	program, err := exec.LookPath(r.Command[0]) // A mistyped command launches nothing.
	if err != nil {
		return 0, err
	}

	signals, release := catchSignals()
	defer release()

	job := &job{program: program, args: slices.Clone(r.Command), env: environment()}
	defer job.cleanUp(r.Logf)

	preparing, cancel := context.WithCancel(ctx)
	defer cancel()
	prepared := make(chan struct{})
	go func() {
		defer close(prepared)
		err = prepare(preparing, job)
	}()
	select {
	case received := <-signals:
		cancel()
		<-prepared
		return signalStatus(received.(syscall.Signal)), nil
	case <-prepared:
		if err != nil {
			return 0, err
		}
	}
	if job.servers == nil {
		return job.run(signals)
	}
	stopFollowing := job.servers.follow()
	status, err := job.run(signals)
	if stopFollowing(); err == nil && job.servers.summarize(ctx) {
		status = cmp.Or(status, statusServerDied)
	}
	return status, err
}

// run starts the command in this process's group, so that the terminal and job control treat the two as one.
func (j *job) run(signals <-chan os.Signal) (int, error) {
	command := &exec.Cmd{Path: j.program, Args: j.args, Env: environList(j.env)}
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := command.Start(); err != nil {
		return 0, &exec.Error{Name: j.args[0], Err: err}
	}
	exited := make(chan error)
	go func() { exited <- command.Wait() }()
	for {
		select {
		case received := <-signals:
			if !sentByTerminal(received) {
				_ = command.Process.Signal(received) // It fails only if the command has just exited.
			}
		case err := <-exited:
			if command.ProcessState == nil {
				return 0, fmt.Errorf("wait for %s: %w", j.args[0], err)
			}
			return exitStatus(command.ProcessState), nil
		}
	}
}

func exitStatus(state *os.ProcessState) int {
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return signalStatus(status.Signal())
	}
	return state.ExitCode()
}

// signalStatus is the exit status that shells report for a signal.
func signalStatus(received syscall.Signal) int { return 128 + int(received) }

// sentByTerminal reports whether the command has had the signal already: a terminal sends Ctrl-C and Ctrl-\
// to its whole foreground group, and to an agent a second Ctrl-C means "quit".
func sentByTerminal(received os.Signal) bool {
	if received != syscall.SIGINT && received != syscall.SIGQUIT {
		return false
	}
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	foreground, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground == syscall.Getpgrp()
}
