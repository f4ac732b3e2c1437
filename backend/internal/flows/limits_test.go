package flows_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/flows"
	"loadout/internal/model"
)

func TestNoLineEndGetsPastTheLimitOnPunctuation(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r", "\u0085", "\u2028", "\u2029"} {
		assertOneFault(t, withFlow("a:"+strings.Repeat(end+"-", 61_000)), "the file has more than the limit of 60000")
		read(t, withFlow("a:"+strings.Repeat(end+"-", 59_000)))
	}
}

func TestWhatMultipliesIsLimited(t *testing.T) {
	chain := "a0: &a0 {k: 1}\n"
	for i := range 400 {
		chain += fmt.Sprintf("a%d: &a%[1]d {k%[1]d: 1, l%[1]d: 1, <<: *a%d}\n", i+1, i)
	}
	shared := "a: &a {" + repeat("k%d: 1, ", 600) + "}\n"
	for want, flow := range map[string]string{
		"has 1001 keys":               repeat("k%d: 1\n", 1001),
		"with those that it merges":   shared + "b: {<<: [*a, *a]}",
		"values behind aliases":       shared + "b: [" + strings.Repeat("*a, ", 60) + "]",
		"the key is 2000 bytes long":  "? " + strings.Repeat("k", 2000) + "\n: 1",
		"%TAG lines are longer":       repeat("%%TAG !a%d! t\n", 100) + "---\na: 1",
		"longer than the limit of 25": "%TAG !a! " + strings.Repeat("t", 100_000) + "\r---\ra: !a!b c",
	} {
		assertOneFault(t, withFlow(flow), want)
	}
	_, _, faults := flows.Read(withFlow(chain))
	assert.NotEmpty(t, faults)
}

func TestEditsCannotMakeAPackageHuge(t *testing.T) {
	var additions []model.PackageEdit
	for i := range 100 {
		additions = append(additions, model.PackageEdit{Op: model.AddNode, Flow: "pr", Node: fmt.Sprint("n", i)})
	}
	deep := strings.Repeat("{a: ", 60) + "[" + strings.Repeat("{a,b},", 19_000) + "]" + strings.Repeat("}", 60)
	for _, flow := range []string{
		"nodes:\n" + strings.Repeat(" ", 100_000) + "- id: a\n",
		"{nodes: [], x: " + deep + "}",
	} {
		_, err := flows.Edit(withFlow(flow), additions)
		assert.ErrorContains(t, err, "would make the package longer than the limit")
	}
}

func TestARemovalDropsOnlyTheTransitionsThatWereThere(t *testing.T) {
	files := edit(t, withFlow("nodes:\n- {id: a, transitions: {x: c}}\n- {id: b, transitions: {x: c}}\n- {id: d, transitions: {x: c}}\n- id: c\n"),
		removeNode("c"),
		model.PackageEdit{Op: model.AddNode, Flow: "pr", Node: "c"},
		model.PackageEdit{Op: model.SetNode, Flow: "pr", Node: "a", Transitions: map[string]string{"y": "c"}},
		model.PackageEdit{Op: model.SetNode, Flow: "pr", Node: "b", Type: "shell"})
	nodes := read(t, files).Flows[0].Nodes
	assert.Equal(t, map[string]string{"y": "c"}, nodes[0].Transitions)
	assert.Empty(t, nodes[1].Transitions)
	assert.Empty(t, nodes[2].Transitions)
}

func allocatedBy(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestEditsCostTheirSumWithTheFlowAndNotTheirProduct(t *testing.T) {
	files := withFlow("nodes:\n" + repeat("- {id: n%d, transitions: {"+repeat("t%d: n%[1]d, ", 150)+"}}\n", 150))
	var removals []model.PackageEdit
	for i := range 75 {
		removals = append(removals, removeNode(fmt.Sprint("n", i)))
	}
	one := allocatedBy(func() { edit(t, files, removals[0]) })
	assert.Less(t, allocatedBy(func() { edit(t, files, removals...) }), one)
}

func TestWhatIsReservedFollowsWhatIsParsed(t *testing.T) {
	cost := func(files map[string]string, edits ...model.PackageEdit) (most int) {
		require.NoError(t, flows.Reserve(files, edits, func(bytes int) error {
			most = max(most, bytes)
			return nil
		}))
		return most
	}
	files := withFlow("prompt: this & *that*\nnodes:\n" + repeat("- id: n%d\n", 500))
	plain := cost(files)
	assert.Less(t, plain, 2<<20)
	assert.Greater(t, cost(files, removeNode("n1")), plain)

	files["prompts/long.md"] = strings.Repeat("a, b,\n", 100_000)
	assert.Equal(t, plain, cost(files), "a prompt is not parsed")
	assert.Greater(t, cost(withFlow("a: ["+strings.Repeat("a,", 50_000)+"]")), 30<<20)
	assert.Greater(t, cost(withFlow("a: &a ["+strings.Repeat("a,", 250)+"]\nb: ["+strings.Repeat("*a,", 200)+"]")), 30<<20)
}
