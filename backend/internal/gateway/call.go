package gateway

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"time"

	"loadout/internal/budget"
	"loadout/internal/model"
	"loadout/internal/tasks"
	"loadout/internal/upstream"
	"loadout/internal/wire"
)

// caller is the admitted task for which a route is called.
type caller struct {
	live *tasks.Live
	// ctx ends the request to the server. Its cause says why.
	ctx    context.Context
	cancel context.CancelCauseFunc
	// spare says that the task has as many open requests as it may, so this one must not ask for an answer.
	spare bool
	coordinator
}

// coordinator is what a call shares with the other calls on its replica. An exchange is one.
type coordinator interface {
	// markEndless is run before a stream is opened that no answer will end. Its error refuses the request.
	markEndless() error

	// charge takes room that is held to the end of the call, and reports whether there was any.
	charge(bytes int) bool
	// newLoan returns an empty loan, which ends the call if it stalls. grow waits for room in it.
	newLoan(of room, limit int) *budget.Loan
	grow(ctx context.Context, loan *budget.Loan, size int) error
	// evict ends the call because its room is needed.
	evict()

	// await makes the call's request known to cancelRequest, which returns nil if it is not on this replica.
	await(request *cancellable)
	cancelRequest(name requestName) *cancellable
}

// call is one request on a route, and its reply. It lasts until the reply's body is closed, and is used by one
// goroutine at a time.
type call struct {
	caller
	route   *route
	request *http.Request
	started time.Time

	// deadline runs while the server owes an answer within a limit.
	deadline *time.Timer
	// due is when the tool timeout is up, if there is one.
	due time.Time

	// destination, header and body are what the server is sent.
	// The destination is the route's URL or, if legacy is set, the endpoint that a legacy server named.
	destination *url.URL
	legacy      bool
	header      http.Header
	body        buffer
	// endpoint is that of the legacy session to which the request or the stream belongs.
	endpoint string
	// upload has taken over the body, if that is large.
	upload  *upload
	isBatch bool
	// session is the server's own session ID, and cookies came with that or with the legacy endpoint.
	session string
	cookies upstream.Cookies
	// sessionKnown says that this replica will close the session when the task ends.
	sessionKnown bool
	auth         authorization

	// pending holds the client's messages that are neither answered nor logged yet.
	pending []wire.Request
	// timed are those of them that already wait in the call log.
	timed []wire.ID
	// message is the server's, while it is on its way. growth is how much longer redaction has made it, and described
	// how much the limits of its tools have.
	message           buffer
	growth, described int
	// cancellable is how a notification finds this call. cancels end the calls that this one names.
	cancellable cancellable
	cancels     []*time.Timer
	// upstreamBody is the server's own reply, once there is one.
	upstreamBody io.Closer
}

// call sends a task's request to the server, and returns the reply as the task may see it. Reading the body inspects
// it, and closing it ends the call. A refusal or failure is a reply too, which holds a JSON-RPC error.
//
// Of the request it uses the method, headers, query and body, and changes nothing.
func (r *route) call(from caller, request *http.Request) *http.Response {
	c := &call{caller: from, route: r, request: request, started: time.Now()}
	response, err := c.run()
	if err != nil {
		defer c.close()
		return c.fail(err)
	}
	return response
}

func (c *call) run() (*http.Response, error) {
	if err := c.readRequest(); err != nil {
		return nil, err
	}
	if err := c.openSession(); err != nil {
		return nil, err
	}
	if err := c.checkMessages(); err != nil {
		return nil, err
	}
	c.allowCancelling()
	c.cancelOthers()
	response, err := c.send()
	if err != nil {
		return nil, err
	}
	return c.receive(response)
}

// close may be called more than once.
func (c *call) close() {
	if c.upstreamBody != nil {
		_ = c.upstreamBody.Close() // Nothing more is read from it.
	}
	// Whatever else ends a call settles its messages, so these lost their client.
	c.settleAll(model.CallCancelled, "")
	c.message.release()
	c.body.release()
	if c.upload != nil {
		c.upload.release()
	}
	for _, timer := range c.cancels {
		timer.Reset(0)
	}
	c.cancel(nil)
}
