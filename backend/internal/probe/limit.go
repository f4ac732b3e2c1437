package probe

import (
	"fmt"
	"io"

	"loadout/internal/model"
)

// limitedReader reads from the server, and fails the session once all that it has sent is past the limit.
type limitedReader struct {
	source  io.Reader
	session *session
}

func (r limitedReader) Read(buffer []byte) (int, error) {
	n, err := r.source.Read(buffer)
	if r.session.received.Add(int64(n)) > model.MaxMessageBytes {
		return 0, r.session.fail(tooLarge(fmt.Sprintf("%d MiB", model.MaxMessageBytes>>20)))
	}
	return n, err
}
