package probe

import (
	"fmt"
	"io"

	"loadout/internal/model"
)

// meter reads from the server, and fails the session once all that it has sent is past the limit.
type meter struct {
	source  io.Reader
	session *session
}

func (m meter) Read(buffer []byte) (int, error) {
	n, err := m.source.Read(buffer)
	if m.session.received.Add(int64(n)) > model.MaxMessageBytes {
		return 0, m.session.note(tooLarge(fmt.Sprintf("%d MiB", model.MaxMessageBytes>>20)))
	}
	return n, err
}
