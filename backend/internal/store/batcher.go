package store

import (
	"context"
	"runtime"
	"sync"
	"time"
)

// maxBatch keeps a batch's statement well within both databases' limits on parameters.
const maxBatch = 256

// batcher lets concurrent callers share one trip to the database. A batch starts as soon as the
// one before it is done, so a lone caller waits for nothing, and every batch begins after its callers arrived.
type batcher[T any] struct {
	timeout time.Duration
	jobs    chan job[T]
	stop    chan struct{}
	running sync.WaitGroup
}

type job[T any] struct {
	item T
	done chan error
}

func newBatcher[T any](timeout time.Duration, run func(context.Context, []T) error) *batcher[T] {
	b := &batcher[T]{timeout: timeout, jobs: make(chan job[T], maxBatch), stop: make(chan struct{})}
	b.running.Go(func() {
		for {
			select {
			case <-b.stop:
				return
			case head := <-b.jobs:
				b.runBatch(head, run)
			}
		}
	})
	return b
}

func (b *batcher[T]) runBatch(head job[T], run func(context.Context, []T) error) {
	// Goroutines that are ready to run may be about to join.
	// On a busy server, larger batches save more than this costs.
	for waiting := -1; waiting < len(b.jobs); runtime.Gosched() {
		waiting = len(b.jobs)
	}
	jobs := []job[T]{head}
	for waiting := true; waiting && len(jobs) < maxBatch; {
		select {
		case next := <-b.jobs:
			jobs = append(jobs, next)
		default:
			waiting = false
		}
	}
	items := make([]T, len(jobs))
	for i, job := range jobs {
		items[i] = job.item
	}
	ctx, cancel := context.WithTimeout(context.Background(), b.timeout)
	defer cancel()
	err := run(ctx, items)
	for _, job := range jobs {
		job.done <- err
	}
	if ctx.Err() != nil && isOutage(err) {
		// Those who came meanwhile have waited for the same database, and need not wait as long again.
		for range len(b.jobs) {
			(<-b.jobs).done <- err
		}
	}
}

// do returns the error of the batch that item ran in. If ctx ends first, the item may still run.
func (b *batcher[T]) do(ctx context.Context, item T) error {
	done := make(chan error, 1)
	select {
	case b.jobs <- job[T]{item, done}:
	case <-ctx.Done():
		return ctx.Err()
	case <-b.stop:
		return ErrUnavailable
	}
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	case <-b.stop:
		return ErrUnavailable
	}
}

func (b *batcher[T]) close() {
	close(b.stop)
	b.running.Wait()
}
