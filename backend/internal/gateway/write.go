package gateway

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// headerDelay is how long a stream's headers wait for its first event, so that a quick answer takes one write.
const headerDelay = time.Millisecond

// copyBuffer is half the usual size, because every reply that its client is slow to read holds one.
type copyBuffer [16 << 10]byte

var copyBuffers = sync.Pool{New: func() any { return new(copyBuffer) }}

// writeResponse sends a response to the client. One of unknown length goes out as it is read.
// If the body fails, it aborts the handler: only a dropped connection tells the client that the reply is not whole.
// It adds one to waits before and after each write.
func writeResponse(w http.ResponseWriter, response *http.Response, waits *atomic.Uint32) {
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	if err := copyBody(w, response, waits); !errors.Is(err, io.EOF) {
		panic(http.ErrAbortHandler)
	}
}

// copyBody returns io.EOF at the end of the body.
func copyBody(w http.ResponseWriter, response *http.Response, waits *atomic.Uint32) (err error) {
	if response.ContentLength >= 0 {
		for err == nil {
			err = copyPart(w, response.Body, waits, false)
		}
		return err
	}
	for err = awaitFlushingHeaders(w, response.Body); err == nil; err = await(response.Body) {
		if err = copyPart(w, response.Body, waits, true); err != nil {
			break
		}
	}
	return err
}

func copyPart(w http.ResponseWriter, body io.Reader, waits *atomic.Uint32, streaming bool) error {
	buffer := copyBuffers.Get().(*copyBuffer)
	defer copyBuffers.Put(buffer)
	n, err := body.Read(buffer[:])
	if n == 0 {
		return err
	}
	waits.Add(1)
	defer waits.Add(1)
	if _, err := w.Write(buffer[:n]); err != nil {
		return err
	}
	if streaming {
		flush(w)
	}
	return err
}

// await returns once a stream has something to read, so that a quiet one holds no buffer.
func await(body io.Reader) error {
	_, err := body.Read(nil)
	return err
}

// awaitFlushingHeaders is await, and meanwhile sends the headers if the stream is quiet.
func awaitFlushingHeaders(w http.ResponseWriter, body io.Reader) error {
	var flushing sync.WaitGroup
	flushing.Add(1)
	timer := time.AfterFunc(headerDelay, func() {
		defer flushing.Done()
		flush(w)
	})
	defer func() {
		if !timer.Stop() {
			flushing.Wait()
		}
	}()
	return await(body)
}

func flush(w http.ResponseWriter) {
	_ = http.NewResponseController(w).Flush() // A client that has gone cancels the request, which ends the body.
}
