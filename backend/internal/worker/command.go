package worker

import (
	"encoding/json"
	"net/http"
	"path"
	"strings"
	"time"

	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/subprocess"
)

// These stand for a process's home and the folder that it starts in, until it has them.
const (
	anyHome      = "/.loadout-home"
	anyWorkspace = anyHome + "/workspace"
)

// Connect fills in a server for a worker or a test, where the task's folder is an empty one.
func Connect(server *model.ResolvedServer, values credential.Values) (model.Connection, error) {
	getenv := values.Host
	values.Dir, values.Host = path.Join(anyHome, ".secrets"), func(name string) string {
		if name == model.WorkspaceVariable {
			return anyWorkspace
		}
		return getenv(name)
	}
	conn, err := credential.ConnectServer(server, values)
	if server.Transport == model.Stdio {
		conn.Dir = subprocess.InFolder(anyWorkspace, conn.Dir)
		inherited := subprocess.InheritedCredentials()
		conn.Credentials, conn.Sensitive = append(conn.Credentials, inherited...), append(conn.Sensitive, inherited...)
		for _, pin := range server.Secrets {
			conn.Versions = append(conn.Versions, pin.VersionID)
		}
	}
	return conn, err
}

// Command is a stdio server as a worker is told it. It holds credentials, so it is never stored or logged.
type Command struct {
	// Ref is its name in messages, and Server the key of the saved server that it comes from.
	Ref, Server string

	Program string
	Args    []string
	Env     []model.Pair
	Dir     string
	Files   []model.TaskFile
	Timeout time.Duration
	// Direct says that it is only being tested here.
	Direct                 bool
	Sensitive, Credentials []string
	// Versions has the IDs of the secret versions that it holds.
	Versions []string

	// digest covers all of the above. A command that has nothing else can only use a process that is running.
	digest string
}

// NewCommand returns the command of a connection that Connect has made.
func NewCommand(ref, server string, conn *model.Connection) *Command {
	c := &Command{
		Ref: ref, Server: server, Program: conn.Command, Args: conn.Args, Env: conn.Env, Dir: conn.Dir,
		Files: conn.Files, Timeout: conn.Timeout, Direct: conn.Direct,
		Sensitive: conn.Sensitive, Credentials: conn.Credentials, Versions: conn.Versions,
	}
	c.digest = model.DigestOf(string(c.encode()))
	return c
}

// answerTimeout is how long a handshake may go unanswered before that counts as silence.
func (c *Command) answerTimeout() time.Duration { return c.Timeout / 3 }

func (c *Command) encode() []byte {
	encoded, _ := json.Marshal(c) // Strings and numbers always encode.
	return encoded
}

func (c *Command) connection() model.Connection {
	return model.Connection{
		Transport: model.Stdio, Command: c.Program, Args: c.Args, Env: c.Env, Dir: c.Dir, Files: c.Files,
		Timeout: c.Timeout, Direct: c.Direct, Sensitive: c.Sensitive, Credentials: c.Credentials,
	}
}

// inHome returns a connection with its home filled in.
func inHome(conn model.Connection, home string) model.Connection {
	fill := func(text string) string { return strings.ReplaceAll(text, anyHome, home) }
	filled := conn
	filled.Dir, filled.Args, filled.Env, filled.Files = fill(conn.Dir), nil, nil, nil
	for _, arg := range conn.Args {
		filled.Args = append(filled.Args, fill(arg))
	}
	for _, row := range conn.Env {
		filled.Env = append(filled.Env, model.Pair{Name: row.Name, Value: fill(row.Value)})
	}
	for _, file := range conn.Files {
		filled.Files = append(filled.Files, model.TaskFile{Path: fill(file.Path), Content: file.Content})
	}
	return filled
}

// ownerHeader tells a worker whose request it has: the task, project, environment and user, of which only the last may
// hold a space.
const ownerHeader = "Loadout-Owner"

// HeadersFor returns the headers with which a request to a worker is one task's.
func HeadersFor(task *model.Task) []model.Pair {
	owner := task.ID + " " + task.Project + " " + task.Environment + " " + task.User
	return []model.Pair{{Name: ownerHeader, Value: owner}}
}

func ownerOf(header http.Header) (owner model.ProcessOwner) {
	var rest string
	owner.TaskID, rest, _ = strings.Cut(header.Get(ownerHeader), " ")
	owner.Project, rest, _ = strings.Cut(rest, " ")
	owner.Environment, owner.User, _ = strings.Cut(rest, " ")
	return owner
}
