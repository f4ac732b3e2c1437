package agents

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"loadout/internal/model"
)

// Version is an agent's version, such as 2.1.358, or "" if it is unknown.
type Version string

var versionPattern = regexp.MustCompile(`(?:^|[\s/v])(\d{1,6}\.\d{1,9}\.\d{1,9})`)

// ParseVersion finds the version in what an agent prints for --version.
func ParseVersion(text string) Version {
	if match := versionPattern.FindStringSubmatch(text); match != nil {
		return Version(match[1])
	}
	return ""
}

// Major returns the version's first number, or 0 if it is unknown.
func (v Version) Major() int {
	first, _, _ := strings.Cut(string(v), ".")
	major, _ := strconv.Atoi(first)
	return major
}

// TestedVersions are those that the end-to-end suite runs.
var TestedVersions = map[model.Agent][]string{
	model.Claude:   {"2.1.358"},
	model.Codex:    {"0.177.4"},
	model.Gemini:   {"0.72.0"},
	model.OpenCode: {"1.19.5", "2.2.5"},
	model.Copilot:  {"1.0.102"},
}

// UntestedNote says that an agent may not keep to its task's servers, or is "" for a major version that was tested.
func UntestedNote(agent model.Agent, version Version) string {
	const advice = "so check that it has the task's servers and no others"
	tested := TestedVersions[agent]
	list := strings.Join(tested, " and ")
	switch {
	case len(tested) == 0:
		return fmt.Sprintf("%s is untested with Loadout, %s", agent, advice)
	case version == "":
		return fmt.Sprintf("%s did not say its version (Loadout is tested with %s), %s", agent, list, advice)
	case slices.ContainsFunc(tested, func(known string) bool { return Version(known).Major() == version.Major() }):
		return ""
	default:
		return fmt.Sprintf("%s %s is an untested major version (Loadout is tested with %s), %s",
			agent, version, list, advice)
	}
}
