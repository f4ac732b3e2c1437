//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/oauthtest"
	"loadout/internal/servertest"
)

// developer has done the quick start, and reads on. Their browser signs in to Loadout, and approves.
type developer struct {
	*reader
	examples *strings.Replacer
}

func newDeveloper(t *testing.T) *developer {
	const own = "http://127.0.0.1:8080" // In the test's namespace, where the quick start has started it.
	r, provider := newReader(t), oauthtest.Start(t, oauthtest.Options{})
	browser := filepath.Join(t.TempDir(), "browser.sh")
	writeUserFile(t, browser, fmt.Sprintf(`curl -s -c "$0.jar" -H 'Content-Type: application/json' -d '{"email": %q, "password": %q}' %s/api/v1/auth/login &&
		curl -sL -b "$0.jar" "$1"`, servertest.AdminEmail, servertest.AdminPassword, own))
	r.env = append(r.env, "BROWSER=sh "+browser)
	r.follow(`loadout login
		loadout init shop --no-import
		echo YOUR_TOKEN | loadout add tracker https://mcp.example.com/mcp --with-token
		loadout add memory --yes -- npx -y @modelcontextprotocol/server-memory`)
	return &developer{r, strings.NewReplacer("https://loadout.example.com", own, "https://notes.example.com/mcp", provider.URL)}
}

// do runs commands after a login, since each start of an agent ends the confirmation.
func (d *developer) do(block string) string {
	d.follow("loadout login")
	return d.follow(d.examples.Replace(block))
}

func (d *developer) read(t *testing.T, page string) (output string) {
	for _, block := range shellBlocks(t, page) {
		for line := range strings.Lines(block) { // Each gets its own input.
			output += d.do(line)
		}
	}
	return output
}

func TestTheCommandLinePageWorksAsWritten(t *testing.T) {
	if !inLoopbackNamespace(t) {
		return
	}
	user := newDeveloper(t)
	output := user.read(t, "cli.md")
	user.requireBothServersAnswered()
	assert.Contains(t, output, fencedBlocks(t, "cli.md", "text")[0])
	assert.Contains(t, output, "/invitation#")
	assert.Regexp(t, `(?s)crm .* secret_missing.*search .* ready.*tracker +required`, user.do("loadout check"))
}

func TestTheAgentsPageWorksAsWritten(t *testing.T) {
	if !inLoopbackNamespace(t) {
		return
	}
	user := newDeveloper(t)
	assert.Contains(t, user.read(t, "agents.md"), "Starting")
	user.requireBothServersAnswered()
	assert.Equal(t, 2, strings.Count(user.do("loadout tasks list"), " ended "))
}

func TestTheEditorsAndOAuthPagesWorkAsWritten(t *testing.T) {
	if !inLoopbackNamespace(t) {
		return
	}
	user := newDeveloper(t)
	output := user.read(t, "editors.md")
	assert.Contains(t, output, "--deny memory=delete_* --require tracker")
	assert.FileExists(t, filepath.Join(user.work, ".cursor", "mcp.json"))
	assert.NoDirExists(t, filepath.Join(user.work, ".zed"))

	assert.Regexp(t, `(?s)notes is connected\..*notes +personal .* connected.*is disconnected`, user.read(t, "oauth.md"))
}

func TestTheOrchestratorsPageWorksAsWritten(t *testing.T) {
	if !inLoopbackNamespace(t) {
		return
	}
	user, blocks := newDeveloper(t), shellBlocks(t, "orchestrators.md")
	require.Len(t, blocks, 4)
	setUp, launch, end, withoutBinary := blocks[0], blocks[1], blocks[2], blocks[3]
	output := user.do(setUp + launch + "(" + withoutBinary + ")\n" + end)
	user.requireBothServersAnswered()
	assert.Contains(t, output, " is ended.")
}
