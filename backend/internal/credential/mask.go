package credential

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"loadout/internal/model"
)

// replaced stands for a literal credential that has taken the place of another, so that the two do not look alike.
const replaced = "[redacted, changed]"

// Mask returns a copy of a definition without its literal credentials, for records that outlive it.
func Mask(d model.Definition) model.Definition {
	d = d.Clone()
	mask(suspectTexts(&d), nil)
	return d
}

// MaskApproval masks an approval, which may be nil. It is shown beside a later definition, and the edit
// that led there may have been made to take a credential out.
func MaskApproval(approval *model.Approval) *model.Approval {
	if approval == nil {
		return nil
	}
	masked := *approval
	masked.Definition = Mask(approval.Definition)
	return &masked
}

// MaskChanges returns the changes of an audit event without their literal credentials, and whether they had any.
// It goes by the names of the fields, so it serves events that were stored long ago as it does new ones.
func MaskChanges(changes []model.Change) (masked []model.Change, hadAny bool) {
	masked = changes
	for i, change := range changes {
		before, inBefore := readSide(change.Field, change.Before)
		after, inAfter := readSide(change.Field, change.After)
		if len(inBefore)+len(inAfter) == 0 {
			continue
		}
		if !hadAny {
			masked, hadAny = slices.Clone(changes), true
		}
		mask(inAfter, mask(inBefore, nil))
		masked[i].Before, masked[i].After = before, after
	}
	return masked, hadAny
}

// readSide finds the credentials in one side of a change. If there are any, it returns a copy in which to mask them.
func readSide(field string, side any) (any, []suspectText) {
	var (
		d    model.Definition
		part any
	)
	switch strings.TrimPrefix(field, "overlay.") {
	case "command":
		part = &d.Command
	case "url":
		part = &d.URL
	case "args":
		part = &d.Args
	case "env":
		part = &d.Env
	case "headers":
		part = &d.Headers
	case "description":
		text, _ := side.(string)
		if found := findInProse(text); found != nil {
			return &text, []suspectText{{field, field, &text, found}}
		}
		return side, nil
	default:
		return side, nil
	}
	if encoded, err := json.Marshal(side); err == nil && json.Unmarshal(encoded, part) == nil {
		if texts := suspectTexts(&d); texts != nil {
			return part, texts
		}
	}
	return side, nil
}

// hidden lists what has been masked, in order, by its place.
type hidden map[string][]string

// mask hides the credentials of some texts where they stand, and marks those that differ from an earlier version's.
func mask(texts []suspectText, earlier hidden) hidden {
	now := hidden{}
	for _, suspect := range texts {
		var masked strings.Builder
		text, done := *suspect.text, 0
		for _, found := range merged(suspect.found) {
			key, value, mark := suspect.place, text[found.start:found.end], Redacted
			if old, i := earlier[key], len(now[key]); i < len(old) && old[i] != value {
				mark = replaced
			}
			now[key] = append(now[key], value)
			masked.WriteString(text[done:found.start] + mark)
			done = found.end
		}
		*suspect.text = masked.String() + text[done:]
	}
	return now
}

// merged puts findings in order, and joins those that overlap.
func merged(found []finding) []finding {
	slices.SortStableFunc(found, func(a, b finding) int { return cmp.Compare(a.start, b.start) })
	joined := found[:1]
	for _, next := range found[1:] {
		if last := &joined[len(joined)-1]; next.start < last.end {
			last.end = max(last.end, next.end)
		} else {
			joined = append(joined, next)
		}
	}
	return joined
}
