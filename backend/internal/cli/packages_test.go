package cli

import (
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func reviewPackage() map[string]string {
	return map[string]string{
		"package.yaml":       "schemaVersion: 1\nname: review\nversion: 1.0.0\nflows: [{id: pr, path: flows/pr}]\n",
		"flows/pr/flow.yaml": "schemaVersion: 1\nname: pr\nnodes:\n  - id: analyse\n",
	}
}

func TestPackagePush(t *testing.T) {
	server := startShop(t)
	files := reviewPackage()
	maps.Copy(files, map[string]string{".env": "TOKEN=x", ".git/config": "", "node_modules/a/index.js": "", "logo.png": "\x89PNG\x00"})
	dir := writeFiles(t, files)
	require.NoError(t, os.Symlink(filepath.Join(writeFiles(t, map[string]string{"key": "private"}), "key"), filepath.Join(dir, "link")))

	output := run(t, 0, "package", "push", dir, "--dry-run")
	assert.Equal(t, "Would publish review 1.0.0 (files: 2, flows: 1, templates: 0).\n", output.stdout)
	assert.Regexp(t, "left out link.*\n.*left out logo.png", output.stderr)
	server.Admin.Must(http.StatusNotFound, "GET /packages/review", nil)

	assert.Equal(t, "1.0.0", decode[model.PackageVersion](t, run(t, 0, "package", "push", dir, "--json")).Version)
	assert.Equal(t, reviewPackage(), servertest.Get[model.PackageFiles](server.Admin, "/packages/review/versions/1.0.0/files").Files)
}

func TestPackageCheckResolvesAFolderAndPublishesNothing(t *testing.T) {
	server := startShop(t)
	files := reviewPackage()
	files["package.yaml"] += "mcps: [docs]\n"
	dir := writeFiles(t, files)
	assert.Contains(t, run(t, exitFailed, "package", "check", dir, "-p", "shop").stdout, "docs (no_candidate)")
	addTrusted(server, "docs", model.Definition{URL: docsURL})
	assert.Regexp(t, `docs +required .* ready`, run(t, 0, "package", "check", dir, "-p", "shop").stdout)

	assert.Empty(t, runLine(t, 0, "package list").stdout)
	run(t, 0, "package", "push", dir)
	assert.Regexp(t, `review +1\.0\.0`, runLine(t, 0, "package list").stdout)
}

func TestPackagePushSaysWhatIsWrong(t *testing.T) {
	startShop(t)
	files := reviewPackage()
	files["flows/pr/flow.yaml"] += "    settings: {mcps: {requierd: [github]}}\n"
	assert.Contains(t, run(t, exitFailed, "package", "push", writeFiles(t, files)).stderr, "\n  flows/pr/flow.yaml:5:23: ")

	files["a.txt"], files["b.txt"] = strings.Repeat("a", model.MaxPackageBytes/2), strings.Repeat("b", model.MaxPackageBytes/2)
	dir := writeFiles(t, files)
	assert.Contains(t, run(t, exitFailed, "package", "push", dir).stderr, "limit of 4 MiB")
	assert.Contains(t, run(t, exitFailed, "package", "push", filepath.Join(dir, "package.yaml")).stderr, "name the folder")
}

func TestAttachingAndDetachingAPackage(t *testing.T) {
	server, files := startShopHere(t), reviewPackage()
	attached := func() model.AttachmentSpec {
		return servertest.Get[model.Attachment](server.Admin, "/projects/shop/packages/review").AttachmentSpec
	}
	run(t, 0, "package", "push", writeFiles(t, files))
	files["package.yaml"] = strings.Replace(files["package.yaml"], "1.0.0", "1.1.0", 1)
	run(t, 0, "package", "push", writeFiles(t, files))

	assert.Contains(t, runLine(t, exitUsage, "package attach review").stderr, "review@1.0.0")
	runLine(t, 0, "package attach review@1.0.0 --disabled-flows pr")
	assert.Equal(t, "The project shop uses review 1.1.0.\n", runLine(t, 0, "package attach review@1.1.0").stdout)
	assert.Equal(t, model.AttachmentSpec{Version: "1.1.0", DisabledFlows: []string{"pr"}}, attached())
	runLine(t, 0, "package attach review@1.1.0 --disabled-flows=")
	assert.Empty(t, attached().DisabledFlows)

	runLine(t, exitUsage, "package detach review")
	runLine(t, 0, "package detach review --yes")
	server.Admin.Must(http.StatusNotFound, "GET /projects/shop/packages/review", nil)
}
