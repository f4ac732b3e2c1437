//go:build e2e

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

// quickStartShop is the project that the quick start leaves.
const quickStartShop = `project: shop
environments:
  - {name: default, additional: [tracker, memory], secrets: [{name: tracker_token}]}
servers:
  - {name: memory, command: npx, args: [-y, "@modelcontextprotocol/server-memory"]}
  - name: tracker
    url: https://mcp.example.com/mcp
    headers: [{name: Authorization, secret: tracker_token, prefix: "Bearer "}]
`

// startQuickStartShop returns an admin's shell, in which only the example server's URL is replaced.
func startQuickStartShop(t *testing.T) (shell func(script string) (output string)) {
	server := servertest.StartProcess(t)
	upstream := model.Origin(gatewaytest.Serve(t, gatewaytest.NewShowcase().Stateful()))
	own := strings.NewReplacer("https://mcp.example.com", upstream)
	server.Admin.Must(http.StatusOK, "PUT /projects/shop/configuration", model.ApplyRequest{Content: own.Replace(quickStartShop), Trust: true})
	server.Admin.Must(http.StatusOK, "PUT /projects/shop/environments/default/secrets/tracker_token", model.SecretInput{Value: new("k7f3q9z2")})
	d := newDesk(t, "LOADOUT_URL="+server.URL, "LOADOUT_TOKEN="+server.Admin.Token, "PATH="+filepath.Dir(servertest.Binary(t))+":"+os.Getenv("PATH"))
	writeUserFile(t, filepath.Join(d.work, "loadout.yaml"), "project: shop\n")
	return func(script string) string {
		result := d.run(d.command("bash", "-euo", "pipefail", "-c", "exec 2>&1\n"+own.Replace(script)))
		require.Zero(t, result.status, "%s\n%s", script, result.stdout)
		return result.stdout
	}
}

func TestThePagesOnConfigurationPrintWhatTheyShow(t *testing.T) {
	t.Parallel()
	for _, pages := range []string{
		"concepts.md git.md import.md import-formats.md", "values.md sharing.md", "packages.md package-files.md", "effects.md reasons.md",
	} {
		t.Run(pages, func(t *testing.T) {
			t.Parallel()
			shell := startQuickStartShop(t)
			for page := range strings.FieldsSeq(pages) {
				output := shell(strings.Join(shellBlocks(t, page), ""))
				for _, shown := range fencedBlocks(t, page, "text") {
					assert.Contains(t, output, shown, page)
				}
			}
		})
	}
}

func TestTheManualsFilesAreAccepted(t *testing.T) {
	t.Parallel()
	shell := startQuickStartShop(t)
	write := func(name, content string) string { return "cat > " + name + " <<'YAML'\n" + content + "YAML\n" }
	shell(write("loadout.yaml", fencedBlocks(t, "git.md", "yaml")[0]) + "loadout apply --yes\n" +
		"for e in staging production; do echo token | loadout secrets set tracker_token -e $e; loadout test tracker -e $e; done")

	files := fencedBlocks(t, "package-files.md", "yaml")
	pushed := shell("mkdir -p p/flows/pr\n" + write("p/package.yaml", files[0]) + write("p/flows/pr/flow.yaml", files[1]) + "loadout package push p")
	assert.Equal(t, "Published review 1.0.0 (files: 2, flows: 1, templates: 1).\n", pushed)
}
