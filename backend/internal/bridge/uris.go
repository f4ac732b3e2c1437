package bridge

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"loadout/internal/model"
)

// uris leads each URI back to its server. One that only a single server has stays as it is, since URIs also stand in
// texts. One that several have is marked for each, as in file://loadout.docs//readme.md, so that what an editor
// remembers does not depend on who spoke first.
type uris struct {
	// shown has the folded refs of the servers that have shown each claim. templates are its keys that are prefixes.
	shown     map[claim][]string
	templates []claim
	// plain has the server for which the editor has got a claim unmarked. That holds until the bridge ends.
	plain map[claim]string
}

// claim is a URI, or the start that all the URIs of a template share.
type claim struct {
	text     string
	isPrefix bool
}

func claimOf(uri string) claim {
	text, _, isTemplate := strings.Cut(uri, "{")
	return claim{text, isTemplate}
}

func (c claim) covers(other claim) bool {
	return c == other || c.isPrefix && strings.HasPrefix(other.text, c.text)
}

func newURIs() *uris { return &uris{shown: map[claim][]string{}, plain: map[claim]string{}} }

const (
	markStart = ownName + "."
	// schemeMark keeps a marked web address from naming a host.
	schemeMark = ownName + "+"
)

// uriParts splits a URI or template into its scheme, what follows that, the ref of any mark, and the rest.
var uriParts = regexp.MustCompile(`(?s)^(?:([a-zA-Z][a-zA-Z0-9+.-]*)(:(?://)?))?(?:loadout\.([\w-]+)/)?(.*)$`)

// note records that a server has a URI or template.
func (u *uris) note(ref, uri string) {
	c, ref := claimOf(uri), model.Fold(ref)
	if c.isPrefix && u.shown[c] == nil {
		u.templates = append(u.templates, c)
	}
	if !slices.Contains(u.shown[c], ref) {
		u.shown[c] = append(u.shown[c], ref)
	}
}

// owners lists the servers that have some URI of a claim.
func (u *uris) owners(c claim) []string {
	refs, others := slices.Clone(u.shown[c]), slices.Values(u.templates)
	if c.isPrefix {
		others = maps.Keys(u.shown)
	}
	for other := range others {
		if other.covers(c) || c.covers(other) {
			refs = append(refs, u.shown[other]...)
		}
	}
	return model.SortedSet(refs)
}

// publish returns a server's URI, or its template for some, as the editor knows it.
func (u *uris) publish(ref, uri string) string {
	u.note(ref, uri)
	c, ref := claimOf(uri), model.Fold(ref)
	if owner, _ := unmark(uri); owner == "" && (u.plain[c] == ref || len(u.owners(c)) == 1) {
		u.plain[c] = ref
		return uri
	}
	return mark(ref, uri)
}

// keep is publish for a URI that must not be marked. It leads to the first server that gave it out.
func (u *uris) keep(ref, uri string) {
	if u.note(ref, uri); u.plain[claimOf(uri)] == "" {
		u.plain[claimOf(uri)] = model.Fold(ref)
	}
}

// resolve is the reverse of publish. It returns the servers that may have the URI, and the URI as they know it.
func (u *uris) resolve(uri string) (refs []string, own string) {
	if ref, own := unmark(uri); ref != "" {
		return []string{ref}, own
	}
	c := claimOf(uri)
	if ref := u.plain[c]; ref != "" {
		return []string{ref}, uri
	}
	for _, template := range u.templates {
		if ref := u.plain[template]; ref != "" && template.covers(c) {
			return []string{ref}, uri
		}
	}
	return u.owners(c), uri
}

// ofScheme lists the servers that have shown any URI with the scheme of this one.
func (u *uris) ofScheme(uri string) []string {
	scheme, _, _ := strings.Cut(uri, ":")
	return u.owners(claim{scheme + ":", true})
}

func mark(ref, uri string) string {
	parts := uriParts.FindStringSubmatch(uri)
	start, rest := parts[1]+parts[2], uri[len(parts[1]+parts[2]):]
	if isWebAddress(uri) || strings.HasPrefix(start, schemeMark) {
		start = schemeMark + start
	}
	return start + markStart + ref + "/" + rest
}

// unmark returns no ref for a URI without a mark.
func unmark(uri string) (ref, own string) {
	parts := uriParts.FindStringSubmatch(uri)
	return parts[3], strings.TrimPrefix(parts[1], schemeMark) + parts[2] + parts[4]
}

func isWebAddress(uri string) bool {
	return strings.HasPrefix(uri, "https://") || strings.HasPrefix(uri, "http://")
}
