package importer_test

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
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
			isMendedBySaving := fault.Field == "oauth.clientSecret" || fault.Field == "oauth.issuer" && server.Server.OAuth.Issuer == ""
			if !isMendedBySaving {
				require.Contains(t, notes, "invalid "+fault.Field)
			}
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
		yamlText, err := yaml.Marshal(map[string]any{"mcpServers": entry})
		require.NoError(t, err)
		for _, content := range []string{
			string(yamlText), "```json\n" + quote(entry) + "\n```",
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
	piece := rapid.SampledFrom([]string{
		"${A}", "${env:B}", "{env:C}", "${input:d}", "${E:-f}", "${E:-}", "${G:--g}", "${workspaceFolder}", "${config:h}",
		"{A}", "-", "--", "=", "?", "&", "x", "/", "$", "}",
	})
	text := rapid.Map(rapid.SliceOfN(piece, 1, 4), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		entry := map[string]any{"url": "https://example.com/" + text.Draw(t, "path"), "headers": map[string]string{"X": text.Draw(t, "row")}}
		if rapid.Bool().Draw(t, "stdio") {
			entry = map[string]any{
				"command": "run", "args": rapid.SliceOfN(text, 1, 3).Draw(t, "args"), "cwd": text.Draw(t, "cwd"),
				"env": map[string]string{"X": text.Draw(t, "row")},
			}
		}
		server := parseEntry(t, quote(entry))
		require.Empty(t, server.Server.Validate(model.ProjectScope))
		if server.Server.Command == "sh" {
			server.Server.Args = server.Server.Args[2:]
		}
		if left := regexp.MustCompile(`\$\{(?:env|input|config|work|[EG]:)|\{env:`); left.MatchString(quote(server.Server)) {
			require.Contains(t, strings.Join(notesOf(server), " "), "placeholder")
		}
	})
}

// TestImportNeverOffersAToolThatOpenCodeHides compares with OpenCode's rule: the last pattern that matches decides.
func TestImportNeverOffersAToolThatOpenCodeHides(t *testing.T) {
	pattern := rapid.StringMatching(`(db_|db|d|ci_)?[ab*?]{0,3}`)
	rapid.Check(t, func(t *rapid.T) {
		patterns := rapid.SliceOfNDistinct(pattern, 1, 4, rapid.ID).Draw(t, "patterns")
		actions := rapid.SliceOfN(rapid.SampledFrom([]string{"allow", "deny"}), 4, 4).Draw(t, "actions")
		var rules []string
		for i, pattern := range patterns {
			rules = append(rules, quote(pattern)+":"+quote(actions[i]))
		}
		server := parse(t, "opencode.json", `{"mcp": {"db": {"type": "remote", "url": "https://example.com"}},
			"permission": {`+strings.Join(rules, ",")+`}}`)[0]
		require.Empty(t, server.Server.Validate(model.ProjectScope))
		for _, tool := range []string{"a", "b", "aa", "ab", "ba", "bb", "aab", "bab"} {
			allowed := true
			for i, pattern := range patterns {
				if matches(pattern, "db_"+tool) {
					allowed = actions[i] == "allow"
				}
			}
			spec := server.Server
			offered := spec.IsEnabled() && (spec.Tools == nil || slices.ContainsFunc(spec.Tools, func(rule model.ToolRule) bool { return matches(rule.Name, tool) })) &&
				!slices.ContainsFunc(spec.DeniedTools, func(denied string) bool { return matches(denied, tool) })
			if offered != allowed {
				require.False(t, offered, tool)
				require.NotEmpty(t, server.Notes, "%s is hidden in silence", tool)
			}
		}
	})
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return matched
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
		{"yaml", "mcpServers:", `
  - name: server %d
    command: npx
    args: [-y, "@example/server", --root, "${workspaceFolder}", --log-level, warning, --colour, never]
    env: {API_TOKEN: abcdefghijklmnopqrstuvwxyz, HOST: "${HOST}", PORT: 8080}`, ""},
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
