package agents

import "strings"

// quoting returns what to write in an agent's file so that the agent ends up with exactly the text.
type quoting func(text string) string

func verbatim(text string) string { return text }

// dollarQuoting quotes for agents that expand variables and have no escape: each '$' becomes a reference to a variable
// that stands for one. The rest of the text stays in the private file, out of the agent's environment.
func (r *rendering) dollarQuoting(variable, value string) quoting {
	return func(text string) string {
		if strings.Contains(text, "$") {
			r.Env[variable] = value
		}
		return strings.ReplaceAll(text, "$", "${"+variable+"}")
	}
}
