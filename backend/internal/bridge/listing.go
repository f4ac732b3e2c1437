package bridge

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"loadout/internal/model"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// listing is what is known of one list of one server. It outlasts a failure, so that an outage does not make an editor
// forget which tools its user has turned off or approved.
type listing struct {
	contents
	// err is why the last answer did not come.
	err error
	// asked counts the times that the list was wanted, and answered those that an answer has come for.
	asked, answered int
	isFetching      bool
	// isLate says that someone has stopped waiting for the fetch in progress.
	isLate bool
	retry  *backoff
}

// contents is one answer to a list.
type contents struct {
	items []item
	// omitted says why each of the other items is left out.
	omitted []string
}

func (c contents) equal(other contents) bool {
	return slices.Equal(c.omitted, other.omitted) &&
		slices.EqualFunc(c.items, other.items, func(a, b item) bool { return bytes.Equal(a.data, b.data) })
}

// describeOmitted words what is left out of a server's list, for the user.
func (c contents) describeOmitted(ref string, kind *list) string {
	const spelledOut = 5
	return fmt.Sprintf("%s has %s that editors would refuse, which only its maker can correct: %s",
		ref, model.Plural(len(c.omitted), kind.noun), model.FirstFew(c.omitted, spelledOut))
}

type item struct {
	id   string
	data value
}

// isLate needs the lock. It reports whether the server still owes a list that someone has stopped waiting for.
func (s *server) isLate() bool {
	return slices.ContainsFunc(lists, func(kind *list) bool { return s.listings[kind].isLate })
}

// relist needs the lock. It returns the count of answers at which the list will be newer than this call.
func (s *server) relist(kind *list) int {
	l := s.listings[kind]
	l.asked++
	if l.err != nil {
		l.retry.wake()
	}
	if !l.isFetching {
		l.isFetching = true
		go s.fetchWhileWanted(kind, l)
	}
	return l.asked
}

// fetchWhileWanted is the only fetcher of a list, so answers are stored in order. Tools are wanted until they come.
func (s *server) fetchWhileWanted(kind *list, l *listing) {
	l.retry.reset()
	for {
		var ticket int
		s.bridge.locked(func() { ticket = l.asked })
		fetched, err := s.fetch(kind)
		var isNews, isWanted, isFailing, omitsOthers bool
		s.bridge.update(func() {
			if isNews = (err == nil) != (l.err == nil); err == nil {
				isNews = isNews || l.isLate && (l.answered == 0 || !fetched.equal(l.contents))
				omitsOthers = len(fetched.omitted) > 0 && !slices.Equal(fetched.omitted, l.omitted)
				l.contents = fetched
			}
			l.err, l.answered, l.isLate = err, ticket, false
			isWanted, isFailing = l.asked > ticket, err != nil && kind == tools && s.ctx.Err() == nil
			l.isFetching = isWanted || isFailing
		})
		if omitsOthers {
			s.bridge.Logf("%s", fetched.describeOmitted(s.Ref, kind))
		}
		if isNews {
			s.bridge.announce(kind)
		}
		if !isWanted && (!isFailing || !l.retry.pause(s.ctx)) {
			return
		}
	}
}

// fetch gets all the pages of a list.
func (s *server) fetch(kind *list) (all contents, _ error) {
	timeout := s.Connection.Timeout
	ctx, cancel := context.WithTimeoutCause(s.ctx, timeout, errTimeout(timeout))
	defer cancel()
	params, seen, size := emptyObject, map[string]bool{}, 0
	for {
		result, err := s.request(ctx, kind.method, params)
		if hasCode(err, jsonrpc.CodeMethodNotFound) {
			return all, nil
		} else if err != nil {
			return all, err
		}
		if size += len(result); size > maxMessageBytes {
			return all, errTooLarge
		}
		page := membersOf(result)
		for _, data := range decode[[]value](page[kind.key]) {
			if listed, err := s.readItem(kind, data); err == nil {
				all.items = append(all.items, listed)
			} else {
				all.omitted = append(all.omitted, err.Error())
			}
		}
		cursor := page["nextCursor"]
		if cursor.Kind() != '"' || seen[string(cursor)] {
			return all, nil
		}
		seen[string(cursor)], params = true, encode(object{"cursor": cursor})
	}
}

// definition returns a tool as the server lists it, or nil.
func (s *server) definition(ctx context.Context, name string) (tool value) {
	look := func() {
		items := s.listings[tools].items
		if i := slices.IndexFunc(items, func(i item) bool { return i.id == name }); i >= 0 {
			tool = items[i].data
		}
	}
	if s.bridge.locked(look); tool == nil {
		s.bridge.refresh(ctx, tools, []*server{s})
		s.bridge.locked(look)
	}
	return tool
}

func (s *server) readItem(kind *list, data value) (item, error) {
	id := path{kind.id}.text(data)
	if s.bridge.IsSingle {
		return item{id, data}, nil // It can spoil no other's list.
	} else if id == "" {
		return item{}, fmt.Errorf("one with no %s", kind.id)
	}
	data, err := repair(kind, data)
	if err != nil {
		return item{}, fmt.Errorf("%.80q (%.200s)", id, err.Error())
	}
	return item{id, data}, nil
}
