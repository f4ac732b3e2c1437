package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const cancelledMethod = "notifications/cancelled"

// streamGrace is how long the stream that brought an answer has to end, which lets its connection be used again.
const streamGrace = time.Second

// handler takes what the other side sends of its own accord.
type handler interface {
	// handleRequest runs in a goroutine of its own. ctx ends if the request is cancelled.
	handleRequest(ctx context.Context, method string, params value) (value, error)
	// handleNotification takes the notifications in order, and before any answer that follows them.
	handleNotification(method string, params value)
}

// peer is one end of a JSON-RPC connection, to the editor or to a server.
type peer struct {
	conn    mcp.Connection
	handler handler
	// ctx ends with the connection, and its cause says why.
	ctx      context.Context
	end      context.CancelCauseFunc
	incoming queue

	mu        sync.Mutex
	lastID    int64
	awaited   map[string]chan *jsonrpc.Response
	answering map[jsonrpc.ID]context.CancelCauseFunc
	answers   sync.WaitGroup
}

func newPeer(ctx context.Context, h handler) *peer {
	p := &peer{
		handler: h, awaited: map[string]chan *jsonrpc.Response{}, answering: map[jsonrpc.ID]context.CancelCauseFunc{},
	}
	p.ctx, p.end = context.WithCancelCause(ctx)
	return p
}

// read takes messages until the connection fails, and returns why it did.
func (p *peer) read() error {
	for {
		message, err := p.conn.Read(p.ctx)
		if err != nil {
			return err
		}
		p.receive(message)
	}
}

func (p *peer) receive(message jsonrpc.Message) {
	switch message := message.(type) {
	case *jsonrpc.Response:
		p.deliver(message)
	case *jsonrpc.Request:
		switch params := value(message.Params); {
		case message.IsCall():
			p.serve(message.ID, message.Method, params)
		case message.Method == cancelledMethod:
			p.stopServing(membersOf(params))
		default:
			p.handler.handleNotification(message.Method, params)
		}
	}
}

// deliver takes "1" for the answer to request 1, as the official clients do.
func (p *peer) deliver(response *jsonrpc.Response) {
	key := fmt.Sprint(response.ID.Raw())
	p.mu.Lock()
	defer p.mu.Unlock()
	if answer, ok := p.awaited[key]; ok {
		delete(p.awaited, key)
		answer <- response
	}
}

// cancellation is the cause of a request that its sender has cancelled, in the sender's words.
type cancellation string

func (c cancellation) Error() string { return string(c) }

func (p *peer) serve(id jsonrpc.ID, method string, params value) {
	arrival := p.incoming.join()
	ctx, cancel := context.WithCancelCause(withTurn(p.ctx, arrival))
	p.mu.Lock()
	p.answering[id] = cancel
	p.mu.Unlock()
	p.answers.Go(func() {
		defer cancel(nil)
		result, err := p.handler.handleRequest(ctx, method, params)
		arrival.leave()
		p.mu.Lock()
		delete(p.answering, id)
		p.mu.Unlock()
		if ctx.Err() != nil {
			return // A cancelled request gets no answer.
		}
		response := &jsonrpc.Response{ID: id, Result: json.RawMessage(result)}
		if err != nil {
			response = &jsonrpc.Response{ID: id, Error: asRPCError(err)}
		}
		_ = p.conn.Write(p.ctx, response) // There is nobody else to tell.
	})
}

func (p *peer) stopServing(params map[string]value) {
	id, _ := decodeID(params["requestId"]) // No request has an ID that is none.
	p.mu.Lock()
	defer p.mu.Unlock()
	if cancel, ok := p.answering[id]; ok {
		cancel(cancellation(decode[string](params["reason"])))
	}
}

// call sends a request and waits for its answer. If ctx ends first, the other side is told.
func (p *peer) call(ctx context.Context, method string, params value) (value, error) {
	id, answer := p.expect()
	sending, abort := context.WithCancel(context.WithoutCancel(ctx))
	sent := make(chan struct{})
	go func() { // A command that has stopped reading must not hold up the caller.
		defer close(sent)
		defer turnOf(ctx).leave()
		turnOf(ctx).wait(p.ctx)
		request := &jsonrpc.Request{ID: id, Method: method, Params: json.RawMessage(params)}
		if err := p.conn.Write(sending, request); err != nil {
			p.deliver(&jsonrpc.Response{ID: id, Error: err})
		}
	}()
	select {
	case response := <-answer:
		time.AfterFunc(streamGrace, abort)
		return resultOf(response)
	case <-p.ctx.Done():
		abort()
		p.deliver(&jsonrpc.Response{ID: id, Error: context.Cause(p.ctx)})
		return resultOf(<-answer) // The other side may have answered before it went.
	case <-ctx.Done():
		abort()
		p.deliver(&jsonrpc.Response{ID: id})
		go func() {
			<-sent
			_ = p.notify(cancelledMethod, encode(object{"requestId": id.Raw(), "reason": context.Cause(ctx).Error()}))
		}()
		return nil, context.Cause(ctx)
	}
}

func (p *peer) expect() (jsonrpc.ID, <-chan *jsonrpc.Response) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastID++
	id, _ := jsonrpc.MakeID(float64(p.lastID)) // A number is an ID.
	answer := make(chan *jsonrpc.Response, 1)
	p.awaited[strconv.FormatInt(p.lastID, 10)] = answer
	return id, answer
}

func resultOf(response *jsonrpc.Response) (value, error) {
	if response.Error == nil && len(response.Result) == 0 {
		return nil, errors.New("its answer has neither a result nor an error")
	}
	return value(response.Result), response.Error
}

func (p *peer) notify(method string, params value) error {
	return p.conn.Write(p.ctx, &jsonrpc.Request{Method: method, Params: json.RawMessage(params)})
}

// asRPCError leaves an error of the other side as it is, with its code and data.
func asRPCError(err error) *jsonrpc.Error {
	if answered, ok := err.(*jsonrpc.Error); ok { //nolint:errorlint // One that is wrapped has more to say.
		return answered
	}
	return rpcErrorf(jsonrpc.CodeInternalError, "%v", err)
}

func rpcErrorf(code int64, format string, args ...any) *jsonrpc.Error {
	return &jsonrpc.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func hasCode(err error, code int64) bool {
	answered, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && answered.Code == code
}

var errNoMethod = rpcErrorf(jsonrpc.CodeMethodNotFound, "Method not found")
