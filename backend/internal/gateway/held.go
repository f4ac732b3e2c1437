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

// buffers has the buffers for tiny and small replies. The spare byte finds out whether a message goes on.
var buffers = map[int]*sync.Pool{tinyBytes + 1: {}, smallBytes + 1: {}}

// held is as much of a message as is in memory, with the room that it takes. A quiet stream holds none.
type held struct {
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
func (m *held) fill(ctx context.Context, from supervisor, source io.Reader, limit int) (whole bool, err error) {
	for len(m.data) <= limit {
		if len(m.data) == cap(m.data) {
			if err := m.extend(ctx, from); err != nil {
				return false, err
			}
		}
		n, err := source.Read(m.data[len(m.data):cap(m.data)])
		m.data = m.data[:len(m.data)+n]
		m.advance(len(m.data), n)
		if errors.Is(err, io.EOF) {
			return len(m.data) <= limit, nil
		} else if err != nil {
			return false, err
		}
	}
	return false, nil
}

// extend makes room in a few big steps, which leave less garbage than doubling.
func (m *held) extend(ctx context.Context, from supervisor) error {
	most := model.MaxMessageBytes
	if m.length >= int64(max(1, len(m.data))) {
		most = int(min(m.length, model.MaxMessageBytes))
	}
	var size int
	switch filled := len(m.data); {
	case filled == 0 && m.length <= tinyBytes:
		size = tinyBytes
	case filled <= smallBytes:
		size = smallBytes
	default:
		size = 4 * (filled - 1)
	}
	if !m.isReply || size > smallBytes {
		size = min(size, most)
	}
	if err := m.lend(ctx, from, size, most); err != nil {
		return err
	}
	var pooled *[]byte
	if m.isReply && size <= smallBytes {
		if pooled, _ = buffers[size+1].Get().(*[]byte); pooled == nil {
			pooled = new(make([]byte, 0, size+1))
		}
		m.replace(append(*pooled, m.data...))
	} else {
		m.replace(append(make([]byte, 0, size+1), m.data...))
	}
	m.pooled = pooled
	return nil
}

// lend gets the room for size bytes, of a message that may come to most.
func (m *held) lend(ctx context.Context, from supervisor, size, most int) error {
	switch {
	case size > smallBytes && !m.isLarge:
		small := m.loan
		defer small.Release()
		m.loan, m.isLarge = from.newLoan(largeRoom, most), true
	case size > tinyBytes && m.loan == nil:
		m.loan = from.newLoan(smallRoom, size)
	case m.loan == nil:
		return nil
	}
	if !m.isReply {
		return m.loan.Grow(ctx, size) // Nothing piles up behind a request that has not been sent.
	}
	return from.grow(ctx, m.loan, size)
}

// advance notes that n more bytes have been read or written, which makes total.
func (m *held) advance(total, n int) {
	if m.loan != nil && total/progressBytes != (total-n)/progressBytes {
		m.loan.Progress()
	}
}

// keep holds an edited message in the place of the one that was read.
func (m *held) keep(ctx context.Context, from supervisor, edited []byte) error {
	if len(edited) == 0 || len(m.data) > 0 && &edited[0] == &m.data[0] {
		return nil
	}
	// A message that has grown by a little is not made to wait for that.
	fits := len(edited) <= cap(m.data)+tinyBytes
	m.replace(edited)
	if fits {
		return nil
	}
	return m.lend(ctx, from, len(edited), len(edited))
}

func (m *held) replace(data []byte) {
	if m.pooled != nil {
		buffers[cap(*m.pooled)].Put(m.pooled)
	}
	m.data, m.pooled = data, nil
}

func (m *held) release() {
	m.replace(nil)
	m.loan.Release()
	*m = held{}
}
