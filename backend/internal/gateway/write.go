package gateway

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"sync"
	"time"
)

// headerDelay is how long a stream's headers wait for its first event, so that a quick answer takes one write.
const headerDelay = time.Millisecond

// copyBuffer is half the usual size, because every open stream holds one.
type copyBuffer [16 << 10]byte

var copyBuffers = sync.Pool{New: func() any { return new(copyBuffer) }}

// writeResponse sends a response to the client. One of unknown length goes out as it is read.
// If the body fails, it aborts the handler: only a dropped connection tells the client that the reply is not whole.
func writeResponse(w http.ResponseWriter, response *http.Response) {
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	if err := copyBody(w, response); err != nil {
		panic(http.ErrAbortHandler)
	}
}

func copyBody(w http.ResponseWriter, response *http.Response) error {
	buffer := copyBuffers.Get().(*copyBuffer)
	defer copyBuffers.Put(buffer)
	streaming := response.ContentLength < 0
	for first := true; ; first = false {
		var (
			n       int
			readErr error
		)
		if first && streaming {
			n, readErr = readFlushingHeaders(w, response.Body, buffer[:])
		} else {
			n, readErr = response.Body.Read(buffer[:])
		}
		if n > 0 {
			if _, err := w.Write(buffer[:n]); err != nil {
				return err
			}
			if streaming {
				flush(w)
			}
		}
		if errors.Is(readErr, io.EOF) {
			return nil
		}
		if readErr != nil {
			return readErr
		}
	}
}

// readFlushingHeaders reads once, and meanwhile sends the headers if the stream is quiet.
func readFlushingHeaders(w http.ResponseWriter, body io.Reader, buffer []byte) (int, error) {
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
	return body.Read(buffer)
}

func flush(w http.ResponseWriter) {
	_ = http.NewResponseController(w).Flush() // A client that has gone cancels the request, which ends the body.
}
