package importer

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"loadout/internal/model"
)

// namer hands out names that differ in more than letter case.
type namer struct {
	separator string
	// next holds, for each name that is taken, the last number tried after it.
	next map[string]int
}

func newNamer(separator string) *namer { return &namer{separator, map[string]int{}} }

func (n *namer) claim(name string) bool {
	if n.next[model.Fold(name)] > 0 {
		return false
	}
	n.next[model.Fold(name)] = 1
	return true
}

// distinct returns the name cut to length, with a number if it is taken.
func (n *namer) distinct(name string) string {
	if name = name[:min(len(name), model.MaxNameBytes)]; n.claim(name) {
		return name
	}
	const roomForNumber = 7
	stem := name[:min(len(name), model.MaxNameBytes-roomForNumber)]
	for key := model.Fold(stem); ; {
		n.next[key] = max(n.next[key], 1) + 1
		if numbered := stem + n.separator + strconv.Itoa(n.next[key]); n.claim(numbered) {
			return numbered
		}
	}
}

// unused is distinct for a name that must also avoid those that are in use elsewhere.
func (n *namer) unused(stem string, inUse func(name string) bool) string {
	for {
		if name := n.distinct(stem); !inUse(name) {
			return name
		}
	}
}

var (
	notInWord = lazyRegexp(`[^A-Za-z0-9_]+`)
	accents   = lazyRegexp(`[\x{300}-\x{36F}]`)
)

// slug joins the words of a text, without their accents.
func slug(text, separator string) string {
	text = accents().ReplaceAllString(norm.NFKD.String(text), "")
	return strings.Trim(notInWord().ReplaceAllString(text, separator), separator)
}

// nameServers lets valid names go first, so that no rename takes the name of another server.
func nameServers(drafts []*draft) {
	names := newNamer("-")
	var unnamed []*draft
	for _, d := range drafts {
		if !model.IsName(d.Server.Name) || !names.claim(d.Server.Name) {
			unnamed = append(unnamed, d)
		}
	}
	for _, d := range unnamed {
		d.Server.Name = names.distinct(cmp.Or(slug(d.Server.Name, "-"), "server"))
	}
	for _, d := range drafts {
		if d.Server.Name != d.SourceName {
			d.notef("name", noteRenamed,
				"%.80q was renamed %s: a name is 1 to %d letters, digits, '-' and '_', "+
					"and unique whatever the letter case.",
				d.SourceName, d.Server.Name, model.MaxNameBytes)
		}
	}
}

// variableFor names the host variable for a value that the source would prompt for.
func (f *file) variableFor(prompt string) string {
	if f.variables[prompt] == "" {
		name := strings.ToUpper(slug(strings.ReplaceAll(prompt, "_", " "), "_"))
		// A prompt called "path" or "user" does not mean the host's own.
		if !strings.Contains(name, "_") || name[0] <= '9' || model.IsSteeringVariable(name) {
			name = "MCP_" + name
		}
		f.variables[prompt] = f.variableNames.distinct(name)
	}
	return f.variables[prompt]
}

// hostVariableFor names the host variable that stands in where no secret can.
func hostVariableFor(server, slot string) string {
	return safeVariable(strings.ToUpper(secretStem(server, slot)))
}

// safeVariable gives a prefix to a name that is no variable's, or that already means something to programs.
func safeVariable(name string) string {
	if !model.IsVariable(name) || model.IsSteeringVariable(name) || name == model.WorkspaceVariable {
		return "MCP_" + name
	}
	return name
}

// secretStem names a secret after its server and its slot, but avoids github_github_token.
func secretStem(server, slot string) string {
	if !strings.HasPrefix(model.Fold(slot), model.Fold(server)+"_") {
		slot = server + "_" + slot
	}
	return cmp.Or(model.Fold(slug(slot, "_")), "secret")
}
