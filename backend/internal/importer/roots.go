package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

var (
	// listKey matches the folded keys under which clients keep their servers, such as amp.mcpServers.
	listKey = lazyRegexp(`(?:^|\.)(?:mcp\.?|modelcontextprotocol)servers$|^contextservers$`)
	// foreignKey matches the settings whose entries have a command or a URL, and are no MCP servers.
	foreignKey = lazyRegexp(
		`lsp|hooks|formatter|statusline|terminal|^agentservers$|languageserver|^(?:tasks|launch|models|providers?)$`)
	// parkedKey matches the keys to which people move the servers that they do not want now.
	parkedKey = lazyRegexp(`(?i)disable|inactive|unused|archive|backup|example|optional|^[_/#]|(?:\b|_)old`)
	// serverAddress matches a URL that is likelier to be an MCP server's than another setting's.
	serverAddress = lazyRegexp(`(?i)mcp|/sse\b`)
)

// search finds the servers of one document.
type search struct {
	*file
	syntax syntax
	schema string
	// strays are servers under a key that no known client reads.
	strays []stray
	// listed is set once a list of servers is found, even an empty one.
	listed bool
	// alwaysAllows is set if a server has that key, which Cline and Roo Code write.
	alwaysAllows bool
}

type stray struct {
	*draft
	holder string
	parked bool
}

// findServers makes a draft of every server, wherever its format keeps them.
func (f *file) findServers(root document) error {
	if root.kind != object {
		return f.faultAt(root.offset, `the file must hold an object, such as {"mcpServers": {…}}`)
	}
	if isListing(root.value) {
		f.readListing(root.value)
		return nil
	}
	s := &search{file: f, syntax: root.syntax, schema: fmt.Sprintf("%.256s", root.get("$schema").text)}
	first := len(f.drafts)
	if isServer(root.value) && !slices.ContainsFunc(root.children, isList) {
		s.read(cmp.Or(root.get("name").text, "server"), root.value, "")
		return nil
	}
	if err := s.readSettings(root.value, place{isTop: true}); err != nil {
		return err
	}
	s.reviewStrays()
	return f.applySettings(f.drafts[first:], root.value)
}

// place is what the keys above some settings say of them.
type place struct {
	// isTop is set where clients look for "servers" and the like, which elsewhere could be anything.
	isTop  bool
	parked bool
}

func (s *search) readSettings(settings value, at place) error {
	s.declareInputs(settings)
	holder := fmt.Sprintf("%.80s", settings.key)
	for _, member := range settings.children {
		if len(s.drafts) > maxServers {
			return nil
		}
		if err := s.readSetting(member, holder, at); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) readSetting(member value, holder string, at place) error {
	if len(member.children) == 0 && !at.isTop {
		return nil
	}
	key := foldKey(member.key)
	parked := at.parked || parkedKey().MatchString(member.key)
	switch {
	case at.isTop && !parked && (isList(member) || key == "servers" && !isServer(member)):
		return s.readServers(member)
	case foreignKey().MatchString(key) && (!at.isTop || !isServer(member)):
	case !parked && (isList(member) || key == "extensions") && slices.ContainsFunc(member.children, isAnyEntry):
		return s.readServers(member)
	case at.isTop && holder == "" && key == "projects" && !isServer(member):
		return s.readProjects(member)
	case foldKey(holder) == "mcp" && !at.parked && (isServer(member) || member.has("enabled") && key != "timeout"):
		s.listed = true
		s.read(member.key, member, holder)
	case at.isTop && member.get("args").kind == list, // Its command may be misspelt.
		isServer(member) && (at.isTop || isSurelyServer(member, holder)):
		name := cmp.Or(member.key, member.get("name").text, "server")
		s.strays = append(s.strays, stray{s.read(name, member, holder), holder, at.parked})
	default:
		return s.readSettings(member, place{isTop: key == "mcp", parked: parked})
	}
	return nil
}

// readProjects reads the servers that Claude Code keeps for each folder in the user's own file.
func (s *search) readProjects(projects value) error {
	for _, project := range projects.children {
		first := len(s.drafts)
		if err := s.readSettings(project, place{}); err != nil {
			return err
		}
		for _, d := range s.drafts[first:] {
			d.notef("", noteDropped, "The file uses this server only in the folder %.200q.", project.key)
		}
		switchOff(s.drafts[first:], project)
	}
	return nil
}

func (s *search) readServers(servers value) error {
	if servers.kind == scalar {
		return s.faultAt(servers.offset, fmt.Sprintf("%.80s must map names to servers", servers.key))
	}
	s.listed = true
	s.alwaysAllows = slices.ContainsFunc(servers.children, func(entry value) bool { return entry.has("alwaysAllow") })
	named := map[string]*draft{}
	for _, entry := range servers.children {
		if servers.kind == list && isNamedEntry(entry) {
			entry = entry.children[0]
		}
		switch {
		case len(s.drafts) > maxServers:
			return nil
		case isListing(entry):
			s.readListing(entry)
		case isList(entry) && !isServer(entry) && entry.kind == object:
			// Instructions were pasted whole into a file that already had the key.
			if err := s.readServers(entry); err != nil {
				return err
			}
		case entry.kind == object || !isCommentKey(entry.key):
			if earlier := named[entry.key]; earlier != nil && servers.kind == object {
				earlier.disable("A later server of the same name takes this one's place, so it is disabled.")
			}
			name := cmp.Or(entry.key, entry.get("name").text, entry.get("uses").text)
			named[entry.key] = s.read(name, entry, servers.key)
		}
	}
	return nil
}

func (s *search) read(name string, entry value, holder string) *draft {
	d := s.add(name, "")
	d.client = s.clientOf(entry, holder)
	d.readEntry(entry)
	return d
}

// reviewStrays disables the servers that the file's client would not have started.
func (s *search) reviewStrays() {
	for _, found := range s.strays {
		switch {
		case found.parked || s.listed:
			found.disable("The file keeps this server outside its list of servers, so it is disabled.")
		case found.holder != "":
			found.notef("", noteCheck, "This was taken for an MCP server, though it stands under %.80q.", found.holder)
		}
	}
}

func isList(member value) bool { return listKey().MatchString(foldKey(member.key)) }

// isNamedEntry reports whether an item of a list is {name: server}, as in the front matter of Claude Code's agents.
func isNamedEntry(item value) bool {
	return len(item.members()) == 1 && item.children[0].key != "transport" && isServer(item.children[0])
}

func isAnyEntry(v value) bool {
	return isServer(v) || isServer(v.get("transport")) || isNamedEntry(v) || isBuiltIn(v.get("type").text)
}

// isServer tells a server from a setting such as Claude Code's statusLine, which also has a command.
func isServer(entry value) bool {
	word := transportWord(entry.get("type").text)
	if transports[word] != "" {
		return true
	}
	return word != "command" && slices.ContainsFunc(slices.Concat(commandKeys, addressKeys), func(key string) bool {
		address := entry.get(key)
		return address.kind == scalar || address.kind == list
	})
}

// isSurelyServer asks for more than isServer does, since much else that is deep in settings has a URL or a command.
func isSurelyServer(entry value, holder string) bool {
	word := transportWord(entry.get("type").text)
	holdsServerAddress := func(key string) bool { return serverAddress().MatchString(entry.get(key).text) }
	return serverAddress().MatchString(holder) || strings.Contains(foldKey(holder), "servers") ||
		word != "local" && transports[word] != "" || entry.has(commandKeys...) && entry.has("args", "env") ||
		slices.ContainsFunc(addressKeys, holdsServerAddress)
}

// isCommentKey reports whether a key is one of those that stand in for comments in JSON.
func isCommentKey(key string) bool {
	return strings.HasPrefix(key, "//") || strings.HasPrefix(key, "$") || foldKey(key) == "comment"
}
