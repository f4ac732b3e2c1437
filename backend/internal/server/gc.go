package server

import (
	"os"
	"runtime/debug"
)

// gcPercent lets the heap grow to three times what is live. At Go's default of twice, a busy server with a few
// megabytes live collects about a hundred times a second. At four times, a large installation with 125 MB live
// would pass 500 MB. An idle server pays 4 MB at most, since the smallest heap goal scales with this.
const gcPercent = 200

// ConfigureGC sets this process's garbage collector as a server runs it, unless GOGC has already set it.
func ConfigureGC() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
}
