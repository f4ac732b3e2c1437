package server

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// PaceGC lets a small heap grow further between collections, until ctx ends. By default a busy server with
// a few megabytes in use collects a hundred times a second. A large heap keeps the default, and GOGC overrides all this.
func PaceGC(ctx context.Context) {
	const headroom, usual, most = 32 << 20, 100, 300
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for current := usual; os.Getenv("GOGC") == ""; {
		metrics.Read(live)
		if percent := int(min(max(100*headroom/(live[0].Value.Uint64()+1), usual), most)); percent != current {
			current = percent
			debug.SetGCPercent(percent)
		}
		if pause(ctx, time.Second) != nil {
			return
		}
	}
}
