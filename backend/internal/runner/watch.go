package runner

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"loadout/internal/agents"
	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/probe"
)

// watch is how "loadout exec" learns what became of a stdio server, which the agent starts. It is a file beside the
// server's own, and "loadout stdio" answers with others.
type watch struct {
	// Sensitive is what must be kept out of the answers.
	Sensitive []string `json:"sensitive"`
	// stem is the path of the server's file, without its extension.
	stem string
}

// The extensions of a watch's files. An agent may start a server many times, so each outcome has its own.
const (
	watchFile    = ".watch"
	answeredFile = ".answered"
	diedFile     = ".died"
	crashedFile  = ".crashed"
)

// death is the content of a diedFile, which is for a server that never answered, or of a crashedFile.
type death struct {
	Code    model.TestCode `json:"code"`
	Message string         `json:"message"`
}

func watchOn(serverFile string) *watch { return &watch{stem: strings.TrimSuffix(serverFile, ".json")} }

// newWatch returns a watch on a server of the task whose folder is dir, and the file that asks for it.
func newWatch(dir, ref string, conn *model.Connection) (*watch, model.TaskFile) {
	w := watchOn(agents.StdioFile(dir, ref))
	w.Sensitive = conn.Sensitive
	content, _ := json.Marshal(w) // Strings always encode.
	return w, model.TaskFile{Path: w.stem + watchFile, Content: string(content)}
}

// findWatch returns the watch on the server that a file describes, or nil.
func findWatch(serverFile string) *watch {
	serverFile, _ = filepath.Abs(serverFile) // The server's folder is about to be entered.
	w := watchOn(serverFile)
	if w.read(watchFile, w) {
		return w
	}
	return nil
}

func (w *watch) newTail() *credential.Tail {
	return credential.NewTail(&model.Connection{Sensitive: w.Sensitive})
}

func (w *watch) answered() {
	_ = os.Remove(w.stem + crashedFile) // There is one only if an earlier start has crashed.
	w.write(answeredFile, true)
}

// crashed quotes nothing, since the server may by now have been sent a tool's arguments.
func (w *watch) crashed(state *os.ProcessState) {
	w.write(crashedFile, death{model.TestExited, fmt.Sprintf("The command ended (%s) while it was in use.", state)})
}

func (w *watch) died(state *os.ProcessState, hasRefused bool, stderr string) {
	message := fmt.Sprintf("The command ended (%s) before it had answered.", state)
	if hasRefused {
		message = fmt.Sprintf("The command answered only with errors, and ended (%s).", state)
	}
	if stderr != "" {
		message += " Its stderr:\n" + stderr
	}
	w.write(diedFile, death{model.TestExited, message})
}

func (w *watch) notStarted(cause error) {
	text := w.newTail()
	_, _ = fmt.Fprint(text, cause)
	w.write(diedFile, death{model.TestCommandNotFound, "The command could not be started: " + text.String() + "."})
}

// outcome says whether it is known how the server fared, and what was wrong. One that never answered is unusable.
func (w *watch) outcome() (_ *probe.Finding, isKnown bool) {
	var last death
	switch {
	case w.read(crashedFile, &last):
		return &probe.Finding{Code: last.Code, Message: last.Message}, true
	case w.read(answeredFile, new(bool)):
		return nil, true
	case w.read(diedFile, &last):
		return &probe.Finding{Code: last.Code, Message: last.Message, Unusable: true}, true
	}
	return nil, false
}

// read reports false also for a file that is still being written.
func (w *watch) read(extension string, into any) bool {
	content, err := os.ReadFile(w.stem + extension)
	return err == nil && json.Unmarshal(content, into) == nil
}

func (w *watch) write(extension string, value any) {
	content, _ := json.Marshal(value)                  // Only text gets here.
	_ = os.WriteFile(w.stem+extension, content, 0o600) // The folder is gone if exec has ended.
}
