package flows

import (
	"fmt"

	"loadout/internal/model"
	"loadout/internal/yamltree"
)

// MaxEdits is the most edits that one call takes.
const MaxEdits = 1000

const (
	maxFlows = 500
	// maxPunctuation bounds the values in a package's YAML before it is parsed, where each takes hundreds of bytes.
	// Each value that an alias stands for counts as well.
	maxPunctuation = 300_000
	// maxFilePunctuation bounds the trees that are in memory at once: that of one file, or those that a draft edits.
	maxFilePunctuation = 60_000
)

// admit counts some of a file's punctuation towards the limits, and reports whether they hold.
func (r *reader) admit(file string, count int) bool {
	const tooMuch = "%s more than the limit of %d lines, commas, colons, dashes, brackets and values behind aliases"
	r.punctuation += count
	r.inMemory += count
	switch start := (position{file, 1, 1}); {
	case r.punctuation > maxPunctuation:
		r.fault(start, fmt.Sprintf(tooMuch, "the package's YAML has", maxPunctuation))
	case r.inMemory <= maxFilePunctuation:
		return true
	case r.keepsTrees:
		r.fault(start, fmt.Sprintf(tooMuch, "the files that these edits change have", maxFilePunctuation))
	default:
		r.fault(start, fmt.Sprintf(tooMuch, "the file has", maxFilePunctuation))
	}
	return false
}

// admitSource reports whether a file may be parsed.
func (r *reader) admitSource(file string) bool {
	source := r.files[file]
	if !r.keepsTrees {
		r.inMemory = 0
	}
	return r.admit(file, yamltree.Punctuation(source))
}

// punctuationAddedBy returns about what the lists and maps of an edit come to in a file.
func punctuationAddedBy(edit model.PackageEdit) int {
	count := 2 * len(edit.Transitions)
	if edit.Refs != nil {
		count += len(edit.Refs.Required) + len(edit.Refs.Additional)
	}
	if spec := edit.Template; spec != nil {
		rows := len(spec.Env) + len(spec.Headers) + len(spec.Variables)
		count += len(spec.Args) + len(spec.DeniedTools) + 4*(len(spec.Tools)+rows)
		for _, tool := range spec.Tools {
			for _, values := range tool.Arguments {
				count += 2 + len(values)
			}
		}
		if spec.TLS != nil {
			count += yamltree.Punctuation(spec.TLS.CA) + yamltree.Punctuation(spec.TLS.Cert)
		}
		if spec.OAuth != nil {
			count += len(spec.OAuth.Scopes) + 2*len(spec.OAuth.Params)
		}
	}
	return count
}
