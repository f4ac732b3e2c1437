package bridge

import (
	"bytes"
	"context"
	"slices"
	"time"
)

// refreshWait is how long a server may hold up a list before its last answer stands in.
const refreshWait = time.Second

// list is a kind of thing that servers list.
type list struct {
	method, key, noun string
	capability        string
	// changed is the notification that says to list them again, if there is one.
	changed string
	// id is the member that identifies an item.
	id string
}

var (
	tools = &list{
		method: "tools/list", key: "tools", noun: "tool", id: "name",
		capability: "tools", changed: "notifications/tools/list_changed",
	}
	prompts = &list{
		method: "prompts/list", key: "prompts", noun: "prompt", id: "name",
		capability: "prompts", changed: "notifications/prompts/list_changed",
	}
	resources = &list{
		method: "resources/list", key: "resources", noun: "resource", id: "uri",
		capability: "resources", changed: "notifications/resources/list_changed",
	}
	templates = &list{
		method: "resources/templates/list", key: "resourceTemplates", noun: "resource template", id: "uriTemplate",
		capability: "resources", changed: resources.changed,
	}
	jobs = &list{method: "tasks/list", key: "tasks", noun: "task", id: "taskId", capability: "tasks"}

	lists = []*list{tools, prompts, resources, templates, jobs}
)

// appPaths lead to the URI of the page that shows a tool's result.
var appPaths = []path{{"_meta", "ui", "resourceUri"}, {"_meta", "ui/resourceUri"}}

// list answers the editor, in one page.
func (b *Bridge) list(ctx context.Context, kind *list) value {
	b.locked(func() { b.isCurrent[kind] = true })
	items := b.join(ctx, kind)
	if kind == tools {
		b.locked(func() { items = append(b.statusTools(), items...) })
	}
	return encode(object{kind.key: items})
}

// join asks every server for a list, and returns all their items as the editor is to know them.
func (b *Bridge) join(ctx context.Context, kind *list) []value {
	servers := b.offered()
	b.refresh(ctx, kind, servers)
	b.mu.Lock()
	defer b.mu.Unlock()
	if kind == resources || kind == templates {
		for _, s := range servers {
			for _, item := range s.listings[kind].items {
				b.uris.note(s.Ref, item.id)
			}
		}
	}
	var joined []value
	names, named := b.namer(), map[string]target{}
	for _, s := range servers {
		for _, item := range s.listings[kind].items {
			if !b.IsSingle {
				item.data = b.publishItem(kind, target{s.Ref, item.id}, item.data, names, named)
			}
			if item.data != nil {
				joined = append(joined, item.data)
			}
		}
	}
	b.named[kind] = named
	return joined
}

// publishItem needs the lock. It returns nil for an item whose name is taken, as when a server lists it twice.
func (b *Bridge) publishItem(kind *list, own target, item value, names namer, named map[string]target) value {
	publishURI := func(uri string) string { return b.uris.publish(own.ref, uri) }
	switch kind {
	case resources, templates:
		return path{kind.id}.editText(item, publishURI)
	case jobs:
		return jobPath.setText(item, qualify(own.ref, own.name))
	}
	name := names.name(own)
	if _, isTaken := named[name]; isTaken {
		return nil
	}
	named[name] = own
	if b.StrictNames && (path{"description"}).text(item) == "" {
		item = with(item, object{"description": own.name})
	}
	if bytes.Contains(item, []byte("resourceUri")) {
		for _, at := range appPaths {
			item = at.editText(item, publishURI)
		}
	}
	return namePath.setText(item, name)
}

// refresh has the servers that are up list again, and waits for those that do not keep the others waiting.
func (b *Bridge) refresh(ctx context.Context, kind *list, servers []*server) {
	turnOf(ctx).leave()
	tickets := map[*listing]int{}
	timeout := refreshWait
	b.locked(func() {
		for _, s := range servers {
			if l := s.listings[kind]; s.session.isOpen() && s.session.offers(kind.capability) {
				if tickets[l] = s.relist(kind); l.answered == 0 {
					timeout = firstWait
				}
				l.isLate = l.isLate || s.isLate()
			}
		}
	})
	if len(servers) == 1 {
		timeout = max(timeout, servers[0].Connection.Timeout)
	}
	b.awaitFor(ctx, timeout, func() bool {
		for l, ticket := range tickets {
			if l.answered < ticket && !l.isLate {
				return false
			}
		}
		return true
	})
	b.locked(func() {
		for l, ticket := range tickets {
			l.isLate = l.isLate || l.answered < ticket
		}
	})
}

// announce tells the editor that some lists have changed, if it believes that it knows them.
func (b *Bridge) announce(kinds ...*list) {
	var methods []string
	b.locked(func() {
		for _, kind := range kinds {
			if b.isCurrent[kind] && kind.changed != "" && !slices.Contains(methods, kind.changed) {
				methods = append(methods, kind.changed)
			}
			b.isCurrent[kind] = false
		}
	})
	for _, method := range methods {
		_ = b.editor.notify(method, nil) // If the editor has gone, its input ends too.
	}
}
