package editors

import (
	"errors"
	"reflect"
	"regexp"
	"strings"

	"loadout/internal/jsonc"
	"loadout/internal/model"
)

// ErrForeign is the refusal to touch an entry of our name that is someone else's.
var ErrForeign = errors.New(`its entry "loadout" does not run "loadout mcp"`)

// NoFile is the text that stands for a missing file.
const NoFile = "{}\n"

// Linker edits the text of an editor's file.
type Linker struct {
	Editor
	// Binary is this program's path. An entry that runs its "mcp" is ours, whatever the file is called.
	Binary string
	// Force lets someone else's entry of our name be replaced or removed.
	Force bool
}

const byteOrderMark = "\uFEFF"

// Link returns text with an entry that runs command. Of an entry that is there, it changes only how that is started.
func (l Linker) Link(text string, command Command) (string, error) {
	return edit(text, func(text string) (string, error) {
		old, isOurs, err := l.find(text)
		switch {
		case err != nil:
			return "", err
		case isOurs && old != nil:
			return l.update(text, command)
		default:
			return l.add(text, command)
		}
	})
}

// Unlink returns text without the entry. If Link could have made text from a shorter one, it returns the shortest.
func (l Linker) Unlink(text string) (string, error) {
	return edit(text, func(text string) (string, error) {
		command, _, err := l.find(text)
		if err != nil || command == nil {
			return text, err
		}
		origins, err := l.origins(text)
		if err != nil {
			return "", err
		}
		for _, origin := range origins {
			if linked, err := l.add(origin, command); err == nil && linked == text {
				return origin, nil
			}
		}
		return origins[len(origins)-1], nil
	})
}

var loneReturn = regexp.MustCompile(`\r(?:[^\n]|$)`)

// edit gives change the text after any byte order mark.
func edit(text string, change func(string) (string, error)) (string, error) {
	if !model.IsText(text) {
		return "", errors.New("it is not UTF-8 text: save it as UTF-8")
	}
	if jsonc.HasTooManyBrackets(text) {
		return "", errors.New("it has too many brackets to be an editor's settings")
	}
	if at := loneReturn.FindStringIndex(text); at != nil { // Parsers differ on whether that ends a comment.
		return "", jsonc.ErrorAt(text, at[0], "a carriage return has no line feed; save the file with LF or CRLF")
	}
	body := strings.TrimPrefix(text, byteOrderMark)
	changed, err := change(body)
	if err != nil {
		return "", err
	}
	return text[:len(text)-len(body)] + changed, nil
}

// find returns the command of the entry that has our name, or nil. Someone else's is an error, unless it is forced.
func (l Linker) find(text string) (command Command, isOurs bool, err error) {
	if jsonc.IsBlank(text) {
		return nil, false, nil
	}
	list, err := jsonc.Open(text, l.list)
	if list == nil {
		return nil, false, err
	}
	value, found, err := list.Get(Program)
	if !found || err != nil {
		return nil, false, err
	}
	entry, _ := value.(map[string]any)
	args, _ := entry["args"].([]any)
	for _, word := range append([]any{entry["command"]}, args...) {
		text, _ := word.(string)
		command = append(command, text)
	}
	isOurs = command.IsBridge() || len(command) > 1 && command[0] == l.Binary && command[1] == "mcp"
	if !isOurs && !l.Force {
		return nil, false, ErrForeign
	}
	return command, isOurs, nil
}

func (l Linker) entry(command Command) (entry jsonc.Members) {
	if l.isTyped {
		entry = jsonc.Members{{Key: "type", Value: "stdio"}}
	}
	return append(entry,
		jsonc.Member{Key: "command", Value: command[0]}, jsonc.Member{Key: "args", Value: []string(command[1:])})
}

// add sets the whole entry, and makes the list and the outer object if they are missing.
func (l Linker) add(text string, command Command) (string, error) {
	if lineEnd := jsonc.LineEnd(text); jsonc.IsBlank(text) {
		if strings.HasSuffix(text, "\n") {
			text += "{}" + lineEnd
		} else {
			text += lineEnd + "{}"
		}
	}
	list, err := jsonc.Open(text, l.list)
	if err != nil {
		return "", err
	} else if list != nil {
		return list.Set(Program, l.entry(command))
	}
	root, err := jsonc.Open(text)
	if err != nil {
		return "", err
	}
	return root.Set(l.list, jsonc.Members{{Key: Program, Value: l.entry(command)}})
}

// update sets the keys that differ, so that an entry which a formatter has laid out stays so.
func (l Linker) update(text string, command Command) (string, error) {
	for _, member := range l.entry(command) {
		entry, err := jsonc.Open(text, l.list, Program)
		if err != nil {
			return "", err
		}
		old, _, err := entry.Get(member.Key)
		if err != nil {
			return "", err
		}
		if !isSame(old, member.Value) {
			if text, err = entry.Set(member.Key, member.Value); err != nil {
				return "", err
			}
		}
	}
	return text, nil
}

func isSame(decoded, value any) bool {
	if words, ok := value.([]string); ok {
		list := make([]any, len(words))
		for i, word := range words {
			list[i] = word
		}
		value = list
	}
	return reflect.DeepEqual(decoded, value)
}

// origins lists what text may have been before add, from the shortest to text with only the entry taken out.
func (l Linker) origins(text string) ([]string, error) {
	root, err := jsonc.Open(text)
	if err != nil {
		return nil, err
	}
	list, err := jsonc.Open(text, l.list)
	if err != nil {
		return nil, err
	}
	withoutList, err := root.Delete(l.list)
	if err != nil {
		return nil, err
	}
	withoutEntry, err := list.Delete(Program)
	return []string{
		strings.TrimSuffix(root.Before(), jsonc.LineEnd(text)), root.Before(),
		root.Cleared(), withoutList, list.Cleared(), withoutEntry,
	}, err
}
