package store

import (
	"context"

	"loadout/internal/budget"
	"loadout/internal/model"
)

// DrawOn makes the caches, and the large values that are on their way into them, count towards a pool.
// It must come before any other use of the store.
func (s *Store) DrawOn(pool *budget.Pool) {
	const share, kinds = model.MaxConfigBytes, 3
	pool.AddCache(s.cachePool, budget.CacheFloor)
	s.cachePool.loads = budget.New(budget.Config{
		Size: kinds * share, Shares: []int{share}, Pool: pool,
		Wait: queryTimeout / 2, // The load needs the rest.
	})
}

// reserveLoad waits until there is memory to load a large value. Each kind has its own share, so that a snapshot does
// not wait behind projects, nor a transaction behind a load that needs its connection.
func (r Reader) reserveLoad(ctx context.Context, kind string, size int) (release func(), err error) {
	if r.store.cachePool.loads == nil {
		return func() {}, nil
	}
	if r.tx != nil {
		kind = "transaction"
	}
	loan := r.store.cachePool.loads.Loan(0, kind)
	if loan.Grow(ctx, min(size, model.MaxConfigBytes)) != nil {
		return nil, errNoRoomToLoad
	}
	return loan.Release, nil
}

var errNoRoomToLoad = model.Errorf(model.KindRateLimited, "busy",
	"Loadout has no room to load a large project or task while it is loading others. Try again shortly.")

// reserveConfig is reserveLoad for a project's configuration or, with no project, the platform's.
func (r Reader) reserveConfig(ctx context.Context, project string) (size int, release func(), err error) {
	const largeBytes = 2 << 20
	if size, err = configBytes(r.query(ctx), project); err != nil || size < largeBytes {
		return size, func() {}, err
	}
	release, err = r.reserveLoad(ctx, "configuration", size)
	return size, release, err
}

// reserveSnapshot reads a snapshot's row, and for a large one first calls reserveLoad.
func (r Reader) reserveSnapshot(ctx context.Context, digest string) (row *snapshotRow, release func(), err error) {
	const (
		ifSmall = "CASE WHEN octet_length(document) < 262144 THEN document ELSE '' END AS document"
		copies  = 4
	)
	read := func(document string) (*snapshotRow, error) {
		return one[snapshotRow](r.query(ctx).Select(document).Where("digest = ?", digest), "snapshot", digest)
	}
	if row, err = read(ifSmall); err != nil || row.Document != "" {
		return row, func() {}, err
	}
	if release, err = r.reserveLoad(ctx, "snapshot", copies*model.MaxSnapshotBytes); err != nil {
		return nil, nil, err
	}
	if row, err = read("document"); err != nil {
		release()
	}
	return row, release, err
}
