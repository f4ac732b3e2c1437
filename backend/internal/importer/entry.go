package importer

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"loadout/internal/model"
)

// entry hands out the keys of one server in a client's file, and knows which were never asked for.
type entry struct {
	value
	// last holds the index of the last member of each spelling, which is the one that counts.
	last map[string]int
	used []bool
}

func newEntry(v value) *entry {
	e := &entry{value: v, last: make(map[string]int, len(v.children)), used: make([]bool, len(v.children))}
	for i, member := range v.children {
		e.last[spelling(member.key)] = i
	}
	return e
}

// take returns the first of the keys that has a value.
func (e *entry) take(keys ...string) value {
	for _, key := range keys {
		if i, ok := e.last[spelling(key)]; ok && e.children[i].kind != absent {
			e.used[i] = true
			return e.children[i]
		}
	}
	return value{}
}

// readEntry reads one server of any client. Their keys seldom clash, so one reader takes them all.
func (d *draft) readEntry(v value, dialect dialect) {
	d.dialect = dialect
	if v.kind != object {
		d.dropf("The entry", "it must be an object with a command or a url")
		return
	}
	e := newEntry(v)
	d.Server.Description = d.optional(e.take("description"))
	d.readTransport(e)
	d.readEnabled(e)
	d.readTimeout(e)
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
	enabled, disabled := e.take("enabled"), e.take("disabled")
	if enabled.isFalse() || disabled.isTrue() {
		d.Server.Enabled = new(false)
	}
	for _, flag := range []value{enabled, disabled} {
		if flag.kind != absent && !flag.isTrue() && !flag.isFalse() {
			d.disable(flag.key + " is neither true nor false, so the server is disabled until you decide.")
		}
	}
}

func (d *draft) readTimeout(e *entry) {
	timeout := e.take("startup_timeout_sec", "startup_timeout_ms")
	if timeout.kind == absent {
		return
	}
	seconds, err := strconv.ParseFloat(strings.ReplaceAll(timeout.text, "_", ""), 64)
	if strings.HasSuffix(spelling(timeout.key), "ms") {
		seconds /= 1000
	}
	if err != nil || !(seconds > 0) {
		d.dropf(timeout.key, "it must be a number above zero")
		return
	}
	d.Server.StartupTimeoutSeconds = int(math.Ceil(min(seconds, model.MaxStartupSeconds)))
	if seconds > model.MaxStartupSeconds {
		d.notef("startupTimeoutSeconds", noteConverted,
			"%s was lowered to the limit of %d seconds.", timeout.key, model.MaxStartupSeconds)
	}
}

const unfiltered = "The server is disabled because it would offer tools that the file switches off."

// readTools carries a client's tool filter over as an allow-list. Where Loadout cannot enforce the
// filter, the server is disabled rather than given tools that its owner had switched off.
func (d *draft) readTools(e *entry) {
	allow, deny := e.take("enabled_tools", "includeTools", "tools"), e.take("disabled_tools", "excludeTools")
	allowed, denied := d.texts(allow), model.SortedSet(d.texts(deny))
	hasAllowList := allow.kind == list && !slices.Contains(allowed, "*")
	switch {
	case !hasAllowList && len(denied) == 0:
	case d.Server.Transport == model.Stdio:
		d.dropf(cmp.Or(deny.key, allow.key),
			"only the gateway can filter tools, and a stdio server does not pass through it")
		d.disable(unfiltered + " Enable it if that is acceptable.")
	case !hasAllowList:
		d.dropf(deny.key, "Loadout lists the tools to allow, not those to refuse")
		d.disable(unfiltered + " Choose its tools after a connection test, then enable it.")
	default:
		for _, name := range model.SortedSet(allowed) {
			if _, refused := slices.BinarySearch(denied, name); !refused {
				d.Server.Tools = append(d.Server.Tools, model.ToolRule{Name: name})
			}
		}
		if len(d.Server.Tools) == 0 {
			d.disable(
				"The file allows none of this server's tools, so it is disabled: " +
					"in Loadout an empty list allows them all.")
		}
	}
}

// reasons says why a key is left out, by its spelling.
var reasons = map[string]string{
	"cwd":            "a server starts in the task's working folder, so make relative paths absolute",
	"envfile":        "Loadout reads no files, so add the file's variables as env rows",
	"timeout":        "the agent decides how long a tool call may take",
	"tooltimeoutsec": "the agent decides how long a tool call may take",
	"required":       "an environment, flow, profile or launch says which refs are required",
	"oauth":          "Loadout does not sign in with OAuth, so give the server a token in a header",
	"auth":           "Loadout does not sign in with OAuth, so give the server a token in a header",
	"headershelper":  "Loadout runs no command to make headers, so add them as rows",
	"alwaysallow":    "tool approvals stay with the agent",
	"autoapprove":    "tool approvals stay with the agent",
}

func (d *draft) noteLeftovers(e *entry) {
	for i, member := range e.children {
		key := spelling(member.key)
		switch {
		case e.used[i] || member.isEmpty() || isRemark(member.key) || key == "name" && member.text == d.SourceName:
		case e.last[key] != i:
			d.dropf(member.key, "the key is set again further down")
		case member.isFalse() && (key == "trust" || reasons[key] != ""):
		case key == "trust":
			d.notef("", noteUntrusted,
				"trust was left out: only a global admin can trust a server, and tool approvals stay with the agent.")
		default:
			noSetting := "Loadout has no such setting for a " + string(d.Server.Transport) + " server"
			d.dropf(member.key, "%s", cmp.Or(reasons[key], noSetting))
		}
	}
}
