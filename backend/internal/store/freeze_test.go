package store_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/store"
)

// These digests and documents are those of a released Loadout, and are in users' databases and records. If the test
// fails, change the code or the JSON module's version and not them. A new field must be left out when it is not used.
func TestReleasedSnapshotsKeepTheirDigestsAndDocuments(t *testing.T) {
	// JSON encoders escape this in different ways.
	const awkward = "é日本😀 <a href=\"/\">&'\\ \u2028\u2029\ufeff \x01\b\f\n\r\t\x1b\x7f"
	few := func(server model.ResolvedServer) model.Snapshot {
		return model.Snapshot{Project: "shop", Environment: "default", Agent: model.Claude, Servers: []model.ResolvedServer{server}}
	}
	for name, test := range map[string]struct {
		snapshot model.Snapshot
		want     string
	}{
		"empty": {model.Snapshot{},
			"sha256:7a7821ac1aa5a29149f9ab441e34e00c2043daf3a21a26bc34b3a55ff8609d4f"},
		"few-fields": {few(model.ResolvedServer{
			Ref: "docs", Scope: model.ProjectScope, Name: "docs", Via: model.ViaPrecedence,
			Definition: model.Definition{Transport: model.HTTP, Delivery: model.ViaGateway, URL: "https://mcp.example.com/mcp"},
		}), "sha256:55e73be1ff4cca30b918a9b947dfd173fb2f3ca221128c70a97d625a58eb623a"},
		"empty-members": {few(model.ResolvedServer{
			Overlaid: []string{}, Tools: []model.ToolRule{}, Secrets: []model.SecretPin{{}}, Trust: &model.Trust{},
			Definition: model.Definition{Args: []string{""}, Env: []model.Row{{}}, Headers: []model.Row{}},
		}), "sha256:fcc11d2e5adbd8817eca3ad1422bfac7235c429847350f4a741cbd4a972e3a81"},
		"awkward-text": {few(model.ResolvedServer{
			Tools:      []model.ToolRule{{Name: awkward}},
			Definition: model.Definition{Command: awkward, Args: []string{awkward, `""`}, Env: []model.Row{{Name: "A", Value: awkward}}},
		}), "sha256:ca4c85f7c4c1e0dc74a92f28c8a4bb43fd64b97f1aead1e22350d7f4c7692252"},
		"every-field": {snapshotWithEveryField(),
			"sha256:bfdf74a261e94de9085d98a8f1ef0a1b0fd312e4532d1319cf7e310528f75d09"},
	} {
		t.Run(name, func(t *testing.T) {
			require.NoError(t, store.Freeze(&test.snapshot))
			assert.Equal(t, test.want, test.snapshot.Digest)
			document, err := os.ReadFile(filepath.Join("testdata", "snapshots", name+".golden"))
			require.NoError(t, err)
			assert.Equal(t, string(document), string(test.snapshot.Document))
		})
	}
}

func snapshotWithEveryField() model.Snapshot {
	pin := model.SecretPin{Name: "key", Version: 3, VersionID: "v-key", Personal: true}
	rows := []model.Row{{Name: "A", Value: "env:A", Secret: "key", Prefix: "p ", Suffix: " s"}, {Name: "B", Value: "b"}}
	reasons := []model.Reason{{Code: model.SecretMissing, Message: "It has no value.", Remedy: "Set it.", Subject: "npm"}}
	return model.Snapshot{
		Project: "shop", Environment: "ci", Agent: model.Claude, Flow: "review/pr", Profile: "careful",
		Servers: []model.ResolvedServer{{
			Ref: "docs", Required: true, Scope: model.PackageScope, Name: "wiki", Package: "review", Version: "1.0.0",
			Via: model.ViaBinding, Overlaid: []string{"A"},
			Definition: model.Definition{
				Transport: model.SSE, Command: "npx", Args: []string{"-y", "server"}, Env: rows,
				URL: "https://mcp.example.com/sse?a=1&b=2", Headers: rows, BearerTokenEnv: "env:TOKEN", Delivery: model.Direct,
			},
			StartupTimeoutSeconds: 45,
			Tools:                 []model.ToolRule{{Name: "read", Digest: "sha256:2"}, {Name: "search"}},
			Trust:                 &model.Trust{Digest: "sha256:1", By: "admin@example.com", At: time.Date(2026, 1, 2, 3, 4, 5, 678900000, time.UTC)},
			Secrets:               []model.SecretPin{pin},
		}},
		Withheld:        []model.Omission{{Ref: "legacy", Reasons: reasons}},
		Nodes:           map[string][]string{"b": {"docs"}, "a": {}, "B": nil, "😀": {"docs"}, "\uff5e": {"docs"}},
		Secrets:         []model.ExposedSecret{{SecretPin: pin, ExposeAs: "NPM_TOKEN", Type: "file"}},
		WithheldSecrets: []model.Omission{{Ref: "npm", Reasons: reasons}},
		Requested:       model.Refs{Required: []string{"docs"}, Additional: []string{"legacy"}},
		OnOtherHost:     true,
	}
}
