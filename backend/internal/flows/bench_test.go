package flows_test

import (
	"fmt"
	"strings"
	"testing"

	"loadout/internal/model"
)

func benchmarkFlows(b *testing.B, run func(b *testing.B, files map[string]string)) {
	const node = `
  # Step %d.
  - id: n%[1]d
    type: ai_coding
    prompt: |
      Read the diff and report what is wrong with it.
    settings:
      mcps: {required: [github], additional: [docs, lint]}
    transitions: {success: n0, failure: n1}
`
	for _, count := range []int{50, 500} {
		files := withFlow("nodes:\n" + repeat(node, count))
		b.Run(fmt.Sprintf("%d nodes", count), func(b *testing.B) {
			for b.Loop() {
				run(b, files)
			}
		})
	}
}

func BenchmarkRead(b *testing.B) {
	benchmarkFlows(b, func(b *testing.B, files map[string]string) { read(b, files) })
}

func BenchmarkEdit(b *testing.B) {
	benchmarkFlows(b, func(b *testing.B, files map[string]string) {
		edit(b, files, setRefs("n25", []string{"jira"}, nil), removeNode("n1"))
	})
}

func BenchmarkEditEveryNode(b *testing.B) {
	benchmarkFlows(b, func(b *testing.B, files map[string]string) {
		edits := make([]model.PackageEdit, strings.Count(files[flowPath], "- id:"))
		for i := range edits {
			edits[i] = setRefs(fmt.Sprint("n", i), []string{"jira"}, nil)
		}
		edit(b, files, edits...)
	})
}
