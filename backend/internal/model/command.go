package model

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Fix is a remedy for someone at a terminal.
type Fix struct {
	// Advice stands in for a remedy that gives directions in the dashboard, or that the command does not follow from.
	Advice string `json:"advice,omitempty" example:"A global admin can review and trust it."`
	// Command is quoted for a POSIX shell. A word in capitals that is no name, such as URL, is for the user to replace.
	Command string `json:"command,omitempty" example:"loadout servers trust github -p shop"`
}

// Line words the fix, or else the remedy that it belongs to, in one line that ends with the command.
func (f Fix) Line(remedy string) string {
	if f.Command == "" {
		return cmp.Or(f.Advice, remedy)
	}
	return cmp.Or(f.Advice, remedy) + " Run: " + f.Command
}

// Command spells a loadout command line for a shell. The verb may be several words, and the operand may be empty.
func Command(verb, operand string, flags ...string) string {
	words := flags
	if strings.HasPrefix(operand, "-") { // A name may look like a flag.
		words = slices.Concat(flags, []string{"--", operand})
	} else if operand != "" {
		words = slices.Concat([]string{operand}, flags)
	}
	line := []string{"loadout", verb}
	for _, word := range words {
		line = append(line, ShellWord(word))
	}
	return strings.Join(line, " ")
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// ShellWord quotes a word for a POSIX shell, unless it is plain. It must not be the first of a command.
func ShellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// CommandOn spells a command that acts on a thing here, in whatever folder it is run.
func (p Place) CommandOn(verb, operand string, flags ...string) string {
	where := []string{"-p", p.Project}
	if p.Project == "" {
		where = []string{"--platform"}
	} else if p.Environment != "" && p.Environment != DefaultEnvironment {
		where = append(where, "-e", p.Environment)
	}
	return Command(verb, operand, slices.Concat(flags, where)...)
}

// CommandOn spells a "loadout servers" command for a server of the collection.
func (h Home) CommandOn(verb, name string, flags ...string) string {
	where := map[Scope][]string{
		EnvironmentScope: {"-p", h.Project, "-e", h.Environment},
		ProjectScope:     {"-p", h.Project},
		PlatformScope:    {"--platform"},
		PackageScope:     {"--package", h.Package + "@" + h.Version},
	}
	return Command("servers "+verb, name, slices.Concat(flags, where[h.Scope])...)
}

// Command spells the command that makes the revocation.
func (r *Revocation) Command() string {
	var flags []string
	for _, flag := range []Pair{
		{"--server", r.Server}, {"--secret", r.Secret}, {"--user", r.User}, {"-p", r.Project}, {"-e", r.Environment},
	} {
		if flag.Value != "" {
			flags = append(flags, flag.Name, flag.Value)
		}
	}
	if r.StaleOnly {
		flags = append(flags, "--stale-only")
	}
	return Command("tasks revoke", "", flags...)
}
