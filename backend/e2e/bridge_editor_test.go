//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

const statusTool = "loadout_status"

// newHostingProject returns a project of an installation that hosts commands as the current user.
func newHostingProject(t *testing.T) (*execProject, *hosting) {
	t.Helper()
	h := startHosting(t, account{uid: os.Getuid(), owner: os.Getuid()})
	return newExecProject(t, h.Server), h
}

func directCommand(command string, args ...string) model.Definition {
	return model.Definition{Transport: model.Stdio, Command: command, Args: args}
}

// shellServer returns a direct server whose tool sh runs a script.
func shellServer() model.Definition { return directCommand("node", "-e", nodeShell) }

// offer sets the refs of the default environment, so that an editor's entry needs only the project.
func (p *execProject) offer(refs model.Refs) {
	p.t.Helper()
	p.admin.Must(http.StatusOK, "PUT "+p.path("/environments/default"), model.EnvironmentSpec{Name: "default", Refs: refs})
}

// bridge returns the command of an editor's entry.
func (p *execProject) bridge(args ...string) []string {
	return append([]string{servertest.Binary(p.t), "mcp", "--project", p.name}, args...)
}

// tasks lists the project's, newest first.
func (p *execProject) tasks() []model.Task {
	p.t.Helper()
	return opsList[model.Task](p.admin, "/tasks", "project="+p.name)
}

// runScript runs a client from the folder e2e, and decodes what it prints.
func (d *desk) runScript(seen any, script string, args ...string) {
	d.t.Helper()
	path := filepath.Join(servertest.Root(d.t), "e2e", script)
	result := d.run(d.command("node", append([]string{path}, args...)...))
	require.Zero(d.t, result.status, result.stderr)
	require.NoError(d.t, json.Unmarshal([]byte(result.stdout), seen), result.stderr)
}

// editor is the official Go client, with a bridge that it has started.
type editor struct {
	t       *testing.T
	session *mcp.ClientSession
	process *exec.Cmd
	input   io.Closer
	// changed has a value once the bridge has said that its tools have changed.
	changed chan struct{}
}

func openEditor(t *testing.T, d *desk, command []string) *editor {
	t.Helper()
	e := &editor{t: t, process: d.command(command[0], command[1:]...), changed: make(chan struct{}, 1)}
	input, err := e.process.StdinPipe()
	require.NoError(t, err)
	output, err := e.process.StdoutPipe()
	require.NoError(t, err)
	e.input, e.process.Stderr = input, t.Output()
	require.NoError(t, e.process.Start())
	t.Cleanup(func() { _ = e.process.Wait() }) // The test's context has killed it.

	client := mcp.NewClient(&mcp.Implementation{Name: "editor", Version: "1"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {
			select {
			case e.changed <- struct{}{}:
			default:
			}
		},
	})
	e.session, err = client.Connect(t.Context(), &mcp.IOTransport{Reader: output, Writer: input}, nil)
	require.NoError(t, err)
	return e
}

func (e *editor) tools() (names []string) {
	e.t.Helper()
	for tool, err := range e.session.Tools(e.t.Context(), nil) {
		require.NoError(e.t, err)
		names = append(names, tool.Name)
	}
	return names
}

// awaitTools returns once the list is as wanted: with each name, or without it if it follows a minus.
// Like an editor, it lists the tools again only when it is told to.
func (e *editor) awaitTools(want ...string) {
	e.t.Helper()
	for patience := time.After(time.Minute); ; {
		names := e.tools()
		if !slices.ContainsFunc(want, func(entry string) bool {
			name, unwanted := strings.CutPrefix(entry, "-")
			return slices.Contains(names, name) == unwanted
		}) {
			return
		}
		select {
		case <-e.changed:
		case <-patience:
			require.FailNow(e.t, "no change was announced", "want %v, last had %v, now %v", want, names, e.tools())
		}
	}
}

// call returns the text of a tool's result, or of its error.
func (e *editor) call(tool string) string { return toolText(e.t, e.session, tool, jsonObject{}) }

// awaitAnswer calls a tool until its result or error holds a text.
func (e *editor) awaitAnswer(tool, text string) {
	e.t.Helper()
	require.EventuallyWithT(e.t, func(t *assert.CollectT) {
		assert.Contains(t, e.call(tool), text)
	}, time.Minute, 10*gatewaytest.Tick)
}

// shell runs a script in the shellServer of a ref.
func (e *editor) shell(ref, script string) string {
	return toolText(e.t, e.session, ref+"_sh", jsonObject{"script": script})
}

// quit closes the bridge's input, and waits for it.
func (e *editor) quit() {
	e.t.Helper()
	require.NoError(e.t, e.input.Close())
	require.Zero(e.t, exitStatusOf(e.process))
}
