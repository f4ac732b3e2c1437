package runner

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"loadout/internal/credential"
	"loadout/internal/wire"
)

// endGrace is how long one sign of a server's end waits for the other: its exit, and the close of its output.
const endGrace = 100 * time.Millisecond

// stopSignals are those with which a process is asked to end.
var stopSignals = []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM}

// relayed is a stdio server that runs as this process's child, and in its group. It reads the agent's input itself,
// and what it writes is passed on unchanged.
type relayed struct {
	watch          *watch
	stdout, stderr *outputPipe
	// stderrTail has the end of stderr.
	stderrTail *credential.Tail
	// exited is closed once the server has exited.
	exited chan struct{}
	// answered is set at the first result, and stopRequested once the agent has shown that it wants no more.
	answered, stopRequested atomic.Bool
	// Before that result, refused is set at an error, and hungUp if the output ends while the agent waits.
	refused, hungUp atomic.Bool
}

// relay runs a server to its end, tells the watch how it fared, and returns its exit status.
func relay(server *exec.Cmd, watch *watch) (int, error) {
	signals, release := catchSignals()
	defer release()
	r := &relayed{watch: watch, stderrTail: watch.newTail(), exited: make(chan struct{})}
	if err := r.start(server); err != nil {
		return 0, &exec.Error{Name: server.Args[0], Err: err}
	}
	var passing sync.WaitGroup
	passing.Go(r.passOutput)
	passing.Go(r.passErrors)
	go func() {
		defer close(r.exited)
		_ = server.Wait() // Its state says the same.
	}()
	r.forward(signals, server.Process)

	signal.Stop(signals) // What the server has left behind may keep its output open.
	r.stdout.drain()
	r.stderr.drain()
	passing.Wait()
	isStopped := r.stopRequested.Load() || len(signals) > 0 || isStop(server.ProcessState)
	switch state := server.ProcessState; {
	case r.answered.Load():
		if !isStopped && !state.Success() && !inputEnded(state) {
			watch.crashed(state)
		}
	case r.refused.Load() || !isStopped && (r.hungUp.Load() || !inputEnded(state)):
		watch.died(state, r.refused.Load(), r.stderrTail.String())
	}
	dieLike(server.ProcessState)
	return exitStatus(server.ProcessState), nil
}

func (r *relayed) start(server *exec.Cmd) error {
	stdout, theirStdout, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirStdout.Close()
	stderr, theirStderr, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirStderr.Close()
	r.stdout, r.stderr = &outputPipe{pipe: stdout}, &outputPipe{pipe: stderr}
	server.Stdin, server.Stdout, server.Stderr = os.Stdin, theirStdout, theirStderr
	server.SysProcAttr = killedWithParent()
	runtime.LockOSThread() // To the kernel, the parent is this thread.
	return server.Start()
}

// forward passes signals on until the server has exited.
func (r *relayed) forward(signals <-chan os.Signal, server *os.Process) {
	for {
		select {
		case received := <-signals:
			r.stopRequested.Store(true)
			if !sentByTerminal(received) {
				_ = server.Signal(received) // It fails only if the server has just exited.
			}
		case <-r.exited:
			return
		}
	}
}

func (r *relayed) passOutput() {
	err := r.awaitResult(io.TeeReader(r.stdout, os.Stdout))
	r.hungUp.Store(errors.Is(err, io.EOF) && !inputIsReady())
	if err == nil {
		r.answered.Store(true)
		r.watch.answered()
		_, err = io.Copy(os.Stdout, r.stdout)
	}
	if errors.Is(err, syscall.EPIPE) {
		r.stopRequested.Store(true)
	}
	_ = r.stdout.pipe.Close() // If the agent has stopped reading, the server finds a broken pipe too.
	// An agent may kill this process as soon as the output ends, so a death is recorded first.
	select {
	case <-r.exited:
	case <-time.After(endGrace):
		_ = os.Stdout.Close()
	}
}

// passErrors goes on if the agent has stopped reading them.
func (r *relayed) passErrors() {
	if _, err := io.Copy(io.MultiWriter(r.stderrTail, os.Stderr), r.stderr); errors.Is(err, syscall.EPIPE) {
		_, _ = io.Copy(r.stderrTail, r.stderr)
	}
}

// awaitResult reads up to the first line that has the result of a request. A banner or a usage message has none.
func (r *relayed) awaitResult(output io.Reader) error {
	lines := bufio.NewReaderSize(output, 64<<10)
	for {
		line, err := lines.ReadSlice('\n')
		reply := wire.ReadReplyStart(line)
		if reply.Failed {
			r.refused.Store(true)
		}
		if reply.IsAnswer && !reply.Failed {
			return nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

// isStop reports whether a process ended by a signal that asks for that, as when an agent sends one to its group.
func isStop(state *os.ProcessState) bool {
	return slices.Contains(stopSignals, state.Sys().(syscall.WaitStatus).Signal())
}

// inputEnded reports whether a server that has exited had read its input to the end, which is how an agent stops one.
func inputEnded(state *os.ProcessState) bool {
	// Nobody has closed /dev/null or a file, so there only a server's own success counts.
	if info, err := os.Stdin.Stat(); err != nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 {
		return state.Success()
	}
	if !inputIsReady() {
		return false
	}
	unread, _ := os.Stdin.Read(make([]byte, 1))
	return unread == 0
}

// inputIsReady reports whether the input has ended or has something to read.
func inputIsReady() bool {
	ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(syscall.Stdin), Events: unix.POLLIN}}, 0)
	return ready > 0
}

// dieLike ends this process by the signal that ended the server, if it is one that Go leaves to the system.
func dieLike(state *os.ProcessState) {
	if fatal := state.Sys().(syscall.WaitStatus).Signal(); isStop(state) || fatal == syscall.SIGKILL {
		_ = syscall.Kill(os.Getpid(), fatal)
		time.Sleep(endGrace) // Another thread may be the one to get it.
	}
}

// outputPipe is a pipe from a server, whose children may keep it open after its exit.
type outputPipe struct {
	pipe       *os.File
	isDraining atomic.Bool
}

// drain makes reading fail once the pipe has been empty for a moment, however slowly it is read.
func (o *outputPipe) drain() {
	o.isDraining.Store(true)
	_ = o.pipe.SetReadDeadline(time.Now().Add(endGrace)) // It fails only if the pipe is closed.
}

func (o *outputPipe) Read(buffer []byte) (int, error) {
	if o.isDraining.Load() {
		o.drain()
	}
	return o.pipe.Read(buffer)
}
