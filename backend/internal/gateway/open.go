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
	// largeMessagesPerTask bounds the memory that one task's servers can take. Further messages wait for a slot.
	largeMessagesPerTask = 4
)

// openRequests knows the requests in progress on this replica, to limit them and to cut them when their task ends.
type openRequests struct {
	service *tasks.Service
	log     *slog.Logger

	mu         sync.Mutex
	byTask     map[string]*taskRequests
	rechecking bool
	closed     bool
}

// taskRequests are the open requests of one task.
type taskRequests struct {
	token     string
	exchanges map[*exchange]struct{}
	// largeSlots has an element for each large message that is being held.
	largeSlots chan struct{}
}

// add counts an exchange among its task's, and gives it a context that ends when it is cut.
func (o *openRequests) add(ctx context.Context, x *exchange, token string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	task := o.byTask[x.live.Task.ID]
	if task == nil {
		task = &taskRequests{
			token:      token,
			exchanges:  map[*exchange]struct{}{},
			largeSlots: make(chan struct{}, largeMessagesPerTask),
		}
		o.byTask[x.live.Task.ID] = task
	}
	if len(task.exchanges) >= model.MaxOpenRequests {
		return errTooManyRequests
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
}

// recheck admits the tasks with open requests again and again, until there are none. A replica that cannot tell
// whether a task has ended cuts its requests too.
func (o *openRequests) recheck() {
	for {
		time.Sleep(recheckInterval)
		busy := o.busyTasks()
		if len(busy) == 0 {
			return
		}
		for _, task := range busy {
			ctx, cancel := context.WithTimeout(context.Background(), recheckTimeout)
			if _, err := o.service.Admit(ctx, task.token); err != nil {
				o.cutTask(task, diagnose(context.Background(), o.log, err))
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

func (o *openRequests) cutTask(task *taskRequests, cause *failure) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for x := range task.exchanges {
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
