package gateway

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"sync"
	"sync/atomic"

	"loadout/internal/wire"
)

// copyBuffer is half the usual size, because every reply that its client is slow to read holds one.
type copyBuffer [16 << 10]byte

var copyBuffers = sync.Pool{New: func() any { return new(copyBuffer) }}

// writeResponse sends the response to a request with the given method. One of unknown length goes out as it is read.
// If the body fails, it aborts the handler: only a dropped connection tells the client that the reply is not whole.
// It adds one to waits before and after each write.
func writeResponse(w http.ResponseWriter, method string, response *http.Response, waits *atomic.Uint32) {
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	var err error
	if response.ContentLength >= 0 {
		write := func(part []byte, _ bool) (int, error) { return w.Write(part) }
		for err == nil {
			err = copyPart(write, response.Body, waits)
		}
	} else {
		stream := newStreamWriter(w, response.Header.Get("Content-Type") == wire.StreamType, method == http.MethodGet)
		defer stream.stop()
		for err == nil {
			if err = await(response.Body); err == nil {
				err = copyPart(stream.write, response.Body, waits)
			}
		}
	}
	if !errors.Is(err, io.EOF) {
		panic(http.ErrAbortHandler)
	}
}

func copyPart(write func(part []byte, isLast bool) (int, error), body io.Reader, waits *atomic.Uint32) error {
	buffer := copyBuffers.Get().(*copyBuffer)
	defer copyBuffers.Put(buffer)
	n, err := body.Read(buffer[:])
	if n == 0 {
		return err
	}
	waits.Add(1)
	defer waits.Add(1)
	if _, err := write(buffer[:n], errors.Is(err, io.EOF)); err != nil {
		return err
	}
	return err
}

// await returns once a stream has something to read, so that a quiet one holds no buffer.
func await(body io.Reader) error {
	_, err := body.Read(nil)
	return err
}
