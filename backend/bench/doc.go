// Package bench measures the real binary over loopback, against floors measured in the same run.
// It holds only benchmarks: "make bench" runs them, and docs/performance.md explains them.
package bench
