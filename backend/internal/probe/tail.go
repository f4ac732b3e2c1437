package probe

import "sync"

// tailBytes is more than the longest escaped secret, so that something is left to show after redaction.
const tailBytes = 512 << 10

// tail keeps the end of a command's output, however much it writes.
type tail struct {
	mu   sync.Mutex
	kept []byte
	cut  bool
}

func (t *tail) Write(output []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, output...)
	if len(t.kept) > 2*tailBytes {
		t.kept, t.cut = append(t.kept[:0], t.kept[len(t.kept)-tailBytes:]...), true
	}
	return len(output), nil
}

// read returns what was kept, and whether something came before it.
func (t *tail) read() (output string, cut bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.kept), t.cut
}
