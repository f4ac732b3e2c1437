package editors

import (
	"path"
	"slices"
	"strings"
)

// Program is the name of the binary, and of its entry.
const Program = "loadout"

// InstallFolders are where a portable command looks for the binary, after the editor's PATH.
var InstallFolders = []string{"$HOME/.local/bin", "$HOME/go/bin", "/usr/local/bin", "/opt/homebrew/bin"}

// Command is a program and its arguments.
type Command []string

// Direct returns the command that runs "mcp" of the binary at a path.
func Direct(binary string, flags []string) Command { return append(Command{binary, "mcp"}, flags...) }

// Portable returns a command that is the same on every machine, and works with the short PATH of an editor that was
// started from a desktop. The flags are no part of the script, so they stay text. The script has no ${…}, which editors
// would take for their own.
func Portable(flags []string) Command {
	script := `PATH="$PATH:` + strings.Join(InstallFolders, ":") + `" exec "$0" "$@"`
	return append(Command{"sh", "-c", script}, Direct(Program, flags)...)
}

// IsBridge reports whether the command runs "loadout mcp", in either form.
func (c Command) IsBridge() bool {
	if len(c) > 3 && slices.Equal(c[:2], Command{"sh", "-c"}) {
		c = c[3:]
	}
	return len(c) > 1 && path.Base(c[0]) == Program && c[1] == "mcp"
}
