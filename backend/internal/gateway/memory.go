package gateway

import (
	"net/http"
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

	// A route of up to usualRouteBytes goes unpaid. One of over maxRouteBytes counts as that, so that it can be used.
	usualRouteBytes = 32 << 10
	maxRouteBytes   = 60 << 20

	// A new request must leave callReserve to the messages of those that are open, and a stream must leave
	// streamReserve, so that streams never keep out calls.
	callReserve   = 2 << 20
	streamReserve = 4 << 20

	// openBytes is for some 6,000 requests. The replica's pool gives fewer while its other parts are busy.
	openBytes = 256 << 20
	// scratchCopies is how many copies of a message parsing or editing it makes, for a moment.
	scratchCopies = 3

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
	// scratch has the copies of large messages that are being parsed or edited. Its holder is a user.
	scratch *budget.Budget
	pool    *budget.Pool
}

func newMemory(pool *budget.Pool) *memory {
	newBudget := func(size int, shares ...int) *budget.Budget {
		return budget.New(budget.Config{Size: size, Shares: shares, Wait: replyWait, Stall: stallLimit, Pool: pool})
	}
	return &memory{
		open:    newBudget(openBytes, openBytes/8*7, openBytes/2, openBytes/16*15),
		large:   newBudget(largeBytes, userShare, taskShare, hostShare, serverShare),
		scratch: newBudget(scratchCopies*largest, scratchCopies*largest/2),
		pool:    pool,
	}
}

// excess returns how much open requests must give up for the rest of the replica.
func (m *memory) excess() int { return min(m.pool.Shortage(), m.open.Used()-budget.OpenFloor) }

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
