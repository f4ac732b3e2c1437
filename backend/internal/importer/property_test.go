package importer_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "loadout/internal/rapidseed"

	"loadout/internal/importer"
	"loadout/internal/model"
)

// requireSound checks what holds of every preview.
func requireSound(t require.TestingT, servers []model.ImportedServer) {
	names, secrets := map[string]bool{}, map[string]bool{}
	for _, server := range servers {
		name := server.Server.Name
		require.True(t, model.IsName(name) && !names[model.Fold(name)], "the name %q is valid and distinct", name)
		names[model.Fold(name)] = true
		notes := notesOf(server)
		require.Equal(t, name != server.SourceName, slices.Contains(notes, "renamed name"))
		for _, fault := range server.Server.Validate(model.ProjectScope) {
			require.Contains(t, notes, "invalid "+fault.Field)
		}
		for _, offer := range server.Credentials {
			require.True(t, model.IsName(offer.Secret) && !secrets[offer.Secret], "the secret %q is valid and distinct", offer.Secret)
			secrets[offer.Secret] = true
			require.True(t, slices.ContainsFunc(slices.Concat(server.Server.Env, server.Server.Headers), func(row model.Row) bool {
				return row.Name == offer.Slot && row.IsLiteral() && strings.HasPrefix(row.Value, offer.Prefix)
			}), "the offer names a literal row")
		}
	}
}

func TestPlainValuesArriveUnchangedFromEveryFormat(t *testing.T) {
	text := rapid.StringMatching(`[a-z"'\\/#*=é \n\t]{0,8}|[a-z]\$[a-z]`)
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`[aA@/ _-]{0,4}x`).Draw(t, "name")
		args := rapid.SliceOfN(text, 1, 4).Draw(t, "args")
		env := rapid.MapOfN(rapid.StringMatching(`[A-C]{1,2}(_TOKEN)?`), text, 1, 4).Draw(t, "env")
		entry := map[string]any{name: map[string]any{"command": "run", "args": args, "env": env}}
		codex, err := toml.Marshal(map[string]any{"mcp_servers": entry})
		require.NoError(t, err)
		for _, content := range []string{
			quote(entry), quote(map[string]any{"mcpServers": entry}), quote(map[string]any{"servers": entry}), string(codex),
			quote(map[string]any{"mcp": map[string]any{name: map[string]any{"command": append([]string{"run"}, args...), "environment": env}}}),
		} {
			servers := parse(t, "", content)
			requireSound(t, servers)
			require.Len(t, servers, 1)
			require.Equal(t, args, servers[0].Server.Args)
			got := map[string]string{}
			for _, row := range servers[0].Server.Env {
				got[row.Name] = row.Value
			}
			require.Equal(t, env, got)
		}
	})
}

func TestAPlaceholderIsAReferenceOrHasANote(t *testing.T) {
	piece := rapid.SampledFrom([]string{"${A}", "${env:B}", "{env:C}", "${input:d}", "${E:-f}", "${workspaceFolder}", "Bearer ", "x", "/", "$", "}"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(piece, 1, 4).Draw(t, "pieces"), "")
		server := parseEntry(t, `{"command": "run", "args": [`+quote(text)+`], "env": {"X": `+quote(text)+`}}`)
		require.Equal(t, []string{text}, server.Server.Args)
		require.Equal(t, strings.Contains(text, "{"), slices.Contains(notesOf(server), "placeholder args[0]"))
		if row := server.Server.Env[0]; row.IsLiteral() {
			require.Equal(t, text, row.Value)
			require.Equal(t, strings.Contains(text, "{"), slices.Contains(notesOf(server), "placeholder env[0].value"))
		} else {
			require.True(t, strings.HasPrefix(text, row.Prefix) && strings.HasSuffix(text, row.Suffix))
			require.NotContains(t, row.Prefix+row.Suffix, "{")
		}
	})
}

func FuzzParse(f *testing.F) {
	for name, content := range samples(f) {
		f.Add(name, content)
	}
	f.Fuzz(func(t *testing.T, filename, content string) {
		preview, err := importer.Parse(filename, content)
		if err == nil {
			requireSound(t, preview.Servers)
			return
		}
		refusal, ok := errors.AsType[*model.Error](err)
		require.True(t, ok)
		for _, fault := range refusal.Fields {
			require.Positive(t, min(fault.Line, fault.Column))
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for _, format := range []struct{ name, start, server, end string }{
		{"json", `{"mcpServers": {`, `
    "server %d": {
      "command": "npx",
      "args": ["-y", "@example/server", "--root", "${workspaceFolder}"],
      "env": {"API_TOKEN": "abcdefghijklmnopqrstuvwxyz", "HOST": "${HOST}", "PORT": 8080}
    },`, "}}"},
		{"toml", "", `
[mcp_servers."server %d"]
command = "npx"
args = ["-y", "@example/server", "--root", "${workspaceFolder}", "--log-level", "warning"]
env = { API_TOKEN = "abcdefghijklmnopqrstuvwxyz", HOST = "${HOST}", PORT = "8080" }
`, ""},
	} {
		for _, size := range []int{100_000, 1_000_000} {
			var content strings.Builder
			for i := 0; content.Len() < size; i++ {
				fmt.Fprintf(&content, format.server, i)
			}
			text := format.start + content.String() + format.end
			b.Run(fmt.Sprintf("%s/%dkB", format.name, size/1000), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					parse(b, "", text)
				}
			})
		}
	}
}
