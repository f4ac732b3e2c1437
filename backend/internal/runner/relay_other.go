//go:build !linux

package runner

import "syscall"

// killedWithParent has no means here. A server whose parent is killed finds its output broken, and its input closed.
func killedWithParent() *syscall.SysProcAttr { return nil }
