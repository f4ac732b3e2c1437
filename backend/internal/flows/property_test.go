package flows_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
	"pgregory.net/rapid"

	"loadout/internal/flows"
	"loadout/internal/model"
	_ "loadout/internal/rapidseed"
)

// drawFlow writes nodes n0, n1… in assorted styles, which share values through anchors.
// Each "# keep" comment is on a line that no edit removes, unless it removes the node.
func drawFlow(t *rapid.T) string {
	flow := "# keep top\nbase: &s {mcps: &l [a], model: 1.10}\nends: &t {ok: n0, stop: n1}\nnodes: # keep nodes\n"
	indent := rapid.SampledFrom([]string{"", "  ", "    "}).Draw(t, "indent")
	for i := range rapid.IntRange(1, 4).Draw(t, "nodes") {
		node := rapid.SampledFrom([]string{
			"- id: n@\n", "\n# keep n@ above\n- id: n@ # keep n@ id\n", "-\n  id: n@\n", "- &n\n  id: n@\n", "- <<: {type: t}\n  id: n@\n",
		}).Draw(t, "start") + rapid.SampledFrom([]string{
			"", "  settings:\n", "  settings: *s # keep n@ alias\n", "  settings: {mcps: *l}\n", "  settings:\n    <<: *s\n",
			"  settings: &s # keep n@ anchor\n    # keep n@ inside\n    mcps: [b] # keep n@ list\n    model: x\n",
			"  settings:\n    mcps: &l # keep n@ block\n    - a\n    - c\n    # keep n@ below\n",
			"  settings:\n    mcps:\n      required: [c]\n\n      additional: *l\n    # keep n@ between\n    model: y\n",
		}).Draw(t, "settings") + rapid.SampledFrom([]string{
			"", "  prompt: |\n    One\n\n    # Two\n", "  prompt: >-\n    One\n    two\n", "  prompt: |+\n    One\n\n", "  prompt: \"One\n    two\"\n",
		}).Draw(t, "prompt") + rapid.SampledFrom([]string{
			"", "  transitions: *t\n", "  transitions: {<<: *t, retry: n2}\n", "  transitions: &t # keep n@ next\n    ok: n1\n",
		}).Draw(t, "transitions")
		for line := range strings.Lines(strings.ReplaceAll(node, "@", fmt.Sprint(i))) {
			flow += strings.TrimRight(indent+strings.TrimSuffix(line, "\n"), " ") + "\n"
		}
	}
	return flow + rapid.SampledFrom([]string{"", "# keep end\n", "last: *s\n"}).Draw(t, "end")
}

// drawEdit returns an edit, having made the same change to flow.
func drawEdit(t *rapid.T, flow *model.Flow, id string) model.PackageEdit {
	names := rapid.Permutation([]string{"a", "b", "c", "1", "null"}).Draw(t, "refs")
	refs := model.Refs{
		Required:   append([]string(nil), names[:rapid.IntRange(0, 2).Draw(t, "required")]...),
		Additional: append([]string(nil), names[2:rapid.IntRange(2, 5).Draw(t, "additional")]...),
	}
	change := model.PackageEdit{Flow: "pr", Node: id, Refs: &refs}
	i := slices.IndexFunc(flow.Nodes, func(node model.Node) bool { return node.ID == id })
	switch change.Op = rapid.SampledFrom([]model.EditOp{model.SetNode, model.RemoveNode, model.SetFlowRefs}).Draw(t, "op"); {
	case change.Op == model.SetFlowRefs:
		flow.Refs = refs
		return change
	case i < 0:
		change.Op, i = model.AddNode, len(flow.Nodes)
		flow.Nodes = append(flow.Nodes, model.Node{ID: id})
	case change.Op == model.RemoveNode:
		flow.Nodes = append([]model.Node(nil), slices.Delete(flow.Nodes, i, i+1)...)
		for _, node := range flow.Nodes {
			maps.DeleteFunc(node.Transitions, func(_, target string) bool { return target == id })
		}
		return change
	}
	change.Enabled = new(rapid.Bool().Draw(t, "enabled"))
	change.Transitions = rapid.MapOf(rapid.SampledFrom([]string{"ok", "stop", "<<", "a: b"}), rapid.SampledFrom([]string{"n0", "n1", "~"})).Draw(t, "next")
	flow.Nodes[i].Refs, flow.Nodes[i].Enabled, flow.Nodes[i].Transitions = refs, *change.Enabled, maps.Clone(change.Transitions)
	return change
}

// orchestratorView is what another program reads of the keys that are not Loadout's.
type orchestratorView struct {
	Base, Ends, Last any
	Nodes            []orchestratorNode
}

type orchestratorNode struct {
	ID, Prompt string
	Settings   struct{ Model any }
}

func viewOf(t *rapid.T, flow string, removed map[string]bool) (view orchestratorView) {
	require.NoError(t, yaml.Load([]byte(flow), &view), flow)
	view.Nodes = append([]orchestratorNode{}, slices.DeleteFunc(view.Nodes, func(node orchestratorNode) bool { return removed[node.ID] })...)
	return view
}

var keptComment = regexp.MustCompile(`# keep (\w+).*`)

func TestEditsDoWhatTheySayAndNoMore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files := withFlow(drawFlow(t))
		want := read(t, files).Flows[0]
		var edits []model.PackageEdit
		cameOrWent := map[string]bool{}
		for range rapid.IntRange(1, 4).Draw(t, "edits") {
			change := drawEdit(t, &want, rapid.SampledFrom([]string{"n0", "n1", "n2", "n3"}).Draw(t, "node"))
			cameOrWent[change.Node] = cameOrWent[change.Node] || change.Op == model.AddNode || change.Op == model.RemoveNode
			edits = append(edits, change)
		}
		edited := edit(t, files, edits...)
		before, after := files[flowPath], edited[flowPath]
		t.Logf("before:\n%s\nafter:\n%s", before, after)
		require.Equal(t, want, read(t, edited).Flows[0])
		require.Equal(t, files[manifestPath], edited[manifestPath])
		require.Equal(t, viewOf(t, before, cameOrWent), viewOf(t, after, cameOrWent))
		for _, comment := range keptComment.FindAllStringSubmatch(before, -1) {
			if !cameOrWent[comment[1]] {
				require.Contains(t, after, comment[0])
			}
		}
	})
}

func TestATemplateReadsBackAsItWasSet(t *testing.T) {
	text := rapid.OneOf(
		rapid.SampledFrom([]string{"", "1.10", "null", "~", "true", "${HOME}", "pa$$w0rd", "<<", "2001-01-01", "- a", "a\n", " a\n\n", "a\r\nb"}),
		rapid.StringMatching(`[a :#"'\\\[{,*&!|>%\n\té\x{85}\x{2028}\x{feff}]{0,6}`),
	)
	files := load(t, "review")
	rapid.Check(t, func(t *rapid.T) {
		template := model.ServerSpec{Name: rapid.SampledFrom([]string{"github", "docs", "lint", "1"}).Draw(t, "name"), Description: text.Draw(t, "description")}
		template.Definition = model.Definition{
			Transport: model.Stdio, Delivery: model.Direct, Command: "run", Args: rapid.SliceOfN(text, 1, 3).Draw(t, "args"),
			Env: []model.Row{{Name: "RETRIES", Value: text.Draw(t, "value")}, {Name: "EMPTY", Value: "env:A", Prefix: text.Draw(t, "prefix")}},
		}
		edited := edit(t, files, model.PackageEdit{Op: model.SetTemplate, Template: &template})
		require.Contains(t, read(t, edited).Templates, template, edited[manifestPath])
	})
}

func FuzzReadAndEdit(f *testing.F) {
	for _, name := range []string{"review", "edited"} {
		files := load(f, name)
		f.Add(files[manifestPath], files[flowPath])
	}
	f.Add(withFlow("")[manifestPath], "nodes:\n- &a {id: a, settings: &s {mcps: [x]}}\n- {<<: *a, id: b, transitions: {ok: a}}\n")
	f.Fuzz(func(t *testing.T, manifestText, flowText string) {
		files := map[string]string{manifestPath: manifestText, flowPath: flowText}
		manifest, _, faults := flows.Read(files)
		for _, fault := range faults {
			require.True(t, fault.File == "" || fault.Line > 0 && fault.Column > 0, fault)
		}
		if len(manifest.Flows) == 0 || len(manifest.Flows[0].Nodes) == 0 {
			return
		}
		flow, refs := &manifest.Flows[0], model.Refs{Required: []string{"fuzz"}}
		edited, err := flows.Edit(files, []model.PackageEdit{
			{Op: model.SetVersion, Version: "1.10"}, {Op: model.SetNode, Flow: flow.ID, Node: flow.Nodes[0].ID, Refs: &refs},
		})
		if err != nil {
			require.ErrorContains(t, err, "cannot be rewritten")
			return
		}
		manifest.Version, flow.Nodes[0].Refs = "1.10", refs
		require.Equal(t, manifest, read(t, edited))
	})
}
