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
	name, args, dir string
	env             []string
}

// wideCommands returns commands for an installation that wideRequests has prepared.
func wideCommands(i installation, scale int) []command {
	dir := i.b.TempDir()
	files := widePackage(50 * scale).Files
	files[".mcp.json"] = wideClientFile(100_000 * scale)
	for name, content := range files {
		require.NoError(i.b, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	commands := []command{
		{name: "cli-exec-200-refs", args: "exec --project shop --agent claude --flow wide/long -- true"},
		{name: "cli-launch-200-refs", args: "launch --project shop --agent claude --flow wide/long"},
		{name: "cli-check-200-refs", args: "check --project shop"},
		{name: "cli-tasks-1000", args: "tasks list --limit " + strconv.Itoa(100*scale)},
		{name: "cli-test-5000-tools", args: "test tools --project tools"},
		{name: "cli-import-1-MB", args: "import .mcp.json"},
		{name: "cli-push-500-nodes", args: "package push . --dry-run"},
	}
	for at := range commands {
		commands[at].dir = dir
		commands[at].env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + i.b.TempDir(), "LOADOUT_URL=" + i.URL, "LOADOUT_TOKEN=" + i.Admin.Token}
	}
	return commands
}

// time returns the median of a few runs.
func (c command) time(b *testing.B) time.Duration {
	var times []time.Duration
	for range 5 {
		process := exec.Command(servertest.Binary(b), strings.Fields(c.args)...)
		process.Dir, process.Env = c.dir, c.env
		began := time.Now()
		output, err := process.CombinedOutput()
		times = append(times, time.Since(began))
		require.NoError(b, err, "%.1000s", output)
	}
	return median(times)
}
