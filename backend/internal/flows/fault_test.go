package flows_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/flows"
	"loadout/internal/model"
)

func assertOneFault(t *testing.T, files map[string]string, want string) {
	t.Helper()
	manifest, _, faults := flows.Read(files)
	assert.Empty(t, manifest)
	if assert.Len(t, faults, 1, want) {
		assert.Contains(t, faults[0].String(), want)
	}
}

func TestManifestFaultsSayWhere(t *testing.T) {
	const remote = "mcps:\n- id: a\n  transport: http\n  url: https://example.com\n"
	for rest, want := range map[string]string{
		"schemaVersion: 2":                          "2:16: schemaVersion: must be 1",
		"version: 1/2":                              "2:10: version: must be 1 to 64",
		"version: ..":                               "2:10: version: must be 1 to 64",
		"version: [1]":                              "2:10: version: must be 1 to 64",
		"name: other":                               `2:1: the key "name" is already set on line 1`,
		"a: b: c":                                   "2:5: cannot read the YAML",
		"a: *b":                                     "2:4: cannot read the YAML",
		"a: {<<: 1}":                                "2:9: << merges only",
		"---\nname: other":                          "2:1: cannot read the YAML: a second document",
		"mcpServers: []":                            "2:1: mcpServers: is not read; name it mcps",
		"mcps: github":                              "2:7: mcps: must be a list",
		"mcps: [{id: a b}]":                         "2:13: mcps[0].id: must be 1 to 64",
		"mcps: [{description: a}]":                  "2:8: mcps[0].id: is missing",
		"mcps: [a, {id: A}]":                        "2:16: mcps[1].id: repeats the ID on line 2",
		"mcps: [{id: a, command: a}]":               "2:25: mcps[0].command: belongs to a template",
		"mcps: [{id: a, transport: ws}]":            "2:27: mcps[0].transport: must be one of",
		"mcps: [{id: a, transport: stdio}]":         "2:8: mcps[0].command: a stdio server needs a command",
		remote + "  bearerTokn: env:A":              "6:3: mcps[0].bearerTokn: is not a known key",
		remote + "  args: [a]":                      "6:9: mcps[0].args: does not apply",
		remote + "  agents: [claude, vi]":           "6:20: mcps[0].agents[1]: must be one of",
		remote + "  enabled: maybe":                 "6:12: mcps[0].enabled: must be true or false",
		remote + "  headers: {Host: a}":             "6:13: mcps[0].headers.Host: Host is set by HTTP",
		remote + "  headers: {A: 'env:'}":           "6:16: mcps[0].headers.A: must be env: and a variable",
		remote + "  headers: {A: [b]}":              "6:16: mcps[0].headers.A: must be text",
		remote + "  headers: {A: {secret: b}}":      "6:25: mcps[0].headers.A.secret: a package server cannot name a stored secret",
		remote + "  headers: {A: {value: b, c: d}}": "6:27: mcps[0].headers.A.c: is not a known key",
		"flows: [pr]":                               "2:9: flows[0]: must have an id and a path",
		"flows: [{id: a/b, path: flows/pr}]":        "2:14: flows[0].id: must be 1 to 64",
		"flows: [{id: pr, path: nowhere}]":          "2:24: flows[0].path: the package has no file nowhere",
		"flows: [{id: pr, path: ../flows/pr}]":      "2:24: flows[0].path: must stay inside",
		"flows: [{id: pr, path: /flows/pr}]":        "2:24: flows[0].path: must stay inside",
		"flows: [{id: pr, path: package.yaml}]":     "2:24: flows[0].path: package.yaml is already in use",
		"flows: [{id: a, path: flows/pr}, {id: b, path: flows/pr}]": "2:48: flows[1].path: flows/pr/flow.yaml is already in use",
	} {
		assertOneFault(t, withManifest(rest), manifestPath+":"+want)
	}
}

func TestFlowFaultsSayWhere(t *testing.T) {
	for flow, want := range map[string]string{
		"":                                     "1:1: the file is empty",
		"- a":                                  "1:1: the file must hold keys and values",
		"a: 1\nb: caf\xe9":                     "2:7: the file must be UTF-8",
		"a:\n\tb: 1":                           "2:1: cannot read the YAML: found character that cannot start any token; indent with spaces",
		"a:\u00A0b\nc: d":                      "2:2: cannot read the YAML: mapping values are not allowed in this context; this line or the one above holds a no-break space",
		"```yaml\na: 1\n```":                   "1:1: cannot read the YAML: found character that cannot start any token; remove the lines of the Markdown fence",
		"a: &a [*a]":                           "1:8: the alias *a is inside the value",
		"mcps: {optional: [a]}":                "1:8: mcps.optional: is not a known key; use required, additional",
		"mcps: [a, é]":                         "1:11: mcps[1]: must be 1 to 64",
		"nodes: [a]":                           "1:9: nodes[0]: must hold keys and values",
		"nodes: [{type: a}]":                   "1:9: nodes[0].id: is missing",
		"nodes:\n- id: a\n- id: a":             "3:7: nodes[1].id: repeats the ID on line 2",
		"nodes: [{id: a, mcps: [b]}]":          "1:17: nodes[0].mcps: is not read here; put mcps under the node's settings",
		"nodes: [{id: a, settings: {mcp: b}}]": "1:28: nodes[0].settings.mcp: is not read",
		"nodes: [{id: a, settings: {mcps: {required: b}}}]": "1:45: nodes[0].settings.mcps.required: must be a list",
	} {
		assertOneFault(t, withFlow(flow), flowPath+":"+want)
	}
}

func TestOneReadingFindsEveryFault(t *testing.T) {
	_, _, faults := flows.Read(map[string]string{manifestPath: "mcps: [a b]\nflows: [{id: pr, path: flows/pr}]", flowPath: "nodes: [{}, {}]"})
	assert.Len(t, faults, 4)

	_, _, faults = flows.Read(withFlow("nodes:\n" + repeat("- type: t%d\n", 500)))
	require.Len(t, faults, 101)
	assert.Contains(t, faults[100].Message, "only the first 100")
}

func TestUnsafeFoldersAreRefused(t *testing.T) {
	for _, path := range []string{"", ".", "../a", "a/../b", "/a", "a//b", "a/", `a\b`, "C:a", "a\nb", strings.Repeat("a", 257)} {
		files := withManifest("")
		files[path] = ""
		assertOneFault(t, files, "must be relative to the package's folder")
	}
	assertOneFault(t, map[string]string{"review/package.yaml": "name: review"}, "there is no package.yaml at the top")
	assertOneFault(t, map[string]string{manifestPath: "name: a", "maister-package.yaml": "name: a"}, "keep one")
}

func TestLimits(t *testing.T) {
	assert.Len(t, read(t, withFlow("nodes:\n"+repeat("- {id: n%d, settings: {mcps: [r%[1]d]}}\n", 500))).Flows[0].Nodes, 500)

	bomb := "a0: &a0 [x, x]\n"
	for i := range 60 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for want, flow := range map[string]string{
		"nodes: has 501 entries; the limit is 500": "nodes:\n" + repeat("- id: n%d\n", 501),
		"mcps: has 501 entries; the limit is 500":  "mcps:\n" + repeat("- r%d\n", 501),
		"want 501 refs":                         "mcps: [a]\nnodes:\n" + repeat("- {id: n%d, settings: {mcps: [r%[1]d]}}\n", 500),
		"aliases stand for more than the limit": bomb,
		"depth of 64":                           "a: " + strings.Repeat("[", 10_000),
		"limit of 300000":                       "a: [" + strings.Repeat("a,", 1_000_000) + "]",
		"the limit is 4194304":                  strings.Repeat("#", model.MaxPackageBytes),
	} {
		assertOneFault(t, withFlow(flow), want)
	}
}
