package bridge

import (
	"regexp"
	"strings"

	"loadout/internal/model"
)

// uris has the ref of the server that owns each scheme: the first to have shown the editor a URI of it. That server's
// URIs stay as they are, since they also stand in texts and arguments. Another's are marked, as in
// file://loadout.docs//readme.md. Going by scheme covers templates, and resources that no list has.
type uris map[string]string

// uriParts splits a URI or template into its scheme, what follows that, the ref of any mark, and the rest.
var uriParts = regexp.MustCompile(`(?s)^(?:([a-zA-Z][a-zA-Z0-9+.-]*)(:(?://)?))?(?:loadout\.([\w-]+)/)?(.*)$`)

// publish returns a server's URI, or its template for some, as the editor knows it.
func (u uris) publish(ref, uri string) string {
	parts := uriParts.FindStringSubmatch(uri)
	scheme, start, isMarked := strings.ToLower(parts[1]), parts[1]+parts[2], parts[3] != ""
	ref = model.Fold(ref)
	if u[scheme] == "" {
		u[scheme] = ref
	}
	if u[scheme] == ref && !isMarked {
		return uri
	}
	return start + "loadout." + ref + "/" + uri[len(start):]
}

// resolve is the reverse of publish. The ref is empty if no server is known to have the URI.
func (u uris) resolve(uri string) target {
	parts := uriParts.FindStringSubmatch(uri)
	if ref := parts[3]; ref != "" {
		return target{ref, parts[1] + parts[2] + parts[4]}
	}
	return target{u[strings.ToLower(parts[1])], uri}
}

func isWebAddress(uri string) bool {
	return strings.HasPrefix(uri, "https://") || strings.HasPrefix(uri, "http://")
}
