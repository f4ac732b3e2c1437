package configfile

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
	"pgregory.net/rapid"

	"loadout/internal/model"
	_ "loadout/internal/rapidseed"
)

func read(source string) (*File, error) { return Read("", source, func(int) error { return nil }) }

func TestTextIsReadAsItWasTyped(t *testing.T) {
	file, err := read("\ufeff---\r\nproject: 007\r\nx-base: &base {command: npx, args: [no, 1.10, 0123, 1e3, 2024-01-02, '']}\r\n" +
		"servers:\r\n- {<<: *base, name: on, enabled: False}\r\n---\r\n")
	require.NoError(t, err)
	assert.Equal(t, "007", file.Project)
	assert.Equal(t, model.ServerSpec{
		Name: "on", Enabled: new(false),
		Definition: model.Definition{Command: "npx", Args: []string{"no", "1.10", "0123", "1e3", "2024-01-02", ""}},
	}, file.Servers[0].ServerSpec)
}

func TestWhatIsAmbiguousIsRefusedWithItsLine(t *testing.T) {
	bomb := "x-0: &a0 [aaaaaaaaaaaaaaaa]"
	for i := 1; i < 30; i++ {
		bomb += fmt.Sprintf("\nx-%d: &a%[1]d [*a%d, *a%[2]d]", i, i-1)
	}
	for source, want := range map[string]string{
		"servers: [{name: a, enabled: no}]":             ":2:30: servers[0].enabled: must be true or false",
		"servers: [{name: a, toolTimeoutSeconds: 010}]": "no leading zero",
		"servers: [{name: a, args: [null]}]":            "servers[0].args[0]: is null",
		"servers: [{name: a, args: [{NAME}]}]":          "put it in quotes",
		"servers:\n- name: a\n  oauth:":                 ":4:9: servers[0].oauth: is empty",
		"servers: {a: {}}":                              "must be a list",
		"description: !env TEXT":                        "has a YAML tag",
		"allowed_host_env: [A]":                         "write allowedHostEnv",
		"profiles: []":                                  "attachedProfiles",
		"platform: true":                                "either",
		"---\nproject: other":                           "a second document",
		"servers:\n\t- name: a":                         "not tabs",
		"x-a:\u00A0b\n# c\nservers: []":                 "line 2 has a no-break space",
		"x-a: &a [*a]":                                  "inside the value",
		bomb:                                            "aliases stand for more than the limit",
		strings.Repeat("\n", maxPunctuation):            "limit of 200000",
	} {
		_, err := read("project: shop\n" + source)
		assert.ErrorContains(t, err, want)
	}
}

func TestAnyTextSurvivesWritingAndIsSafeOnATerminal(t *testing.T) {
	traps := []string{"no", "~", "1.10", "0o7", "1:20", "<<", " ", "\n", "\t", "#", ": ", "- ", "[", "\"", "'", "\x1b", "\u0085", "\u202e", "-----BEGIN", "a"}
	texts := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOfN(rapid.SampledFrom(traps), 0, 4), func(parts []string) string {
		return strings.Join(parts, "")
	}))
	rapid.Check(t, func(t *rapid.T) {
		var server model.ConfiguredServer
		server.Description, server.Args = texts.Draw(t, "description"), rapid.SliceOfN(texts, 1, 20).Draw(t, "args")
		server.OAuth = &model.OAuth{Params: map[string]string{texts.Draw(t, "key"): texts.Draw(t, "value")}}
		written := model.Configuration{Project: "shop", Servers: []model.ConfiguredServer{server}}
		source, err := Write(&written, "https://loadout.example.com/schema")
		require.NoError(t, err)
		assert.False(t, strings.ContainsAny(source, "\x1b\r\u0085\u202e"), "%q", source)
		file, err := read(source)
		require.NoError(t, err, source)
		assert.Equal(t, written, file.Configuration, source)
	})
}

func TestTheManualsExamplePassesTheReaderAndTheSchema(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/git.md")
	require.NoError(t, err)
	_, example, _ := strings.Cut(string(manual), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	file, err := read(example)
	require.NoError(t, err)
	plan, err := file.Compare(Target{Name: "shop"}, &model.ApplyRequest{})
	require.NoError(t, err)
	assert.Len(t, plan.Steps, 6)

	encoded, err := json.Marshal(Schema())
	require.NoError(t, err)
	var schema openapi3.Schema
	require.NoError(t, json.Unmarshal(encoded, &schema))
	check := func(source string) error {
		var document any
		require.NoError(t, yaml.Unmarshal([]byte(source), &document))
		return schema.VisitJSON(document)
	}
	assert.NoError(t, check(example))
	assert.Error(t, check(strings.Replace(example, "destinations", "value", 1)))
	assert.Error(t, check(example+"bindings: [{ref: a, target: {scope: other, name: a}}]"))
	assert.NoError(t, check("platform: true\nservers: []\nprofiles: []"))
	for _, refused := range []string{
		"servers: []", "platform: false", "project: shop\nprofiles: []", "platform: true\nbindings: []",
		"project: shop\nplatform: true",
	} {
		assert.Error(t, check(refused), refused)
	}
}
