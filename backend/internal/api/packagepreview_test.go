package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func previewRefs(caller *client, files model.PackageFiles) map[string]model.LedgerEntry {
	reply := caller.Must(http.StatusOK, "POST "+shop+"/package-preview", files)
	refs := map[string]model.LedgerEntry{}
	for _, entry := range servertest.As[model.PackagePreview](reply).Refs {
		refs[entry.Ref] = entry
	}
	return refs
}

func TestAPackagePreviewSaysWhatTheLedgerWillOnceItIsAttached(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	files := packageFiles("review", "1")
	previewed := previewRefs(admin, files)
	assert.Len(t, previewed, 3, "a disabled node's ref is judged too")
	assert.Empty(t, items[model.LedgerEntry](admin, shop+"/ledger"))

	admin.Must(http.StatusCreated, "POST /packages", files)
	admin.Must(http.StatusOK, "PUT "+shop+"/packages/review", object{"version": "1"})
	assert.Equal(t, []model.LedgerEntry{previewed["docs"], previewed["github"]},
		items[model.LedgerEntry](admin, shop+"/ledger"))

	admin.Trust("/packages/review/versions/1/mcp-servers/docs")
	next := packageFiles("review", "2")
	assert.Equal(t, model.Auto, previewRefs(admin, next)["docs"].Class, "an unchanged template stays trusted")
	next.Files["package.yaml"] = strings.Replace(next.Files["package.yaml"], "docs.example", "moved.example", 1)
	assert.Equal(t, []model.ReasonCode{model.Untrusted}, codes(previewRefs(admin, next)["docs"].Reasons))
	next.Files["package.yaml"] = "name: review\nmcps: [{id: docs}]"
	assert.Equal(t, model.Unbound, previewRefs(admin, next)["docs"].Class, "it replaces the attached version")

	next.Files["package.yaml"] = "name: ["
	admin.Must(http.StatusUnprocessableEntity, "POST "+shop+"/package-preview", next)
}

func TestAPackagePreviewDoesNotTellWhichVariablesTheServerHas(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	files := packageFiles("review", "1")
	files.Files["package.yaml"] += "    headers: {X-Key: 'env:NOT_SET_ANYWHERE'}\n"
	assert.Equal(t, []model.ReasonCode{model.Untrusted}, codes(previewRefs(admin, files)["docs"].Reasons))

	admin.Must(http.StatusCreated, "POST /packages", files)
	admin.Trust("/packages/review/versions/1/mcp-servers/docs")
	assert.Equal(t, []model.ReasonCode{model.EnvMissing}, codes(previewRefs(admin, files)["docs"].Reasons))
}

func TestAPackagePreviewTakesAsLargeAPackageAsCanBePublished(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	files := packageFiles("review", "1")
	files.Files["prompts/long.md"] = strings.Repeat("a", 2*model.MaxBodyBytes)
	admin.Must(http.StatusCreated, "POST /packages", files)
	assert.Len(t, previewRefs(admin, files), 3)
}

func TestTheNewestVersionIsTheHighest(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	for _, version := range []string{"1.0.0", "1.1.0", "1.0.1"} {
		files := packageFiles("review", version)
		files.Files["package.yaml"] += "description: Of " + version
		admin.Must(http.StatusCreated, "POST /packages", files)
	}
	assert.Equal(t,
		model.Package{Name: "review", Description: "Of 1.1.0", Versions: []string{"1.1.0", "1.0.1", "1.0.0"}},
		servertest.Get[model.Package](admin, "/packages/review"))
}
