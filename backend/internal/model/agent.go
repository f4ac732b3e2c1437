package model

import "slices"

// Agent is a family of coding agents.
type Agent string

// The agent families.
const (
	Claude   Agent = "claude"
	Codex    Agent = "codex"
	Gemini   Agent = "gemini"
	Bob      Agent = "bob"
	OpenCode Agent = "opencode"
	Copilot  Agent = "copilot"
	// Editor is any client that gets its servers through "loadout mcp".
	Editor Agent = "editor"
)

// Agents lists every family.
var Agents = []Agent{Claude, Codex, Gemini, Bob, OpenCode, Copilot, Editor}

// Speaks reports whether the agent can use a transport.
func (a Agent) Speaks(transport Transport) bool {
	return transport != SSE || a != Codex && a != Bob
}

// Agent checks a field that names an agent family, if it is set.
func (f *Faults) Agent(field string, agent Agent) {
	if agent != "" {
		oneOf(f, field, agent, Agents...)
	}
}

// Refs are the logical references that something asks for.
type Refs struct {
	// Required refs refuse a launch when they are unavailable.
	Required []string `json:"required" validate:"optional" example:"github"`
	// Additional refs are withheld when they are unavailable.
	Additional []string `json:"additional" validate:"optional" example:"docs"`
}

// Normalize keeps the first spelling of a ref that a list has twice.
func (r *Refs) Normalize() {
	for _, list := range []*[]string{&r.Required, &r.Additional} {
		seen := map[string]bool{}
		*list = slices.DeleteFunc(slices.Clone(*list), func(ref string) (isRepeated bool) {
			isRepeated, seen[Fold(ref)] = seen[Fold(ref)], true
			return isRepeated
		})
	}
}

func (f *Faults) refs(refs Refs) {
	f.Names("required", refs.Required)
	f.Names("additional", refs.Additional)
}

// ProfileSpec is the editable part of an agent profile.
type ProfileSpec struct {
	Name        string `json:"name" example:"reviewer"`
	Description string `json:"description" validate:"optional"`
	Agent       Agent  `json:"agent"`
	Refs
}

// Profile is an installation-wide agent profile: an agent family and the refs that it wants.
type Profile struct {
	ProfileSpec
	ChangeReport
	Stamp
}

// Validate lists what is wrong with the profile.
func (p *ProfileSpec) Validate() Faults {
	var faults Faults
	faults.Name("name", p.Name)
	faults.Text("description", p.Description, MaxDescriptionBytes)
	oneOf(&faults, "agent", p.Agent, Agents...)
	faults.refs(p.Refs)
	return faults
}

// ProfileAttachment makes an agent profile available in a project.
type ProfileAttachment struct {
	Name string `json:"name" example:"reviewer"`
	ChangeReport
	Stamp
}
