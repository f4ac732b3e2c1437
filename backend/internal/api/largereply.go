package api

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"loadout/internal/budget"
	"loadout/internal/model"
)

const (
	// maxBufferedBytes is the largest reply that is encoded whole, and sent in one write.
	maxBufferedBytes = 64 << 10
	// sendTimeout is how long a client has to read a large reply.
	sendTimeout = 2 * time.Minute
	// unpaidTimeout is that for one which has no room, and cannot wait for it.
	unpaidTimeout = 2 * time.Second
)

var (
	errNotBuffered  = errors.New("the reply is too large to buffer")
	errPageTooLarge = errors.New("the page must be read again, with fewer items")
)

// replyBuffer takes a reply unless it is large.
type replyBuffer struct{ buffer *bytes.Buffer }

func (b replyBuffer) Write(p []byte) (int, error) {
	if b.buffer.Len()+len(p) > maxBufferedBytes {
		return 0, errNotBuffered
	}
	return b.buffer.Write(p)
}

func (b replyBuffer) WriteString(s string) (int, error) {
	if b.buffer.Len()+len(s) > maxBufferedBytes {
		return 0, errNotBuffered
	}
	return b.buffer.WriteString(s)
}

// stream sends a large reply as it is encoded. The budget pays for what that keeps alive until the client has read it.
func (r *request) stream(status int, contentType string, body any) error {
	if page, ok := body.(interface{ Fitting() (int, bool) }); ok && r.route.paged {
		if count, all := page.Fitting(); !all {
			r.pageSize = count
			return errPageTooLarge
		}
	}
	timeout := sendTimeout
	if err := r.payFor(body); err != nil {
		if r.Request.Method == http.MethodGet && status < http.StatusBadRequest {
			return err
		}
		timeout = unpaidTimeout // What the request changed must not be done twice, nor reported as refused.
	}
	if r.conn != nil {
		_ = r.conn.SetWriteDeadline(time.Now().Add(timeout)) // If it is closed, the write fails as well.
	}
	r.startReply(status, contentType)
	var out io.Writer = r.Writer
	for _, loan := range r.loans() {
		loan.OnStall(r.conn.Abort)
		out = progressWriter{out, loan}
	}
	buffered := bufio.NewWriterSize(out, maxBufferedBytes)
	if err := errors.Join(encode(buffered, body), buffered.Flush()); err != nil {
		r.conn.Abort() // So that a part cannot pass for the whole.
		return fmt.Errorf("%w: %w", errReplyCut, err)
	}
	return nil
}

// errReplyCut says that a reply was begun and not finished, so no other can be sent.
var errReplyCut = errors.New("the reply was cut short")

// payFor makes the request's account hold what a reply takes, and no longer what the handler took.
func (r *request) payFor(body any) error {
	var size int
	if encoded, ok := body.(encodedReply); ok {
		size = encoded.Size()
	} else if task, ok := body.(*model.Task); ok && task.Snapshot != nil {
		size = task.Snapshot.Weight()
	} else {
		size = model.SizeOf(body)
	}
	if r.account == nil {
		return budget.ShortageError{Bytes: size}
	}
	r.account.Loan().Shrink(size)
	return budget.Claim(r.ctx, size)
}

// loans returns those that the request holds while it sends its reply.
func (r *request) loans() (loans []*budget.Loan) {
	if r.bodyLoan != nil {
		loans = append(loans, r.bodyLoan)
	}
	if r.account != nil {
		loans = append(loans, r.account.Loan())
	}
	return loans
}

// progressWriter tells a loan each time that the client has taken more.
type progressWriter struct {
	to   io.Writer
	loan *budget.Loan
}

func (w progressWriter) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		var n int
		n, err = w.to.Write(p[written:min(written+maxBufferedBytes, len(p))])
		written += n
		w.loan.Progress()
	}
	return written, err
}
