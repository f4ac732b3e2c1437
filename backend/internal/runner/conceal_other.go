//go:build !linux

package runner

// conceal is for /proc, which only Linux has.
func conceal() error { return nil }
