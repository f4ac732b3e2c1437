package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"loadout/internal/model"
)

var (
	reasons = []model.ReasonCode{
		model.NoCandidate, model.OptedOut, model.Ambiguous,
		model.TargetMissing, model.OverlayInvalid, model.SecretMissing,
		model.SecretDestination, model.SecretUnusable, model.EnvNotAllowed,
		model.TargetDisabled, model.Untrusted, model.EnvMissing, model.AddressBlocked,
		model.AgentUnsupported, model.TransportUnsupported, model.SignInRequired,
	}
	outcomes = []model.Outcome{
		model.CallOK, model.CallError, model.CallRefused, model.CallFailed, model.CallCancelled, model.CallSent,
	}
)

// counters is a family with one label. Its expected values are looked up once, so counting them takes
// no lock, and they are reported from zero, so that a rate shows their first rise.
type counters[Value ~string] struct {
	family   *prometheus.CounterVec
	expected map[Value]prometheus.Counter
}

func newCounters[Value ~string](values []Value, family *prometheus.CounterVec) counters[Value] {
	c := counters[Value]{family, make(map[Value]prometheus.Counter, len(values))}
	for _, value := range values {
		c.expected[value] = family.WithLabelValues(string(value))
	}
	return c
}

func (c counters[Value]) count(value Value) {
	counter, ok := c.expected[value]
	if !ok {
		counter = c.family.WithLabelValues(string(value))
	}
	counter.Inc()
}
