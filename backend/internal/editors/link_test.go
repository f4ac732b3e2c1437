package editors

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	kiro    = linkerOf("kiro")
	command = Direct("/bin/loadout", nil)
)

func linkerOf(name string) Linker {
	editor, _ := Named(name)
	return Linker{Editor: editor}
}

const inline = `"loadout": {"command": "/bin/loadout","args": ["mcp"]}`

// assertSameBytes is for JSON whose layout matters.
func assertSameBytes(t *testing.T, want, got string) {
	t.Helper()
	assert.Equal(t, want, got)
}

// entryAt is the entry as it is laid out in a file that indents by step.
func entryAt(step string) string {
	lines := []string{`"loadout": {`, step + `"command": "/bin/loadout",`, step + `"args": ["mcp"]`, "}"}
	return step + step + strings.Join(lines, "\n"+step+step)
}

func TestLinkFollowsTheFileAndUnlinkRestoresIt(t *testing.T) {
	whole := "{\n  \"mcpServers\": {\n" + entryAt("  ") + "\n  }\n}"
	for name, c := range map[string]struct{ before, after string }{
		"no file":            {NoFile, whole + "\n"},
		"an empty file":      {"", "\n" + whole},
		"a byte order mark":  {"\uFEFF", "\uFEFF\n" + whole},
		"only a comment":     {"// Ours\n", "// Ours\n" + whole + "\n"},
		"an unended comment": {"// Ours", "// Ours\n" + whole},
		"bare braces":        {"{}", whole},
		"CRLF":               {"{}\r\n", strings.ReplaceAll(whole+"\n", "\n", "\r\n")},
		"an empty list":      {"{\n\t\"mcpServers\": {}\n}", "{\n\t\"mcpServers\": {\n" + entryAt("\t") + "\n\t}\n}"},
		"one line":           {`{"mcpServers":{"a":{}}}`, `{"mcpServers":{` + inline + `,"a":{}}}`},
		"other settings": {
			"{ // Mine\n    \"theme\": \"dark\", // Easy on the eye\n}\n",
			"{ // Mine\n    \"mcpServers\": {\n" + entryAt("    ") + "\n    },\n    \"theme\": \"dark\", // Easy on the eye\n}\n",
		},
		"a comment above a server": {
			"{\n  \"mcpServers\": {\n    // Docs\n    \"a\": {}\n  }\n}",
			"{\n  \"mcpServers\": {\n" + entryAt("  ") + ",\n    // Docs\n    \"a\": {}\n  }\n}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			linked, err := kiro.Link(c.before, command)
			require.NoError(t, err)
			assert.Equal(t, c.after, linked)
			unlinked, err := kiro.Unlink(linked)
			require.NoError(t, err)
			assert.Equal(t, c.before, unlinked)
		})
	}
}

func TestUnlinkTakesOneCommaAndNoComment(t *testing.T) {
	for before, after := range map[string]string{
		"{\n\"a\": 1, // A\n" + inline + "\n}":            "{\n\"a\": 1 // A\n}",
		"{\n\"a\": 1, // A\n" + inline + "}":              "{\n\"a\": 1 // A\n}",
		"{\n\"a\": 1,\n" + inline + ",\n}":                "{\n\"a\": 1,\n}",
		"{/*1*/" + inline + "/*2*/,/*3*/\"a\": 1}":        "{/*1*//*2*//*3*/\"a\": 1}",
		"{\n// Ours\n" + inline + ", // Why\n\"a\": 1\n}": "{\n// Ours\n // Why\n\"a\": 1\n}",
	} {
		unlinked, err := kiro.Unlink(`{"mcpServers": ` + before + "}")
		require.NoError(t, err)
		assert.Equal(t, `{"mcpServers": `+after+"}", unlinked)
	}
}

func TestASecondLinkKeepsWhatWasAdded(t *testing.T) {
	const edited = `{"servers": {"loadout": {
  "env": {"SSL_CERT_FILE": "/ca.pem"}, // Our CA
  "type": "stdio", "command": "/bin/loadout",
  "args": [
    "mcp", // All of them
  ],
  "disabled": true}}}`
	vscode := linkerOf("vscode")
	same, err := vscode.Link(edited, command)
	require.NoError(t, err)
	assertSameBytes(t, edited, same)
	moved, err := vscode.Link(edited, Direct("/opt/loadout", nil))
	require.NoError(t, err)
	assertSameBytes(t, strings.Replace(edited, "/bin/", "/opt/", 1), moved)
	untyped, err := vscode.Link(strings.Replace(edited, `"type": "stdio", `, "", 1), Direct("/bin/loadout", []string{"docs"}))
	require.NoError(t, err)
	assertSameBytes(t, `{"servers": {"loadout": {
  "type": "stdio",
  "env": {"SSL_CERT_FILE": "/ca.pem"}, // Our CA
  "command": "/bin/loadout",
  "args": ["mcp", "docs"],
  "disabled": true}}}`, untyped)
}

func TestSomeoneElsesEntryTakesForce(t *testing.T) {
	for _, entry := range []string{`{"command": "npx", "args": ["mcp"], "env": {"KEY": "k"}}`, `{"url": "https://example.com"}`, "null", `{"command": "loadout"}`} {
		text := `{"mcpServers": {"a": {},"loadout": ` + entry + `}}`
		_, err := kiro.Link(text, command)
		assert.ErrorIs(t, err, ErrForeign)
		_, err = kiro.Unlink(text)
		assert.ErrorIs(t, err, ErrForeign)

		forced := Linker{Editor: kiro.Editor, Force: true}
		linked, err := forced.Link(text, command)
		require.NoError(t, err)
		assertSameBytes(t, `{"mcpServers": {"a": {},`+inline+`}}`, linked)
		unlinked, err := forced.Unlink(text)
		require.NoError(t, err)
		assertSameBytes(t, `{"mcpServers": {"a": {}}}`, unlinked)
	}
}

func TestARenamedBinaryKnowsItsEntry(t *testing.T) {
	renamed := Linker{Editor: kiro.Editor, Binary: "/bin/lo"}
	linked, err := renamed.Link("", Direct("/bin/lo", nil))
	require.NoError(t, err)
	unlinked, err := renamed.Unlink(linked)
	require.NoError(t, err)
	assert.Empty(t, unlinked)
}

func TestRefusals(t *testing.T) {
	for text, cause := range map[string]string{
		"{\n\"a\": 1\n\"b\": 2}":    "line 3: invalid character",
		"{\n\"token\": ghp_secret}": "line 2: this is not a value",
		"{\"a\": {\n":               "ends too early",
		"/* open":                   "ends too early",
		"{}\n{}":                    "line 2: ",
		"\n[]":                      "line 2: the file must hold an object",
		"{\n\"mcpServers\": []}":    "line 2: mcpServers must hold an object",
		"{\"mcpServers\": {},\n\"mcp\\u0053ervers\": {}}":   "line 2: mcpServers is given twice",
		`{"mcpServers": {` + inline + ",\n" + inline + "}}": "line 2: loadout is given twice",
		"// Old\r{}":               "line 1: a carriage return",
		"\xff\xfe{\x00}\x00":       "not UTF-8",
		strings.Repeat("[", 1<<20): "too many brackets",
	} {
		_, err := kiro.Link(text, command)
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), "ghp_secret")
		_, err = kiro.Unlink(text)
		assert.ErrorContains(t, err, cause)
	}
	_, err := kiro.Link(`{"mcpServers": {"loadout": {"command": "x", "command": "loadout", "args": ["mcp"]}}}`, command)
	assert.ErrorContains(t, err, "command is given twice")
}

func TestAPortableCommandKeepsItsFlagsAsText(t *testing.T) {
	flags := []string{"--label", `$(touch x); "a b" '*' \`, ""}
	portable := Portable(flags)
	assert.True(t, portable.IsBridge())
	home := t.TempDir()
	require.NoError(t, os.MkdirAll(home+"/go/bin", 0o700))
	require.NoError(t, os.WriteFile(home+"/go/bin/loadout", []byte("#!/bin/sh\nprintf '%s\\n' \"$@\""), 0o700))
	started := exec.Command(portable[0], portable[1:]...)
	started.Dir, started.Env = t.TempDir(), []string{"HOME=" + home, "PATH=/nowhere"}
	output, err := started.Output()
	require.NoError(t, err)
	assert.Equal(t, "mcp\n"+strings.Join(flags, "\n")+"\n", string(output))
}

func TestUserFilesOnMacOS(t *testing.T) {
	folders := Folders{Home: "/Users/a", Config: "/Users/a/Library/Application Support", IsMacOS: true}
	assert.Equal(t, []string{"/Users/a/.config/zed/settings.json"}, linkerOf("zed").UserFiles(folders))
	assert.Equal(t, []string{folders.Config + "/Code/User/mcp.json"}, linkerOf("vscode").UserFiles(folders))
}
