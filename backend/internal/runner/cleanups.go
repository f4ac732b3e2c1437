package runner

import "slices"

// cleanups are what must be undone, last first.
type cleanups []func() error

func (c *cleanups) atExit(cleanup func() error) { *c = append(*c, cleanup) }

func (c *cleanups) cleanUp(logf func(format string, args ...any)) {
	for _, cleanup := range slices.Backward(*c) {
		if err := cleanup(); err != nil {
			logf("%v", err)
		}
	}
}
