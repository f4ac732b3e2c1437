package agents

import (
	"slices"
	"strconv"
	"strings"

	"loadout/internal/model"
)

// naming says which server names an agent cannot be given.
type naming struct {
	// taken names are the agent's own, or belong to servers that it finds elsewhere.
	taken []string
	// separator stands between server and tool in a tool's name. If it is "_", then server a with
	// tool b_c cannot be told from server a_b with tool c.
	separator string
	// hiddenPrefix starts the names that the agent hides.
	hiddenPrefix string
	// short says that the agent cuts tool names at about 64 characters, server name included.
	short bool
}

const maxShortNameBytes = 32

// namedServer is a server with the name that the agent will know it by.
type namedServer struct {
	model.TaskServer
	name string
}

// assignNames keeps each ref as its server's name where that is safe, and otherwise finds a free one close to it.
func (r *rendering) assignNames(rules naming) []namedServer {
	// Assigning to __proto__ in JavaScript adds no key.
	used, refs, prefixes := map[string]bool{"__proto__": true}, map[string]bool{}, map[string]bool{}
	for _, name := range rules.taken {
		used[model.Fold(name)] = true
	}
	for _, server := range r.servers {
		ref := model.Fold(server.Ref)
		refs[ref] = true
		for _, prefix := range rules.prefixes(ref) {
			prefixes[prefix] = true
		}
	}
	named := make([]namedServer, len(r.servers))
	for i, server := range r.servers {
		name := server.Ref
		if used[model.Fold(name)] || !rules.allows(name, refs) {
			isFree := func(folded string) bool { return !used[folded] && !refs[folded] && !prefixes[folded] }
			name = rules.substitute(name, isFree)
			r.notef("%s is called %s here, because the agent cannot use that name or knows another server by it",
				server.Ref, name)
		}
		used[model.Fold(name)] = true
		named[i] = namedServer{server, name}
	}
	return named
}

func (n naming) allows(name string, refs map[string]bool) bool {
	if n.short && len(name) > maxShortNameBytes || n.hiddenPrefix != "" && strings.HasPrefix(name, n.hiddenPrefix) {
		return false
	}
	return !slices.ContainsFunc(n.prefixes(model.Fold(name)), func(prefix string) bool { return refs[prefix] })
}

// prefixes lists the server names that this one could be confused with: whatever stands before a separator in it.
func (n naming) prefixes(name string) []string {
	var prefixes []string
	for i := range len(name) {
		if n.separator != "" && strings.HasPrefix(name[i:], n.separator) {
			prefixes = append(prefixes, name[:i])
		}
	}
	return prefixes
}

// substitute returns a free name with no underscore, which makes it safe from every separator and prefix.
func (n naming) substitute(ref string, free func(string) bool) string {
	limit := model.MaxNameBytes
	if n.short {
		limit = maxShortNameBytes
	}
	base, suffix := strings.ReplaceAll(ref, "_", "-"), ""
	for attempt := 2; ; attempt++ {
		if name := base[:min(len(base), limit-len(suffix))] + suffix; free(model.Fold(name)) {
			return name
		}
		suffix = "-" + strconv.Itoa(attempt)
	}
}

func names(servers []namedServer) []string {
	all := make([]string, len(servers))
	for i, server := range servers {
		all[i] = server.name
	}
	return all
}
