package server

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// pressure tells the parts that hold memory when to hold less. Each has a budget that suits it when it is the only
// busy one, and those add up to more than the server may take.
type pressure struct{ listeners []func(high bool) }

// subscribe must come before watch.
func (p *pressure) subscribe(listener func(high bool)) { p.listeners = append(p.listeners, listener) }

// watch reports pressure while what is live is over two thirds of the collector's limit, and for a while after.
func (p *pressure) watch(ctx context.Context) {
	const interval, calmAfter = 100 * time.Millisecond, 10 * time.Second
	threshold := uint64(debug.SetMemoryLimit(-1)) / 3 * 2 // A negative limit only asks.
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	var (
		lastOver time.Time
		high     bool
	)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if metrics.Read(samples); samples[0].Value.Uint64()+samples[1].Value.Uint64() > threshold {
			lastOver = time.Now()
		}
		if now := time.Since(lastOver) < calmAfter; now != high {
			high = now
			for _, listener := range p.listeners {
				listener(high)
			}
		}
	}
}
