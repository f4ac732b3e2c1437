//go:build !linux

package runner

// Conceal is for /proc, which only Linux has.
func Conceal() error { return nil }
