package gateway

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"loadout/internal/model"
	"loadout/internal/tasks"
)

const (
	// recheckInterval, Admit's lag behind other replicas and cutGrace add up to less than a second.
	recheckInterval = 200 * time.Millisecond
	// recheckTimeout keeps a database that hangs from putting off every cut.
	recheckTimeout = 10 * time.Second
	// spareRequests go past a task's limit, so that it can still cancel its calls and answer their questions.
	spareRequests = 32
)

// openRequests knows the requests in progress on this replica, to limit them and to cut them when their task ends.
type openRequests struct {
	service *tasks.Service
	log     *slog.Logger
	memory  *memory

	mu         sync.Mutex
	byTask     map[string]*taskRequests
	rechecking bool
	closed     bool
}

// taskRequests are the open requests of one task.
type taskRequests struct {
	token     string
	exchanges map[*exchange]struct{}
	// spares is how many of those are spare.
	spares int
}

// add counts an exchange among its task's, and gives it a context that ends when it is cut.
func (o *openRequests) add(ctx context.Context, x *exchange) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	task := o.byTask[x.live.Task.ID]
	if task == nil {
		task = &taskRequests{token: x.live.Token, exchanges: map[*exchange]struct{}{}}
		o.byTask[x.live.Task.ID] = task
	}
	x.isSpare = len(task.exchanges)-task.spares >= model.MaxOpenRequests
	if x.isSpare && task.spares == spareRequests {
		return errTooManyRequests
	}
	if !x.holdRoute() {
		return errBusy
	}
	if x.isSpare {
		task.spares++
	}
	x.ctx, x.cancel = context.WithCancelCause(ctx)
	x.siblings = task
	task.exchanges[x] = struct{}{}
	if !o.rechecking {
		o.rechecking = true
		go o.recheck()
	}
	return nil
}

func (o *openRequests) remove(x *exchange) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(x.siblings.exchanges, x)
	x.backlog.Release()
	x.releaseRoute()
	if x.isSpare {
		x.siblings.spares--
	}
}

// recheck admits the tasks with open requests again and again, until there are none. A replica that cannot tell
// whether a task has ended cuts its requests too.
func (o *openRequests) recheck() {
	for heard := int64(0); ; {
		time.Sleep(recheckInterval)
		busy := o.busyTasks()
		if len(busy) == 0 {
			return
		}
		o.rebalance()
		before := heard
		heard = o.service.Revision()
		for _, task := range busy {
			if heard != before {
				o.hearCancellations(task)
			}
			ctx, cancel := context.WithTimeout(context.Background(), recheckTimeout)
			if live, err := o.service.Admit(ctx, task.token); err != nil {
				o.cutTask(task, nil, err)
			} else {
				o.recheckConnections(ctx, task, live)
			}
			cancel()
		}
	}
}

// busyTasks lists the tasks with open requests, and forgets the others.
func (o *openRequests) busyTasks() []*taskRequests {
	o.mu.Lock()
	defer o.mu.Unlock()
	busy := make([]*taskRequests, 0, len(o.byTask))
	for id, task := range o.byTask {
		if len(task.exchanges) == 0 {
			delete(o.byTask, id)
		} else {
			busy = append(busy, task)
		}
	}
	o.rechecking = len(busy) > 0
	return busy
}

// recheckConnections cuts the task's requests to the servers whose connection it may no longer use.
func (o *openRequests) recheckConnections(ctx context.Context, task *taskRequests, live *tasks.Live) {
	bearers := map[*bearer]bool{}
	o.mu.Lock()
	for x := range task.exchanges {
		if bearer := x.route.credentials.expiring(); bearer != nil {
			bearers[bearer] = true
		}
	}
	o.mu.Unlock()
	for bearer := range bearers {
		if err := bearer.admit(ctx, live.Task); err != nil {
			o.cutTask(task, bearer, err)
		}
	}
}

// cutTask cuts the task's requests that have a bearer or, given nil, all of them.
func (o *openRequests) cutTask(task *taskRequests, only *bearer, err error) {
	cause := diagnose(context.Background(), o.log, err)
	o.mu.Lock()
	defer o.mu.Unlock()
	for x := range task.exchanges {
		if only == nil || x.route.credentials.expiring() == only {
			x.cut(cause)
		}
	}
}

// cutOne cuts an exchange, unless it has ended and its connection may be serving another.
func (o *openRequests) cutOne(x *exchange, cause *failure) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, open := x.siblings.exchanges[x]; open {
		x.cut(cause)
	}
}

// markEndless notes that the exchange is a stream for closeStreams to end.
func (o *openRequests) markEndless(x *exchange) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		return errShuttingDown
	}
	x.isEndless = true
	return nil
}

func (o *openRequests) closeStreams() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	for _, task := range o.byTask {
		for x := range task.exchanges {
			if x.isEndless {
				x.cut(errShuttingDown)
			}
		}
	}
}
