package importer

import (
	"cmp"
)

// entry hands out the keys of one server in a client's file, and knows which were never asked for.
type entry struct {
	value
	// last holds the index of the last member of each folded key, which is the one that counts.
	last map[string]int
	used []bool
}

func newEntry(v value) *entry {
	e := &entry{value: v, last: make(map[string]int, len(v.children)), used: make([]bool, len(v.children))}
	for i, member := range v.children {
		e.last[foldKey(member.key)] = i
	}
	return e
}

// take returns the first of the keys that has a value.
func (e *entry) take(keys ...string) value {
	for _, key := range keys {
		if i, ok := e.last[foldKey(key)]; ok && e.children[i].kind != absent {
			e.used[i] = true
			return e.children[i]
		}
	}
	return value{}
}

// readEntry reads one server of any client. Their keys seldom clash, so one reader takes them all.
func (d *draft) readEntry(v value) {
	if v.kind != object {
		d.dropf("The entry", "it must be an object with a command or a url")
		return
	}
	e := newEntry(flatten(v))
	d.Server.Description = d.optional(e.take("description"))
	d.declareUserVariables(e.take("customUserVars"))
	d.readTransport(e)
	d.readEnabled(e)
	d.readTimeouts(e)
	d.readTools(e)
	d.noteLeftovers(e)
}

func (d *draft) optional(v value) string {
	if v.kind == absent {
		return ""
	}
	text, _ := d.text(v.key, v)
	return text
}

func (d *draft) readEnabled(e *entry) {
	enabled, disabled := e.take("enabled", "isActive"), e.take("disabled")
	if enabled.isFalse() || disabled.isTrue() {
		d.Server.Enabled = new(false)
	}
	if e.take("sandboxEnabled").isTrue() {
		d.disable("The file runs this server in its editor's sandbox, which Loadout lacks, so it is disabled. " +
			"Enable it if that is acceptable.")
	}
	for _, flag := range []value{enabled, disabled} {
		if flag.kind != absent && !flag.isTrue() && !flag.isFalse() {
			d.disable(flag.key + " is neither true nor false, so the server is disabled until you decide.")
		}
	}
}

const noApprovals = "tool approvals stay with the agent"

// reasons says why a key is left out, by its folded form.
var reasons = map[string]string{
	"envfile":                  "whoever writes that file could steer a trusted server, so add its variables as rows",
	"required":                 "an environment, flow, profile or launch says which refs are required",
	"oauth":                    "only a remote server signs in through Loadout",
	"authprovidertype":         "Loadout does not use Google's credentials on a host, so sign in with an OAuth client",
	"headershelper":            "Loadout runs no command to make headers, so add them as rows",
	"alwaysallow":              noApprovals,
	"autoapprove":              noApprovals,
	"defaulttoolsapprovalmode": noApprovals,
	"uses":                     "it names a block on Continue's hub, so import that block's own YAML",
}

func (d *draft) noteLeftovers(e *entry) {
	for i, member := range e.children {
		key := foldKey(member.key)
		switch {
		case e.used[i] || member.isEmpty() || isCommentKey(member.key) || key == "name" && member.text == d.SourceName:
		case e.last[key] != i:
			d.dropf(member.key, "the key is set again further down")
		case member.isFalse() && (key == "trust" || reasons[key] != ""):
		case isToolFilter(key):
			d.tools.unenforceable = true
			d.dropf(member.key, "it seems to filter tools, in a form that Loadout does not read")
		case key == "trust":
			d.notef("", noteUntrusted,
				"trust was left out: only a global admin can trust a server, and tool approvals stay with the agent.")
		default:
			noSetting := "Loadout has no such setting for a " + string(d.Server.Transport) + " server"
			d.dropf(member.key, "%s", cmp.Or(reasons[key], noSetting))
		}
	}
}
