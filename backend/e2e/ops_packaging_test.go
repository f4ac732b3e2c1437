//go:build e2e

package e2e

import (
	"debug/elf"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// opsRun runs a build tool with the developer's own environment, which has their caches, and returns its output.
func opsRun(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s %q: %s", program, args, output)
	return string(output)
}

// It builds the last commit, not the working tree.
func TestAFreshCloneInstallsAndPackages(t *testing.T) {
	clone, prefix, unpacked := t.TempDir(), filepath.Join(t.TempDir(), "my tools"), t.TempDir()
	opsRun(t, clone, "git", "clone", "--quiet", servertest.Root(t), ".")
	opsRun(t, clone, "make", "install", "dist", "VERSION=v9.9.9", "PREFIX="+prefix, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	assert.Empty(t, opsRun(t, clone, "git", "status", "--porcelain"), "building changes no tracked file")
	assert.Contains(t, opsRun(t, clone, "make", "--dry-run", "dist"), "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64")

	dist, name := filepath.Join(clone, "dist"), "loadout_v9.9.9_"+runtime.GOOS+"_"+runtime.GOARCH
	assert.Contains(t, opsRun(t, dist, "shasum", "-a", "256", "--check", "checksums.txt"), name+".tar.gz: OK")
	opsRun(t, unpacked, "tar", "-xzf", filepath.Join(dist, name+".tar.gz"))
	assert.FileExists(t, filepath.Join(unpacked, name, "docs", "operations.md"))
	require.NoError(t, os.RemoveAll(clone))

	for how, binary := range map[string]string{"installed": filepath.Join(prefix, "bin", "loadout"), "unpacked": filepath.Join(unpacked, name, "loadout")} {
		t.Run(how, func(t *testing.T) {
			t.Setenv("LOADOUT_TEST_BINARY", binary)
			t.Chdir(t.TempDir())
			assert.Equal(t, "loadout version v9.9.9\n", newDesk(t).loadout(0, "version").stdout)
			requireStatic(t, binary)

			s := startOpsShop(t, "")
			script := regexp.MustCompile(`<script[^>]* src="(/[^"]+)"`).FindStringSubmatch(opsSend(t, http.DefaultClient, "GET "+s.URL+"/", "").Body)
			require.NotNil(t, script, "the front page is not the dashboard")
			assert.Contains(t, opsSend(t, http.DefaultClient, "GET "+s.URL+script[1], "").Header.Get("Content-Type"), "javascript")

			user := newDesk(t, "LOADOUT_URL="+s.URL, "LOADOUT_TOKEN="+s.Admin.Token)
			id := user.loadout(0, "exec", "--project", "shop", "--agent", "claude", "--", "printenv", "LOADOUT_TASK_ID").stdout
			assert.Equal(t, model.Ended, servertest.Get[model.Task](s.Admin, "/tasks/"+strings.TrimSpace(id)).Status)
		})
	}
}

// requireStatic requires that a Linux binary needs no loader, so that any image can copy it in.
func requireStatic(t *testing.T, binary string) {
	if runtime.GOOS == "linux" {
		file, err := elf.Open(binary)
		require.NoError(t, err)
		defer file.Close()
		require.Nil(t, file.Section(".interp"))
	}
}
