package gateway

import (
	"net/http"
	"runtime/metrics"
	"time"

	"loadout/internal/budget"
	"loadout/internal/model"
	"loadout/internal/upstream"
)

const (
	// requestBytes is about what any open request holds: two connections, their goroutines, and a message of tinyBytes.
	requestBytes = 40 << 10
	// backlogBytes is what more can pile up behind a request that is blocked.
	backlogBytes = upstream.StreamWindow + len(copyBuffer{})

	// A new request must leave callReserve to the messages of those that are open, and a stream must leave
	// streamReserve, so that streams never keep out calls.
	callReserve   = 2 << 20
	streamReserve = 4 << 20

	// Open requests get what the rest of the process leaves of liveCeiling, within these bounds. So a replica holds
	// thousands of streams while its caches have room, and gives some up rather than pass 512 MB.
	minOpenBytes = 32 << 20
	maxOpenBytes = 256 << 20
	liveCeiling  = 300 << 20

	// Of the room for large messages, each share leaves one of the largest size to the others in the next share up.
	largest     = model.MaxMessageBytes
	serverShare = largest + 6<<20
	taskShare   = serverShare + largest
	userShare   = taskShare + largest
	hostShare   = userShare + largest
	largeBytes  = hostShare + largest

	// uploadWait leaves a request that has waited for room time to arrive within the HTTP server's read timeout.
	uploadWait = 15 * time.Second
	replyWait  = time.Minute
	// progressBytes is how much of a message must move within stallLimit for it to keep room that others need.
	progressBytes = 1 << 20
)

// stallLimit is how long a message may stand still while another waits for its room. Tests shorten it.
var stallLimit = 10 * time.Second

// memory is all that the gateway may hold for its requests. Each share leaves room for those outside it.
type memory struct {
	// open has the open requests and their small messages, which so never wait behind large ones.
	// Its holders are a user, a task and an upstream host.
	open *budget.Budget
	// large has the messages over smallBytes. It has one more holder: a server of a task.
	large *budget.Budget
	// scratch has the large messages that are being parsed or edited, which takes up to three copies for a moment.
	// Its holder is a user.
	scratch *budget.Budget

	// These belong to adjust.
	openBytes, lastUsed int
	lastCycle           uint64
}

func newMemory() *memory {
	return &memory{
		open: budget.New(budget.Config{
			Size:   maxOpenBytes,
			Shares: []int{maxOpenBytes / 8 * 7, maxOpenBytes / 2, maxOpenBytes / 16 * 15},
			Wait:   replyWait, Stall: stallLimit,
		}),
		large: budget.New(budget.Config{
			Size:   largeBytes,
			Shares: []int{userShare, taskShare, hostShare, serverShare},
			Wait:   replyWait, Stall: stallLimit,
		}),
		scratch: budget.New(budget.Config{
			Size: largest, Shares: []int{largest / 2}, Wait: replyWait, Stall: stallLimit,
		}),
		openBytes: maxOpenBytes,
	}
}

// adjust sizes the budgets by the last garbage collection, and returns how much open requests must give up.
func (m *memory) adjust() (excess int) {
	samples := []metrics.Sample{
		{Name: "/gc/cycles/total:gc-cycles"},
		{Name: "/gc/heap/live:bytes"},
		{Name: "/memory/classes/heap/stacks:bytes"},
	}
	metrics.Read(samples)
	used, before := m.open.Used(), m.openBytes
	if cycle := samples[0].Value.Uint64(); cycle != m.lastCycle {
		// The collection ran at some time since the last look.
		rest := int(samples[1].Value.Uint64()+samples[2].Value.Uint64()) - max(used, m.lastUsed)
		m.lastCycle, m.openBytes = cycle, min(max(liveCeiling-rest, minOpenBytes), maxOpenBytes)
		m.open.Resize(m.openBytes)
	}
	m.lastUsed = used
	// Large messages come faster than a collection can notice, so a crowded replica lets in fewer.
	if used > m.openBytes/2 {
		m.large.Resize(largeBytes / 2)
	} else {
		m.large.Resize(largeBytes)
	}
	// A user or a host may now hold more than its share, and so all that is meant for the others.
	if used > m.openBytes || m.openBytes < before && used > m.openBytes/8*7 {
		return used - m.openBytes/16*13
	}
	return 0
}

// headerBytes estimates what parsed headers hold beyond the usual, which requestBytes covers.
func headerBytes(header http.Header) int {
	const usual, perLine = 4 << 10, 128
	size := 0
	for name, values := range header {
		for _, value := range values {
			size += perLine + len(name) + len(value)
		}
	}
	return max(0, size-usual)
}
