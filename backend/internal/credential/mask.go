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

// MaskProse returns a description without the credentials in it.
func MaskProse(text string) string {
	if found := findInProse(text); found != nil {
		mask([]suspectText{{typedText{text: text, set: setter(&text)}, found}}, nil)
	}
	return text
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
	var commandBefore, commandAfter string
	for _, change := range changes {
		if change.Field == "command" {
			commandBefore, _ = change.Before.(string)
			commandAfter, _ = change.After.(string)
		}
	}
	return maskChanges(changes, commandBefore, commandAfter)
}

// Diff is model.Diff for an audit event. An argument may be a password only to one command, and MaskChanges cannot
// know a command that has stayed the same.
func Diff(before, after any) []model.Change {
	changes := model.Diff(before, after)
	i := slices.IndexFunc(changes, func(change model.Change) bool { return change.Field == "args" })
	if i < 0 {
		return changes
	}
	if was, is := commandOf(before), commandOf(after); programOf(was) != "" || programOf(is) != "" {
		masked, _ := maskChanges(changes[i:i+1], was, is)
		changes[i] = masked[0]
	}
	return changes
}

func commandOf(spec any) string {
	var found struct{ Command string }
	encoded, _ := json.Marshal(spec) // A spec always encodes.
	_ = json.Unmarshal(encoded, &found)
	return found.Command
}

func maskChanges(changes []model.Change, commandBefore, commandAfter string) (masked []model.Change, hadAny bool) {
	masked = changes
	for i, change := range changes {
		before, inBefore := readSide(change.Field, change.Before, commandBefore)
		after, inAfter := readSide(change.Field, change.After, commandAfter)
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
func readSide(field string, side any, command string) (any, []suspectText) {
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
		// Only the program's name counts here. A credential in the command is masked in a change of its own.
		part, d.Command = &d.Args, programOf(command)
	case "env":
		part = &d.Env
	case "headers":
		part = &d.Headers
	case "variables":
		part = &d.Variables
	case "cwd":
		part = &d.Cwd
	default:
		return readText(field, side)
	}
	if encoded, err := json.Marshal(side); err == nil && json.Unmarshal(encoded, part) == nil {
		if texts := suspectTexts(&d); texts != nil {
			return part, texts
		}
	}
	return side, nil
}

// readText is readSide for a field that is one text.
func readText(field string, side any) (any, []suspectText) {
	var found []finding
	text, _ := side.(string)
	if name, isParam := strings.CutPrefix(field, paramPrefix); isParam {
		found = find(name, text)
	} else if field == "description" {
		found = findInProse(text)
	}
	if found == nil {
		return side, nil
	}
	return &text, []suspectText{{typedText{field, field, text, setter(&text)}, found}}
}

// hidden lists what has been masked, in order, by its place.
type hidden map[string][]string

// mask hides the credentials of some texts where they stand, and marks those that differ from an earlier version's.
func mask(texts []suspectText, earlier hidden) hidden {
	now := hidden{}
	for _, suspect := range texts {
		var masked strings.Builder
		text, done := suspect.text, 0
		for _, found := range merged(suspect.found) {
			key, value, mark := suspect.place, text[found.start:found.end], Redacted
			if old, i := earlier[key], len(now[key]); i < len(old) && old[i] != value {
				mark = replaced
			}
			now[key] = append(now[key], value)
			masked.WriteString(text[done:found.start] + mark)
			done = found.end
		}
		suspect.set(masked.String() + text[done:])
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
