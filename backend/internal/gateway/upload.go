package gateway

import (
	"errors"
	"io"
	"sync"
	"time"
)

// redirectWait is how long a large body that has been sent is kept, if its room is needed, in case of a redirect.
const redirectWait = time.Second

var errBodyGone = errors.New("the request was too large to keep for so long")

// upload is a large body on its way to the server. It is let go once it has been sent, since a tool may then work for
// half an hour. The transport reads it on goroutines of its own, and keeps its readers until the call ends.
type upload struct {
	mu             sync.Mutex
	body           buffer
	sent, answered bool
	// reader is the one that counts. An earlier one may go on after a redirect or a refusal.
	reader *uploadReader
}

// newUpload takes over a body. evict ends the call, if the body stalls before it is sent.
func newUpload(body buffer, evict func()) *upload {
	u := &upload{body: body}
	body.loan.OnStall(func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		if u.sent {
			u.body.release()
		} else if u.body.data != nil {
			evict()
		}
	})
	return u
}

// open is the request's GetBody.
func (u *upload) open() (io.ReadCloser, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.body.data == nil {
		return nil, errBodyGone
	}
	u.sent, u.reader = false, &uploadReader{upload: u}
	u.body.loan.SetPatience(stallLimit)
	return io.NopCloser(u.reader), nil
}

// keep gives a body that was refused the time that a new token may take. A nil upload is none.
func (u *upload) keep() {
	if u == nil {
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.body.data != nil {
		u.body.loan.SetPatience(stallLimit)
	}
}

// answer notes that the reply has begun. A server may still be reading then. A nil upload is none.
func (u *upload) answer() {
	if u == nil {
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.answered = true; u.sent {
		u.body.release()
	}
}

func (u *upload) release() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.body.release()
}

type uploadReader struct {
	*upload
	offset int
	ended  bool
}

func (r *uploadReader) Read(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended {
		return 0, io.EOF
	} else if r.body.data == nil {
		return 0, errBodyGone
	}
	n := copy(p, r.body.data[r.offset:])
	r.offset += n
	r.body.advance(r.offset, n)
	if r.ended = r.offset == len(r.body.data); r.ended && r == r.reader {
		r.sent = true
		r.body.loan.SetPatience(redirectWait)
		if r.answered {
			r.body.release()
		}
	}
	return n, nil
}
