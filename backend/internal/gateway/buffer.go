package gateway

import (
	"context"
	"errors"
	"io"
	"sync"

	"loadout/internal/budget"
	"loadout/internal/model"
)

// A message of up to tinyBytes is part of its request's cost. One of up to smallBytes shares the requests' budget.
const (
	tinyBytes  = 4 << 10
	smallBytes = 64 << 10
)

// room names one of the gateway's budgets.
type room int

const (
	smallRoom room = iota
	largeRoom
	scratchRoom
)

// maxPooledBytes is the largest buffer that is used again. Without that, replies of 100 kB keep the collector running.
const maxPooledBytes = 16 * smallBytes

// bufferPools has the buffers for replies, by size. A spare byte in each finds out whether a message goes on.
var bufferPools = map[int]*sync.Pool{tinyBytes: {}, smallBytes: {}, 4 * smallBytes: {}, maxPooledBytes: {}}

// buffer is as much of a message as is in memory, with the room that it takes. A quiet stream holds none.
type buffer struct {
	data []byte
	// length is that of the whole message, if it is known and above zero.
	length int64
	// isReply allows pooled buffers, which nothing may refer to after release. pooled is the one in use.
	isReply bool
	pooled  *[]byte

	loan    *budget.Loan
	isLarge bool
}

// fill reads on until the message ends or passes limit, and reports whether it ended. It takes room as data arrives,
// so a message that stalls holds little.
func (b *buffer) fill(ctx context.Context, from coordinator, source io.Reader, limit int) (whole bool, err error) {
	for len(b.data) <= limit {
		if len(b.data) == cap(b.data) {
			if err := b.extend(ctx, from); err != nil {
				return false, err
			}
		}
		n, err := source.Read(b.data[len(b.data):cap(b.data)])
		b.data = b.data[:len(b.data)+n]
		b.advance(len(b.data), n)
		if errors.Is(err, io.EOF) {
			return len(b.data) <= limit, nil
		} else if err != nil {
			return false, err
		}
	}
	return false, nil
}

// extend makes room for more of the message.
func (b *buffer) extend(ctx context.Context, from coordinator) error {
	size, most := sizeFor(max(len(b.data), int(min(b.length, smallBytes)))), model.MaxMessageBytes
	if b.length >= int64(max(1, len(b.data))) {
		most = int(min(b.length, model.MaxMessageBytes))
	}
	if b.isReply && most <= maxPooledBytes {
		most = sizeFor(most)
	}
	size = min(size, most)
	if err := b.lend(ctx, from, size, most); err != nil {
		return err
	}
	if !b.isReply || size > maxPooledBytes {
		b.replace(append(make([]byte, 0, size+1), b.data...))
		return nil
	}
	pooled, _ := bufferPools[size].Get().(*[]byte)
	if pooled == nil {
		pooled = new(make([]byte, 0, size+1))
	}
	b.replace(append(*pooled, b.data...))
	b.pooled = pooled
	return nil
}

// sizeFor rounds a size up in a few big steps, which leave less garbage than doubling.
func sizeFor(bytes int) int {
	if bytes <= tinyBytes {
		return tinyBytes
	}
	size := smallBytes
	for size < bytes {
		size *= 4
	}
	return size
}

// lend gets the room for size bytes, of a message that may come to most.
func (b *buffer) lend(ctx context.Context, from coordinator, size, most int) error {
	switch {
	case size > smallBytes && !b.isLarge:
		small := b.loan
		defer small.Release()
		b.loan, b.isLarge = from.newLoan(largeRoom, most), true
	case size > tinyBytes && b.loan == nil:
		b.loan = from.newLoan(smallRoom, size)
	case b.loan == nil:
		return nil
	}
	if !b.isReply {
		return b.loan.Grow(ctx, size) // Nothing piles up behind a request that has not been sent.
	}
	return from.grow(ctx, b.loan, size)
}

// advance notes that n more bytes have been read or written, which makes total.
func (b *buffer) advance(total, n int) {
	if b.loan != nil && total/progressBytes != (total-n)/progressBytes {
		b.loan.Progress()
	}
}

// keep holds an edited message in the place of the one that was read.
func (b *buffer) keep(ctx context.Context, from coordinator, edited []byte) error {
	if len(edited) == 0 || len(b.data) > 0 && &edited[0] == &b.data[0] {
		return nil
	}
	// A message that has grown by a little is not made to wait for that.
	fits := len(edited) <= cap(b.data)+tinyBytes
	b.replace(edited)
	if fits {
		return nil
	}
	return b.lend(ctx, from, len(edited), len(edited))
}

func (b *buffer) replace(data []byte) {
	if b.pooled != nil {
		bufferPools[cap(*b.pooled)-1].Put(b.pooled)
	}
	b.data, b.pooled = data, nil
}

func (b *buffer) release() {
	b.replace(nil)
	b.loan.Release()
	*b = buffer{}
}
