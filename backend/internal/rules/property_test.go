package rules

import (
	"encoding/json"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"loadout/internal/model"
	_ "loadout/internal/rapidseed"
)

// The alphabets are small, so that rules and calls often meet.
var (
	toolNames     = []string{"a", "b", "A", "aa", "ab", "aB", "ba", "a*"}
	argumentNames = []string{"x", "y", "X"}
	givenValues   = []any{"p", "q", "pp", "pq", "ppq", "p..", "1", 1.0, true}

	anyLayer = rapid.Custom(func(t *rapid.T) (layer model.ToolRules) {
		name := rapid.StringMatching(`[abA]{1,2}\*?|\*`)
		values := rapid.SliceOfN(rapid.SampledFrom([]any{"p", "q", "pq", "p*", "pp*", "*", "1", 1.0, true}), 1, 3)
		for _, name := range rapid.SliceOfNDistinct(name, 0, 3, rapid.ID).Draw(t, "tools") {
			layer.Tools = append(layer.Tools, model.ToolRule{
				Name: name, Digest: rapid.SampledFrom([]string{"", "", "", "one", "two"}).Draw(t, "digest"),
				Arguments: rapid.OneOf(rapid.Just[map[string][]any](nil),
					rapid.MapOfN(rapid.SampledFrom(argumentNames), values, 0, 2)).Draw(t, "arguments"),
			})
		}
		layer.DeniedTools = rapid.SliceOfN(rapid.StringMatching(`[abA]{2}\*?`), 0, 1).Draw(t, "denied")
		return layer
	})
)

// allArguments is every object of givenValues that has x, y, or both, and a few more.
var allArguments = func() []map[string]any {
	all := []map[string]any{{}}
	for _, x := range givenValues {
		all = append(all, map[string]any{"x": x}, map[string]any{"y": x}, map[string]any{"X": x}, map[string]any{"x": x, "X": x})
		for _, y := range givenValues {
			all = append(all, map[string]any{"x": x, "y": y}, map[string]any{"X": x, "y": y})
		}
	}
	return all
}()

func passes(p *Policy, name string, arguments map[string]any) bool {
	return judge(p, name, string(encode(arguments))) == ""
}

func TestACallPassesTheLayersTogetherOnlyIfItPassesEach(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		layers := rapid.SliceOfN(anyLayer, 3, 3).Draw(t, "layers")
		both, rest, _ := Bind(&model.ServerSpec{Tools: layers[0].Tools, DeniedTools: layers[0].DeniedTools}, layers[1])
		resolved := model.ResolvedServer{Tools: both.Tools, DeniedTools: both.DeniedTools, BindingRules: rest, Limits: &layers[2]}
		together, each := Compile(resolved.RuleLayers()...), []*Policy{Compile(layers[0]), Compile(layers[1]), Compile(layers[2])}
		for _, name := range toolNames {
			for _, arguments := range allArguments {
				isRefused := slices.ContainsFunc(each, func(p *Policy) bool { return !passes(p, name, arguments) })
				require.Equal(t, !isRefused, passes(together, name, arguments), "%s %v", name, arguments)
			}
			if tool, refusal := together.Tool(name); refusal == nil {
				for _, policy := range each {
					own, _ := policy.Tool(name)
					require.Subset(t, tool.Pins, own.Pins, name)
					require.True(t, policy.AllowsMethod("resources/read") || !together.AllowsMethod("resources/read"))
				}
			}
		}
	})
}

func TestWhatIsListedIsWhatMayBeCalled(t *testing.T) {
	anyProperty := rapid.SampledFrom([]string{
		`{}`, `{}`, `{"type":"string"}`, `{"type":["integer","null"]}`, `{"type":"array"}`, `{"enum":["q","pp",true,{}]}`,
	})
	rapid.Check(t, func(t *rapid.T) {
		policy := Compile(rapid.SliceOfN(anyLayer, 1, 3).Draw(t, "layers")...)
		properties := map[string]json.RawMessage{}
		for name, property := range rapid.MapOfN(rapid.SampledFrom(argumentNames), anyProperty, 2, 3).Draw(t, "schema") {
			properties[name] = json.RawMessage(property)
		}
		inputSchema := encode(map[string]any{"properties": properties})
		for _, name := range toolNames {
			tool, _ := policy.Tool(name)
			calls := slices.DeleteFunc(slices.Clone(allArguments), func(given map[string]any) bool {
				return !passes(policy, name, given) || slices.ContainsFunc(tool.Arguments, func(a Argument) bool {
					return a.Check(ReadSchema(inputSchema).Property(a.Name), given[a.Name]) != nil
				})
			})
			isListed := policy.Try(model.TriedTool{Name: name, InputSchema: json.RawMessage(inputSchema)}).Allowed
			if require.Equal(t, len(calls) > 0, isListed, name); !isListed {
				continue
			}
			shown := SchemaOf(tool.Describe(encode(map[string]any{"inputSchema": inputSchema})))
			for _, argument := range tool.Arguments {
				require.Contains(t, decode[[]string](shown.whole.values["required"]), argument.Name)
				enum := shown.Property(argument.Name).enum
				for _, value := range givenValues {
					canBeGiven := slices.ContainsFunc(calls, func(given map[string]any) bool { return given[argument.Name] == value })
					require.True(t, enum == nil || slices.Contains(enum, value) == canBeGiven, value)
				}
			}
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	policy := Compile(layersOf(b, `{"tools": [{"name": "*", "arguments": {"repo": ["shop*"]}}]}`)...)
	ligatures := strings.Repeat("\ufdfa", 5<<20)
	for name, arguments := range map[string]string{
		"usual":      `{"owner":"acme","repo":"shop","state":"open"}`,
		"long key":   `{"` + ligatures + `":1}`,
		"long value": `{"repo":"shop` + ligatures + `"}`,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				judge(policy, "read", arguments)
			}
		})
	}
}

// FuzzCheck reads whatever is let through as forgiving servers would.
func FuzzCheck(f *testing.F) {
	for _, arguments := range []string{
		`{"repo":"shop","path":"src/a"}`, `{"repo":"shop","REPO":"x","path":"src/%2e%2e"}`, `{"repo":["shop"],"path":"src/.\t."}`,
	} {
		f.Add("get_file", arguments)
	}
	policy := Compile(layersOf(f, `{"tools": [{"name": "*", "arguments": {"repo": ["shop"]}},
		{"name": "get_*", "arguments": {"path": ["src/*"]}}], "deniedTools": ["get_key*"]}`)...)
	f.Fuzz(func(t *testing.T, name, arguments string) {
		if judge(policy, name, arguments) != "" || !json.Valid([]byte(arguments)) {
			return
		}
		var read struct{ Repo, Path any } // This takes the last of a key, in any letter case.
		require.NoError(t, json.Unmarshal([]byte(arguments), &read))
		require.Equal(t, "shop", read.Repo)
		name = strings.ToLower(strings.TrimSpace(name))
		require.False(t, strings.HasPrefix(name, "get_key"))
		if !strings.HasPrefix(name, "get_") {
			return
		}
		for file, err := read.Path.(string), error(nil); err == nil; {
			require.True(t, strings.HasPrefix(path.Clean(file)+"/", "src/"), file)
			before := file
			if file, err = url.PathUnescape(file); file == before {
				return
			}
		}
	})
}
