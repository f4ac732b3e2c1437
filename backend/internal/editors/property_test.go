package editors

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tailscale/hujson"
	"pgregory.net/rapid"

	_ "loadout/internal/rapidseed"
)

// writer draws a settings file in any layout.
type writer struct {
	*rapid.T
	isStrict bool
	comments int
}

func (w *writer) gap() (text string) {
	pieces := []string{"", " ", "\t", "\n", "\n  ", "\r\n\t", "/* #%d {,\n\"} */", "// #%d },\n"}
	if w.isStrict {
		pieces = pieces[:6]
	}
	for _, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 3).Draw(w.T, "gap") {
		if strings.Contains(piece, "#") {
			w.comments++
			piece = fmt.Sprintf(piece, w.comments)
		}
		text += piece
	}
	return text
}

// object has the given members among others.
func (w *writer) object(members ...string) string {
	for i := range rapid.IntRange(0, 2).Draw(w.T, "others") {
		value := rapid.SampledFrom([]string{"1.50", `"é // \u0041"`, "[]", `{"loadout": {}}`}).Draw(w.T, "value")
		members = append(members, fmt.Sprintf(`"key%d"%s:%s%s`, i, w.gap(), w.gap(), value))
	}
	members = rapid.Permutation(members).Draw(w.T, "order")
	for i := range members {
		members[i] = w.gap() + members[i] + w.gap()
	}
	text := strings.Join(members, ",")
	if len(members) > 0 && !w.isStrict && rapid.Bool().Draw(w.T, "trailing comma") {
		text += ","
	}
	return "{" + text + w.gap() + "}"
}

func (w *writer) file(members ...string) string {
	return rapid.SampledFrom([]string{"", byteOrderMark}).Draw(w.T, "mark") + w.gap() + w.object(members...) + w.gap()
}

func meaningOf(t *rapid.T, text string) (meaning map[string]any) {
	standard, err := hujson.Standardize([]byte(strings.TrimPrefix(text, byteOrderMark)))
	require.NoError(t, err, text)
	require.NoError(t, json.Unmarshal(standard, &meaning))
	return meaning
}

func isSubsequence(part, whole string) bool {
	for i := 0; i < len(whole) && part != ""; i++ {
		if whole[i] == part[0] {
			part = part[1:]
		}
	}
	return part == ""
}

func TestLinkOnlyAddsAndUnlinkUndoesIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		linker := linkerOf(rapid.SampledFrom(Names()).Draw(t, "editor"))
		w := &writer{T: t, isStrict: rapid.Bool().Draw(t, "strict")}
		var lists []string
		if rapid.Bool().Draw(t, "has a list") {
			lists = append(lists, fmt.Sprintf("%q:%s%s", linker.list, w.gap(), w.object()))
		}
		text := w.file(lists...)
		command := Portable(rapid.SliceOfN(rapid.String(), 0, 3).Draw(t, "flags"))

		linked, err := linker.Link(text, command)
		require.NoError(t, err)
		require.True(t, isSubsequence(text, linked), linked)
		require.True(t, !w.isStrict || json.Valid([]byte(strings.TrimPrefix(linked, byteOrderMark))), linked)
		found, isOurs, err := linker.find(strings.TrimPrefix(linked, byteOrderMark))
		require.NoError(t, err)
		require.True(t, isOurs)
		require.Equal(t, command, found)
		want, got := meaningOf(t, text), meaningOf(t, linked)
		delete(got[linker.list].(map[string]any), Program)
		if len(lists) == 0 {
			want[linker.list] = map[string]any{}
		}
		require.Equal(t, want, got)

		again, err := linker.Link(linked, command)
		require.NoError(t, err)
		require.Equal(t, linked, again)

		unlinked, err := linker.Unlink(linked)
		require.NoError(t, err)
		if unlinked != text { // Then the two differ only in what is empty, and nothing can tell them apart.
			require.True(t, len(want[linker.list].(map[string]any)) == 0 && isSubsequence(unlinked, text), unlinked)
			again, err = linker.Link(unlinked, command)
			require.NoError(t, err)
			require.Equal(t, linked, again)
		}
	})
}

func TestUnlinkKeepsAllElseWhereverTheEntryIs(t *testing.T) {
	comment := regexp.MustCompile(`#\d+`)
	rapid.Check(t, func(t *rapid.T) {
		w := &writer{T: t, isStrict: rapid.Bool().Draw(t, "strict")}
		text := w.file(`"mcpServers":` + w.object(`"loadout": {"command": "loadout", "args": ["mcp"], "disabled": true}`))
		unlinked, err := kiro.Unlink(text)
		require.NoError(t, err)
		require.True(t, isSubsequence(unlinked, text), unlinked)
		require.True(t, !w.isStrict || json.Valid([]byte(strings.TrimPrefix(unlinked, byteOrderMark))), unlinked)
		require.Equal(t, comment.FindAllString(text, -1), comment.FindAllString(unlinked, -1))
		want := meaningOf(t, text)
		delete(want["mcpServers"].(map[string]any), Program)
		require.Equal(t, want, meaningOf(t, unlinked))
	})
}
