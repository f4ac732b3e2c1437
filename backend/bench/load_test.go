package bench

import (
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

var (
	roundTime = flag.Duration("round", 2*time.Second, "how long one round of load lasts")
	rounds    = flag.Int("rounds", 3, "how many rounds each figure is the median of")
)

// exchange is an encoded request, and what its reply must be.
type exchange struct {
	host     string
	request  []byte
	status   int
	contains []byte
}

// newExchange encodes a request such as "GET http://…". headers are names and values in turn.
func newExchange(b *testing.B, route, token, body string, status int, contains string, headers ...string) exchange {
	b.Helper()
	method, url, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	require.NoError(b, err)
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	var encoded bytes.Buffer
	require.NoError(b, request.Write(&encoded))
	return exchange{request.Host, encoded.Bytes(), status, []byte(contains)}
}

// connection sends exchanges one at a time. It skips http.Client, which would cost more than some of what is measured.
type connection struct {
	net.Conn
	reader *bufio.Reader
	body   bytes.Buffer
}

func dial(host string) (*connection, error) {
	conn, err := net.Dial("tcp", host)
	return &connection{Conn: conn, reader: bufio.NewReaderSize(conn, 32<<10)}, err
}

func (c *connection) do(e exchange) error {
	if _, err := c.Write(e.request); err != nil {
		return err
	}
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	c.body.Reset()
	if _, err := c.body.ReadFrom(response.Body); err != nil {
		return err
	}
	if response.StatusCode != e.status || !bytes.Contains(c.body.Bytes(), e.contains) {
		return fmt.Errorf("%.100s: want %d with %s, got %d %.500s", e.request, e.status, e.contains, response.StatusCode, c.body.Bytes())
	}
	return nil
}

// result is one round of load.
type result struct {
	perSecond float64
	median    time.Duration
}

// load sends exchanges, picked at random, on several connections for a while, and checks every reply.
func load(b *testing.B, connections int, duration time.Duration, exchanges ...exchange) result {
	b.Helper()
	latencies := make([][]time.Duration, connections)
	var workers errgroup.Group
	start := time.Now()
	for i := range connections {
		workers.Go(func() error {
			conn, err := dial(exchanges[0].host)
			if err != nil {
				return err
			}
			defer conn.Close()
			for began := time.Now(); began.Sub(start) < duration || latencies[i] == nil; began = time.Now() {
				if err := conn.do(exchanges[rand.IntN(len(exchanges))]); err != nil {
					return err
				}
				latencies[i] = append(latencies[i], time.Since(began))
			}
			return nil
		})
	}
	require.NoError(b, workers.Wait())
	all := slices.Concat(latencies...)
	return result{float64(len(all)) / time.Since(start).Seconds(), median(all)}
}

func median[T float64 | time.Duration](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// against reports a path's rate, its floor's, and their ratio. The two take turns, so that both meet the same machine.
func against(b *testing.B, floor func(connections int) float64, exchanges ...exchange) {
	for _, connections := range []int{1, 32} {
		b.Run(fmt.Sprint("connections=", connections), func(b *testing.B) {
			load(b, connections, *roundTime/4, exchanges...)
			var rates, floors, ratios []float64
			var medians []time.Duration
			for range *rounds {
				base, measured := floor(connections), load(b, connections, *roundTime, exchanges...)
				rates, floors, ratios = append(rates, measured.perSecond), append(floors, base), append(ratios, measured.perSecond/base)
				medians = append(medians, measured.median)
			}
			report(b, map[string]float64{"req/s": median(rates), "floor-req/s": median(floors), "%-of-floor": 100 * median(ratios), "median-ms": ms(median(medians))})
		})
	}
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

func report(b *testing.B, metrics map[string]float64) {
	b.ReportMetric(0, "ns/op") // Hides it: these benchmarks keep their own time.
	for unit, value := range metrics {
		b.ReportMetric(value, unit)
	}
}
