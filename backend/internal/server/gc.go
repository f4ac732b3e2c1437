package server

import (
	"os"
	"runtime/debug"

	"loadout/internal/budget"
)

// gcPercent lets the heap grow to three times what is live. At Go's default of twice, a busy server with a few
// megabytes live collects about a hundred times a second. At four times, a large installation with 125 MB live
// would pass 500 MB. An idle server pays 4 MB at most, since the smallest heap goal scales with this.
const gcPercent = 200

// memoryLimit makes the collector work harder as the heap nears it, so that garbage does not triple a full one.
// Of the rest of 512 MB, the program's code takes 35 MiB and SQLite's page caches 64.
const memoryLimit = budget.Ceiling + 32<<20

// ConfigureGC sets this process's garbage collector as a server runs it, but for what GOGC or GOMEMLIMIT has set.
func ConfigureGC() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryLimit)
	}
}
