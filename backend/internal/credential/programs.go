package credential

import "strings"

// passwordFlag is a short flag that takes a password, though only for some programs.
type passwordFlag struct {
	name string
	// joined says that the password must follow with no space, since the flag alone asks for one.
	joined bool
}

var passwordFlags = map[string]passwordFlag{
	"mysql": {"-p", true}, "mysqldump": {"-p", true}, "mysqladmin": {"-p", true}, "mysqlsh": {"-p", true},
	"mariadb": {"-p", true}, "mariadb-dump": {"-p", true},
	"sshpass": {name: "-p"}, "mongosh": {name: "-p"}, "cypher-shell": {name: "-p"}, "cqlsh": {name: "-p"},
	"redis-cli": {name: "-a"}, "valkey-cli": {name: "-a"}, "sqlcmd": {name: "-P"}, "ldapsearch": {name: "-w"},
}

// programOf returns which of those programs a command is, or "".
func programOf(command string) string {
	program := strings.TrimSuffix(command[strings.LastIndexAny(command, `/\`)+1:], ".exe")
	if _, known := passwordFlags[program]; !known {
		return ""
	}
	return program
}

// commandLine follows the words of a command, to find the password that one of those programs is given.
type commandLine struct {
	flag passwordFlag
	// due says that the last word was the flag.
	due bool
}

// next reads a word, and returns where in it a password starts, if one does.
func (c *commandLine) next(word string) (start int, isPassword bool) {
	rest, hasFlag := strings.CutPrefix(word, c.flag.name)
	switch {
	case c.due:
		*c = commandLine{} // The same flag is now another program's, as in sshpass -p … ssh -p 22.
		return 0, !strings.HasPrefix(word, "-")
	case c.flag.name == "" || !hasFlag || isLongFlag(word):
		if program := programOf(word); program != "" {
			c.flag = passwordFlags[program]
		}
		return 0, false
	case rest == "":
		c.due = !c.flag.joined
		return 0, false
	default:
		start, *c = len(c.flag.name), commandLine{}
		// The program's name may have been that of a container, and this the ports that it publishes.
		return start, !strings.Contains(rest, ":") || strings.Trim(rest, "0123456789.:") != ""
	}
}

// isLongFlag is true of -port=3306.
func isLongFlag(word string) bool {
	name, _, hasValue := strings.Cut(word[1:], "=")
	return hasValue && isAll(name, isLower)
}

// passwords finds those that only the words before them give away: in a command line, and in the text of a .netrc.
func (s scanner) passwords() {
	text := strings.TrimLeft(s.text, spaces)
	isNetrc := strings.HasPrefix(text, "machine ") ||
		strings.HasPrefix(text, "default") && strings.Contains(text, "login ")
	var command commandLine
	for before, end := "", 0; end < len(s.text); {
		start := skip(s.text, end, isOneOf(spaces))
		end = s.shellWord(start)
		word := s.text[start:end]
		if at, isPassword := command.next(word); isPassword || isNetrc && before == "password" {
			password := strings.Trim(word[at:], quotes)
			if start += at + strings.Index(word[at:], password); strong.accepts(password) {
				s.add("password", start, start+len(password))
			}
		}
		before = word
	}
}

// shellWord finds the end of a word, which may hold spaces between quotes.
func (s scanner) shellWord(start int) int {
	end := skip(s.text, start, isNoneOf(spaces+quotes))
	if end < len(s.text) && isOneOf(quotes)(s.text[end]) {
		if length := strings.IndexByte(s.text[end+1:], s.text[end]); length >= 0 {
			end += length + 1
		}
	}
	return skip(s.text, end, isNoneOf(spaces))
}
