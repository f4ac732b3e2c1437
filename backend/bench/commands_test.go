package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"loadout/internal/servertest"
)

// command is one use of the command line.
type command struct {
	name, args string
	// The output must hold this text so many times.
	text  string
	times int
	// prepare runs before each use, and is not timed.
	prepare func()

	dir string
	env []string
}

// wideCommands returns commands for an installation that wideRequests has prepared.
func wideCommands(i installation, scale int) []command {
	dir := i.b.TempDir()
	write := func(files map[string]string) {
		for name, content := range files {
			require.NoError(i.b, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		}
	}
	clientFile := wideClientFile(100_000 * scale)
	write(map[string]string{".mcp.json": clientFile})
	newVersion := func() { write(widePackage(50*scale, "v"+nextSerial()).Files) }

	const flow = "--project shop --agent claude --flow wide/long"
	refs, tasks := 20*scale, 100*scale
	commands := []command{
		{name: "cli-exec-200-refs", args: "exec --no-check " + flow + " -- true", text: "(gateway)", times: refs},
		{name: "cli-launch-200-refs", args: "launch --json " + flow, text: eachServer, times: refs},
		{name: "cli-check-200-refs", args: "check --project shop", text: " auto ", times: refs},
		{name: "cli-tasks-1000", args: "tasks list --limit " + strconv.Itoa(tasks), text: " claude ", times: tasks},
		{name: "cli-test-5000-tools", args: "test tools --project tools", text: "tool_", times: 500 * scale},
		{name: "cli-preview-import-1-MB", args: "import .mcp.json", text: "@example/server", times: strings.Count(clientFile, "npx")},
		{name: "cli-push-500-nodes", args: "package push .", text: "Published", times: 1, prepare: newVersion},
	}
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + i.b.TempDir(), "LOADOUT_URL=" + i.URL, "LOADOUT_TOKEN=" + i.Admin.Token}
	for at := range commands {
		commands[at].dir, commands[at].env = dir, env
	}
	return commands
}

// time returns the median of a few runs.
func (c command) time(b *testing.B) time.Duration {
	var times []time.Duration
	for range 5 {
		if c.prepare != nil {
			c.prepare()
		}
		process := exec.Command(servertest.Binary(b), strings.Fields(c.args)...)
		process.Dir, process.Env = c.dir, c.env
		began := time.Now()
		output, err := process.CombinedOutput()
		times = append(times, time.Since(began))
		require.NoError(b, err, "%.1000s", output)
		require.Equal(b, c.times, strings.Count(string(output), c.text), "%q in %.1000s", c.text, output)
	}
	return median(times)
}
