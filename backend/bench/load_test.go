package bench

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

var (
	roundTime = flag.Duration("round", 2*time.Second, "how long one round of load lasts")
	rounds    = flag.Int("rounds", 3, "how many rounds each figure is the median of")
)

// workload is a step that each connection to a host repeats.
type workload struct {
	host string
	step func(*connection) error
}

// anyOf is the workload that sends one of the exchanges, picked at random.
func anyOf(exchanges ...exchange) workload {
	return workload{exchanges[0].host, func(c *connection) error { return c.do(exchanges[rand.IntN(len(exchanges))]) }}
}

// anyOfOwn is anyOf with a list for each connection.
func anyOfOwn(lists [][]exchange) workload {
	return workload{lists[0][0].host, func(c *connection) error {
		own := lists[c.number]
		return c.do(own[rand.IntN(len(own))])
	}}
}

// result is one round of load.
type result struct {
	steps     int
	perSecond float64
	median    time.Duration
}

// load runs a workload on several connections for a while, and at least once on each.
func load(b *testing.B, connections int, duration time.Duration, work workload) result {
	b.Helper()
	latencies := make([][]time.Duration, connections)
	var workers errgroup.Group
	start := time.Now()
	for i := range connections {
		workers.Go(func() error {
			conn, err := dial(work.host)
			if err != nil {
				return err
			}
			defer conn.Close()
			conn.number = i
			for began := time.Now(); began.Sub(start) < duration || latencies[i] == nil; began = time.Now() {
				if err := work.step(conn); err != nil {
					return err
				}
				latencies[i] = append(latencies[i], time.Since(began))
			}
			return nil
		})
	}
	require.NoError(b, workers.Wait())
	elapsed := time.Since(start)
	all := slices.Concat(latencies...)
	return result{len(all), float64(len(all)) / elapsed.Seconds(), median(all)}
}

func median[T float64 | time.Duration](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// floor runs one round of the least that such work can cost, and returns its rate.
type floor func(connections int) (perSecond float64)

// against reports a workload's rate in the given unit, its floor's, and their ratio. The two take turns,
// so that both meet the same machine. It returns how many steps it ran in all.
func against(b *testing.B, floor floor, unit string, work workload) (steps int) {
	for _, connections := range []int{1, 32} {
		b.Run(fmt.Sprint("connections=", connections), func(b *testing.B) {
			steps += load(b, connections, *roundTime/4, work).steps
			var rates, floors, ratios []float64
			var medians []time.Duration
			for range *rounds {
				base := floor(connections)
				measured := load(b, connections, *roundTime, work)
				time.Sleep(time.Second) // The server writes the rest of its call log, which must not slow the floor.
				steps += measured.steps
				rates, floors = append(rates, measured.perSecond), append(floors, base)
				ratios, medians = append(ratios, measured.perSecond/base), append(medians, measured.median)
			}
			report(b, map[string]float64{
				unit + "/s":            median(rates),
				"floor-" + unit + "/s": median(floors),
				"%-of-floor":           100 * median(ratios),
				"median-ms":            ms(median(medians)),
			})
		})
	}
	return steps
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

func report(b *testing.B, metrics map[string]float64) {
	b.ReportMetric(0, "ns/op") // Hides it: these benchmarks keep their own time.
	for unit, value := range metrics {
		b.ReportMetric(value, unit)
	}
}
