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

const shortName = 32

// namedServer is a server with the name that the agent will know it by.
type namedServer struct {
	model.TaskServer
	name string
}

// name keeps each ref as its server's name where that is safe, and otherwise finds a free one close to it.
func (r *rendering) name(rules naming) []namedServer {
	// Assigning to __proto__ in JavaScript adds no key.
	used, refs, stems := map[string]bool{"__proto__": true}, map[string]bool{}, map[string]bool{}
	for _, name := range rules.taken {
		used[model.Fold(name)] = true
	}
	for _, server := range r.servers {
		ref := model.Fold(server.Ref)
		refs[ref] = true
		for _, stem := range rules.stems(ref) {
			stems[stem] = true
		}
	}
	named := make([]namedServer, len(r.servers))
	for i, server := range r.servers {
		name := server.Ref
		if used[model.Fold(name)] || !rules.allow(name, refs) {
			name = rules.substitute(name, func(folded string) bool { return !used[folded] && !refs[folded] && !stems[folded] })
			r.notef("%s is called %s here, because the agent cannot use that name or knows another server by it", server.Ref, name)
		}
		used[model.Fold(name)] = true
		named[i] = namedServer{server, name}
	}
	return named
}

func (n naming) allow(name string, refs map[string]bool) bool {
	if n.short && len(name) > shortName || n.hiddenPrefix != "" && strings.HasPrefix(name, n.hiddenPrefix) {
		return false
	}
	return !slices.ContainsFunc(n.stems(model.Fold(name)), func(stem string) bool { return refs[stem] })
}

// stems lists the server names that this one could be confused with: whatever stands before a separator in it.
func (n naming) stems(name string) []string {
	var stems []string
	for i := range len(name) {
		if n.separator != "" && strings.HasPrefix(name[i:], n.separator) {
			stems = append(stems, name[:i])
		}
	}
	return stems
}

// substitute returns a free name with no underscore, which makes it safe from every separator and prefix.
func (n naming) substitute(ref string, free func(string) bool) string {
	limit := model.MaxNameBytes
	if n.short {
		limit = shortName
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
