package flows_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/flows"
	"loadout/internal/model"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func edit(t require.TestingT, files map[string]string, edits ...model.PackageEdit) map[string]string {
	edited, err := flows.Edit(files, edits)
	require.NoError(t, err, "%s\n%s", files[manifestPath], files[flowPath])
	return edited
}

func setRefs(node string, required, additional []string) model.PackageEdit {
	return model.PackageEdit{Op: model.SetNode, Flow: "pr", Node: node, Refs: &model.Refs{Required: required, Additional: additional}}
}

func removeNode(node string) model.PackageEdit {
	return model.PackageEdit{Op: model.RemoveNode, Flow: "pr", Node: node}
}

func everyKindOfEdit(t *testing.T) []model.PackageEdit {
	docs := read(t, load(t, "review")).Templates[0]
	docs.URL, docs.Headers[0].Value = "https://docs.example.com/v2", "env:DOCS_KEY"
	return []model.PackageEdit{
		{Op: model.SetVersion, Version: "1.20"},
		{Op: model.SetTemplate, Template: &docs},
		{Op: model.RemoveMCP, Ref: "LINT"},
		{Op: model.AddRequirement, Ref: "jira"},
		{Op: model.SetTemplate, Template: &model.ServerSpec{Name: "files", Definition: model.Definition{
			Transport: model.Stdio, Command: "files-mcp", Args: []string{"/opt/My Tools", "", "1.10"}, Env: []model.Row{{Name: "ROOT", Value: "env:ROOT", Suffix: "/src"}},
		}}},
		{Op: model.SetFlowRefs, Flow: "pr", Refs: &model.Refs{Required: []string{"github", "jira"}}},
		setRefs("analyse", []string{"github"}, []string{"docs", "files"}),
		setRefs("fix", []string{"files"}, nil),
		{Op: model.AddNode, Flow: "pr", Node: "merge", Type: "shell", Transitions: map[string]string{"failure": "fix"}},
		{Op: model.SetNode, Flow: "pr", Node: "fix", Transitions: map[string]string{"success": "merge"}},
		{Op: model.SetNode, Flow: "pr", Node: "analyse", Enabled: new(false)},
		removeNode("report"),
	}
}

func TestEditsMatchTheGoldenPackage(t *testing.T) {
	files := load(t, "review")
	got := edit(t, files, everyKindOfEdit(t)...)
	if *update {
		for path, text := range got {
			require.NoError(t, os.WriteFile("testdata/edited/"+path, []byte(text), 0o644))
		}
	}
	assert.Equal(t, load(t, "edited"), got)
	assert.Equal(t, load(t, "review"), files, "the input is left as it was")
	assert.Equal(t, "1.20", read(t, got).Version)
}

func TestEditsKeepAWindowsFileAWindowsFile(t *testing.T) {
	windows := func(files map[string]string) map[string]string {
		for path, text := range files {
			files[path] = "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
		}
		return files
	}
	assert.Equal(t, windows(load(t, "edited")), edit(t, windows(load(t, "review")), everyKindOfEdit(t)...))
}

func TestSavingWhatWasReadChangesNoByte(t *testing.T) {
	files := load(t, "review")
	files["notes.txt"] = "not: [yaml"
	manifest := read(t, files)
	edits := []model.PackageEdit{
		{Op: model.SetVersion, Version: manifest.Version},
		{Op: model.AddRequirement, Ref: "github"},
		{Op: model.SetTemplate, Template: &manifest.Templates[0]},
		{Op: model.SetTemplate, Template: &manifest.Templates[1]},
		{Op: model.SetFlowRefs, Flow: "pr", Refs: &manifest.Flows[0].Refs},
	}
	for _, node := range manifest.Flows[0].Nodes {
		edits = append(edits, model.PackageEdit{
			Op: model.SetNode, Flow: "pr", Node: node.ID, Type: node.Type, Enabled: &node.Enabled, Refs: &node.Refs, Transitions: node.Transitions,
		})
	}
	assert.Equal(t, files, edit(t, files, edits...))
}

func TestAnEditChangesOnlyItsOwnNode(t *testing.T) {
	addB := setRefs("a", nil, []string{"b"})
	for _, c := range []struct {
		name, before string
		edit         model.PackageEdit
		after        string
	}{
		{
			"an alias is written out", "x: &x {mcps: [x]}\nnodes:\n- id: a\n  settings: *x\n- id: z\n  settings: *x\n", addB,
			"x: &x {mcps: [x]}\nnodes:\n- id: a\n  settings: {mcps: [b]}\n- id: z\n  settings: *x\n",
		},
		{
			"an anchor moves to its first alias", "nodes:\n- id: a\n  settings: &x {mcps: [x]}\n- id: y\n  settings: *x\n- id: z\n  settings: *x\n", addB,
			"nodes:\n- id: a\n  settings: {mcps: [b]}\n- id: y\n  settings: &x {mcps: [x]}\n- id: z\n  settings: *x\n",
		},
		{
			"a removed node leaves its anchor behind", "nodes:\n- id: a\n  type: &t shell\n- id: z\n  type: *t\n", removeNode("a"),
			"nodes:\n- id: z\n  type: &t shell\n",
		},
		{
			"merged refs are overridden", "x: &x {mcps: [x]}\nnodes:\n- id: a\n  settings:\n    <<: *x\n", setRefs("a", nil, nil),
			"x: &x {mcps: [x]}\nnodes:\n- id: a\n  settings:\n    <<: *x\n    mcps: []\n",
		},
		{
			"a merged transition is removed", "x: &x {ok: a, stop: z}\nnodes:\n- id: a\n- id: z\n  transitions: {<<: *x}\n", removeNode("a"),
			"x: &x {ok: a, stop: z}\nnodes:\n- id: z\n  transitions: {stop: z}\n",
		},
		{
			"the indentation is the file's", "nodes:\n    -   id: a\n\n        type:   t\n", addB,
			"nodes:\n    -   id: a\n\n        type:   t\n        settings:\n            mcps: [b]\n",
		},
		{
			"comments follow their refs", "nodes:\n- id: a\n  settings:\n    mcps:\n    # why x\n    - x\n    - y # why y\n", setRefs("a", nil, []string{"b", "y"}),
			"nodes:\n- id: a\n  settings:\n    mcps:\n    - b\n    - y # why y\n",
		},
		{
			"a blank value stays blank", "nodes:\n- id: a\n  settings: {model: , mcps: [x]}\n", addB,
			"nodes:\n- id: a\n  settings:\n    model:\n    mcps: [b]\n",
		},
		{"lines that end in CR", "# top\rnodes:\r- id: a # first\r- id: z\r", removeNode("z"), "# top\rnodes:\r- id: a # first\r"},
		{"the last node goes", "nodes: # steps\n- id: a\nname: n\n", removeNode("a"), "nodes: [] # steps\nname: n\n"},
		{"a file of JSON", `{"nodes": [{"id": "a"}]}`, addB, `{"nodes": [{"id": "a", settings: {mcps: [b]}}]}` + "\n"},
	} {
		assert.Equal(t, c.after, edit(t, withFlow(c.before), c.edit)[flowPath], c.name)
	}
}

func TestFlowsAreAddedAndRemoved(t *testing.T) {
	files := load(t, "review")
	added := edit(t, files, model.PackageEdit{Op: model.AddFlow, Flow: "123"}, model.PackageEdit{Op: model.AddNode, Flow: "123", Node: "start"})
	assert.Equal(t, "schemaVersion: 1\nnodes:\n  - id: start\n", added["flows/123/flow.yaml"])
	assert.Equal(t, "123", read(t, added).Flows[1].ID)
	assert.Equal(t, load(t, "review"), files, "the input is left as it was")

	removed := edit(t, added, model.PackageEdit{Op: model.AddNode, Flow: "123", Node: "end"}, model.PackageEdit{Op: model.RemoveFlow, Flow: "123"})
	assert.Equal(t, files, removed)

	files["flows/notes/flow.yaml"] = "kept: true"
	_, err := flows.Edit(files, []model.PackageEdit{{Op: model.AddFlow, Flow: "notes"}})
	assert.ErrorContains(t, err, "already has a file at flows/notes")
}

func TestBadEditsAreRefused(t *testing.T) {
	secret := model.ServerSpec{Name: "a", Definition: model.Definition{URL: "https://example.com", Headers: []model.Row{{Name: "A", Secret: "b"}}}}
	for want, bad := range map[string]model.PackageEdit{
		"op: must be one of":                       {Op: "rename"},
		"flow: the package has no flow":            {Op: model.SetNode, Flow: "other", Node: "fix"},
		"flow: the package already has a flow":     {Op: model.AddFlow, Flow: "PR"},
		"flow: must be 1 to 64":                    {Op: model.AddFlow, Flow: "../up"},
		`flow: the package has no flow "gone"`:     {Op: model.RemoveFlow, Flow: "gone"},
		"node: the flow has no node":               removeNode("other"),
		"node: the flow already has":               {Op: model.AddNode, Flow: "pr", Node: "fix"},
		"node: is missing":                         {Op: model.AddNode, Flow: "pr"},
		"transitions: each needs":                  {Op: model.SetNode, Flow: "pr", Node: "fix", Transitions: map[string]string{"ok": ""}},
		"refs: is missing":                         {Op: model.SetFlowRefs, Flow: "pr"},
		"refs.required[0]: must be 1 to 64":        setRefs("fix", []string{"a b"}, nil),
		"template: is missing":                     {Op: model.SetTemplate},
		"template.headers[0].secret: a package":    {Op: model.SetTemplate, Template: &secret},
		"ref: the package has a template \"docs\"": {Op: model.AddRequirement, Ref: "docs"},
		"ref: the package's mcps has no entry":     {Op: model.RemoveMCP, Ref: "other"},
		"version: must be 1 to 64":                 {Op: model.SetVersion, Version: "a/b"},
	} {
		edited, err := flows.Edit(load(t, "review"), []model.PackageEdit{{Op: model.SetVersion, Version: "2"}, bad})
		require.ErrorContains(t, err, "edits[1]."+want)
		assert.True(t, model.IsKind(err, model.KindInvalid))
		assert.Nil(t, edited)
	}
}

func TestAnEditNeverOverwritesWhatItCannotRead(t *testing.T) {
	for flow, want := range map[string]string{
		"nodes: {a: {}}":                     "1:8: nodes: must be a list",
		"nodes: [{id: a, settings: [fast]}]": "1:27: settings: must hold keys and values",
		"nodes: [{id: a":                     "cannot read the YAML",
	} {
		_, err := flows.Edit(withFlow(flow), []model.PackageEdit{setRefs("a", []string{"b"}, nil)})
		assert.ErrorContains(t, err, want)
	}
}
