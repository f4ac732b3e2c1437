package subprocess

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/sandbox"
)

func start(t *testing.T, command string, args []string, env ...model.Pair) *sandbox.Process {
	process, err := Start(t.Context(), model.Connection{Command: command, Args: args, Env: env}, io.Discard)
	require.NoError(t, err)
	t.Cleanup(process.Stop)
	return process
}

func output(t *testing.T, process *sandbox.Process) string {
	all, err := io.ReadAll(process.Stdout)
	require.NoError(t, err)
	return string(all)
}

func TestACommandGetsOnlyItsOwnVariables(t *testing.T) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "PATH" {
			t.Setenv(name, "") // This restores it afterwards.
			require.NoError(t, os.Unsetenv(name))
		}
	}
	for _, name := range []string{"LOADOUT_ENCRYPTION_KEYS", "GITHUB_TOKEN", "HOME", "LANG", "LC_TIME", "no_proxy", "SSL_CERT_FILE"} {
		t.Setenv(name, "host")
	}
	process := start(t, "env", nil, model.Pair{Name: "LANG", Value: "row"}, model.Pair{Name: "KEY", Value: "ab$cd YWJj=="})
	variables := strings.Split(strings.TrimSpace(output(t, process)), "\n")
	isScratchHome := func(entry string) bool { return strings.HasPrefix(entry, "HOME=/tmp/loadout-home-") }
	assert.True(t, slices.ContainsFunc(variables, isScratchHome))
	assert.ElementsMatch(t, []string{
		"PATH=" + os.Getenv("PATH"), "LANG=row", "LC_TIME=host", "no_proxy=host", "SSL_CERT_FILE=host", "KEY=ab$cd YWJj==",
	}, slices.DeleteFunc(variables, isScratchHome))
}

func TestArgsArriveUnchanged(t *testing.T) {
	assert.Equal(t, "<--dir></opt/My Tools><><$HOME>", output(t, start(t, "printf", []string{"<%s>", "--dir", "/opt/My Tools", "", "$HOME"})))
}

func TestACommandIsFoundOnItsOwnPath(t *testing.T) {
	shell, err := exec.LookPath("sh")
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.Symlink(shell, filepath.Join(dir, "demo")))
	assert.Equal(t, "found\n", output(t, start(t, "demo", []string{"-c", "echo found"}, model.Pair{Name: "PATH", Value: dir})))
}

func TestTheScratchHomeIsAlwaysDeleted(t *testing.T) {
	homes := t.TempDir()
	t.Setenv("TMPDIR", homes)
	process := start(t, "sh", []string{"-c", `mkdir -p "$HOME/cache/module" && chmod 500 "$HOME/cache" && echo made`})
	assert.Equal(t, "made\n", output(t, process))
	process.Stop()
	for _, missing := range []string{"no-such-program", "/no/such/program"} {
		_, err := Start(t.Context(), model.Connection{Command: missing}, io.Discard)
		assert.Error(t, err)
	}
	left, err := os.ReadDir(homes)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestStopEscalates(t *testing.T) {
	for source, status := range map[string]string{
		`echo; exec sleep 120`:               "signal: terminated",
		`trap '' TERM; echo; exec cat`:       "exit status 0",
		`trap '' TERM; echo; exec sleep 120`: "signal: killed",
	} {
		process := start(t, "sh", []string{"-c", source})
		_, err := bufio.NewReader(process.Stdout).ReadString('\n')
		require.NoError(t, err)
		process.Stop()
		assert.Equal(t, status, process.Status(), source)
	}
}
