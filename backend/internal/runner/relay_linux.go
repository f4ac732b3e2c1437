package runner

import "syscall"

// killedWithParent passes on the one signal that cannot be forwarded.
func killedWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
