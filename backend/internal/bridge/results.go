package bridge

import (
	"bytes"
	"strings"

	"loadout/internal/model"
)

// A job is what MCP calls a task: a request whose result is fetched later.
const jobStatusMethod = "notifications/tasks/status"

var (
	jobPath        = path{"taskId"}
	newJobPath     = path{"task", "taskId"}
	relatedJobPath = path{"_meta", "io.modelcontextprotocol/related-task", "taskId"}
	progressPath   = path{"progressToken"}

	contentsPath = path{"contents", each, "uri"}
	// linkPaths lead to the links and the embedded resources in a tool's result or a prompt.
	linkPaths = []path{
		{"content", each, "uri"}, {"content", each, "resource", "uri"},
		{"messages", each, "content", "uri"}, {"messages", each, "content", "resource", "uri"},
	}
)

// forEditor gives the URIs and IDs in a server's result the form in which they lead back to it.
func (b *Bridge) forEditor(s *server, result value) value {
	if b.IsSingle {
		return result
	}
	// Most results have neither, and are not read at all.
	if bytes.Contains(result, []byte(`"uri"`)) {
		result = contentsPath.editText(result, func(uri string) string { return b.publish(s, uri) })
		for _, at := range linkPaths {
			result = at.editText(result, func(uri string) string {
				if !isWebAddress(uri) {
					return b.publish(s, uri)
				}
				b.locked(func() { b.uris.keep(s.Ref, uri) })
				return uri // The editor may open it by itself.
			})
		}
	}
	if bytes.Contains(result, []byte(`"taskId"`)) {
		for _, at := range []path{jobPath, newJobPath, relatedJobPath} {
			result = at.editText(result, s.qualify)
		}
	}
	return result
}

// unmarkArguments gives a server its own URIs as it knows them, where a model has copied them into arguments.
func (s *server) unmarkArguments(params value) value {
	ref := model.Fold(s.Ref)
	if !bytes.Contains(params, []byte(markStart+ref)) {
		return params
	}
	unmarked := func(text string) string {
		if owner, uri := unmark(text); owner == ref && strings.Contains(uri, ":") {
			return uri
		}
		return text
	}
	for name := range membersOf(path{"arguments"}.get(params)) {
		params = path{"arguments", name}.editText(params, unmarked)
		params = path{"arguments", name, each}.editText(params, unmarked)
	}
	return params
}

func (b *Bridge) publish(s *server, uri string) string {
	b.locked(func() { uri = b.uris.publish(s.Ref, uri) })
	return uri
}

// qualify makes an ID of a server's choosing unique. No ref has a colon.
func qualify(ref, id string) string { return ref + ":" + id }

func (s *server) qualify(id string) string { return qualify(s.Ref, id) }

// unqualify returns the server whose ID this is, or nil, and the ID as that server knows it.
func (b *Bridge) unqualify(id string) (*server, string) {
	ref, own, _ := strings.Cut(id, ":")
	return b.serverOf(ref), own
}
