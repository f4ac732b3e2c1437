package flows

import (
	"strings"

	"loadout/internal/model"
)

// The most memory that was measured, on files made to take it. The parser queues every token of a collection in
// braces, and an edit holds the tree, the emitter's copy and the tree that is read back.
const (
	bytesPerMarkRead   = 650
	bytesPerMarkEdited = 1600
	// bytesPerMarkKept is for the manifest that comes of all the files.
	bytesPerMarkKept = 100
	bytesPerByte     = 6
)

// Cost returns the most bytes of memory that Edit, and then Read, take. It takes little itself.
func Cost(files map[string]string, edits []model.PackageEdit) int {
	size, largest, total := 0, 0, 0
	for _, source := range sourcesOf(files) {
		count := punctuationOf(source)
		if strings.Contains(source, "&") && strings.Contains(source, "*") {
			count = maxFilePunctuation // Only parsing tells what its aliases stand for.
		}
		size, largest, total = size+len(source), max(largest, count), total+count
	}
	for _, edit := range edits {
		const marksPerEdit = 8
		total += marksPerEdit + punctuationAddedBy(edit)
	}
	trees := bytesPerMarkRead * min(largest, maxFilePunctuation)
	if len(edits) > 0 {
		trees = bytesPerMarkEdited * min(total, maxFilePunctuation)
	}
	return bytesPerByte*size + max(trees, bytesPerMarkKept*min(total, maxPunctuation))
}

// sourcesOf returns the texts that may be parsed: a package's other files, such as prompts, never are.
// With a manifest that is itself costly to parse, or broken, it returns them all.
func sourcesOf(files map[string]string) map[string]string {
	const cheapBytes, cheapMarks = 64 << 10, 1000
	manifest, r := files[manifestFile]+files[otherManifestFile], reader{files: files}
	if len(manifest) > cheapBytes || punctuationOf(manifest) > cheapMarks {
		return files
	}
	doc := r.openManifest()
	if doc == nil {
		return files
	}
	sources := map[string]string{doc.file: manifest}
	for _, entry := range r.list(doc.value().get("flows"), maxFlows) {
		file := r.flowPath(entry)
		sources[file] = files[file]
	}
	return sources
}
