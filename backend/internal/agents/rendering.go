package agents

import (
	"cmp"
	"path"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"loadout/internal/model"
)

// rendering is one Setup in the making.
type rendering struct {
	*Setup
	dir     string
	host    Host
	servers []model.TaskServer
}

// object is a JSON object or a TOML table.
type object = map[string]any

// Process is the content of the file that "loadout stdio" reads.
type Process struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Cwd     string            `json:"cwd,omitempty"`
	Env     map[string]string `json:"env"`
	// Open is there in the place of the rest for a server that needs the folder in which the launcher starts.
	Open *model.TaskServer `json:"open,omitempty"`
}

// ProcessOf returns what starts a stdio server.
func ProcessOf(server model.TaskServer) Process {
	if len(server.OpenRows()) > 0 {
		return Process{Open: &server}
	}
	return Process{Command: server.Command, Args: server.Args, Cwd: server.Cwd, Env: rowValues(server.Env, verbatim)}
}

// StdioFile returns where a task's folder has the Process of a ref.
func StdioFile(dir, ref string) string { return path.Join(dir, "stdio", ref+".json") }

// stdioCommand returns the command line that starts a stdio server. Each agent expands, filters and shares
// a server's args and env in its own way, so no agent is shown them.
func (r *rendering) stdioCommand(server model.TaskServer, quote quoting) []string {
	file := r.write(StdioFile(r.dir, server.Ref), encode(ProcessOf(server)))
	return []string{quote(cmp.Or(r.host.Launcher, "loadout")), "stdio", quote(file)}
}

// entry returns the keys that most agents agree on.
func (r *rendering) entry(server model.TaskServer, quote, quoteHeader quoting) object {
	if server.Transport == model.Stdio {
		argv := r.stdioCommand(server, quote)
		return object{"command": argv[0], "args": argv[1:]}
	}
	return object{"type": server.Transport, "url": quote(server.URL), "headers": rowValues(server.Headers, quoteHeader)}
}

func rowValues(rows []model.TaskRow, quote quoting) map[string]string {
	byName := make(map[string]string, len(rows))
	for _, row := range rows {
		byName[row.Name] = quote(row.Value)
	}
	return byName
}

func (r *rendering) path(elements ...string) string {
	return path.Join(r.dir, path.Join(elements...))
}

// linkEntries links everything in the user's folder from into the private folder to, but for the named entries.
// An agent that is pointed at the copy keeps its login, history and the like.
func (r *rendering) linkEntries(from, to string, except ...string) {
	for _, name := range r.host.listDir(from) {
		if !slices.Contains(except, name) {
			r.Links = append(r.Links, Link{Path: path.Join(to, name), Target: path.Join(from, name)})
		}
	}
}

// linkHistory links a folder that the agent saves conversations in, so that they outlive the private folder.
func (r *rendering) linkHistory(from, to, name string) {
	if from != "" {
		r.Links = append(r.Links, Link{Path: path.Join(to, name), Target: path.Join(from, name), Create: true})
	}
}

// encoding keeps the escapes of JSON that is already encoded, since OpenCode's quoting rests on them.
var encoding = json.JoinOptions(
	json.Deterministic(true),
	jsontext.WithIndent("  "),
	jsontext.PreserveRawStrings(true),
	jsontext.AllowInvalidUTF8(true),
	jsontext.AllowDuplicateNames(true),
)

func encode(value any) string {
	text, _ := json.Marshal(value, encoding) // Only text, numbers and decoded JSON get here.
	return string(text) + "\n"
}
