package gateway_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkRevocation times how long a stream on another replica outlives the revocation of its task.
func BenchmarkRevocation(b *testing.B) {
	first := through(b, holdStream(""), allow("echo"))
	replica := first.Loadout.Replica()
	var worst time.Duration
	for b.Loop() {
		task := first.Sibling()
		stream := send(b, task.On(replica), http.MethodGet, "")
		task.Revoke()
		revoked := time.Now()
		require.Contains(b, stream.text(), "event: error")
		worst = max(worst, time.Since(revoked))
	}
	b.ReportMetric(float64(worst.Milliseconds()), "worst-ms")
}
