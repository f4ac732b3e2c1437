package model

import "strings"

// DefaultEnvironment is the environment that every project starts with.
const DefaultEnvironment = "default"

// ProjectSpec is the editable part of a project.
type ProjectSpec struct {
	// Name cannot be changed.
	Name        string `json:"name" example:"shop"`
	Description string `json:"description" validate:"optional"`
	// AllowedHostEnv lists the host variables that overlays may read: exact names, or a prefix and '*'.
	// Changing it takes catalog:trust. An update that leaves it out keeps it.
	AllowedHostEnv []string `json:"allowedHostEnv" validate:"optional" example:"SHOP_*"`
}

// Project groups environments, servers, bindings and members.
type Project struct {
	ProjectSpec
	// Permissions are the caller's, on the project.
	Permissions []Permission `json:"permissions"`
	ChangeReport
	Stamp
}

// Validate lists what is wrong with the project.
func (p *ProjectSpec) Validate() Faults {
	var faults Faults
	faults.Name("name", p.Name)
	faults.Text("description", p.Description, MaxDescriptionBytes)
	if faults.Count("allowedHostEnv", len(p.AllowedHostEnv), MaxRefs) {
		for i, pattern := range p.AllowedHostEnv {
			faults.variable(Index("allowedHostEnv", i), strings.TrimSuffix(pattern, "*"))
		}
	}
	return faults
}

// EnvironmentSpec is the editable part of an environment.
type EnvironmentSpec struct {
	// Name cannot be changed.
	Name        string `json:"name" example:"staging"`
	Description string `json:"description" validate:"optional"`
	// DefaultAgent is used by launches that name neither an agent nor a profile.
	DefaultAgent Agent `json:"defaultAgent,omitempty"`
	Refs
}

// Environment is what a task is launched in: secrets, servers of its own, and refs to shared ones.
type Environment struct {
	Project string `json:"project" example:"shop"`
	EnvironmentSpec
	// Permissions are the caller's, on the environment.
	Permissions []Permission `json:"permissions"`
	ChangeReport
	Stamp
}

// Validate lists what is wrong with the environment.
func (e *EnvironmentSpec) Validate() Faults {
	var faults Faults
	faults.Name("name", e.Name)
	faults.Text("description", e.Description, MaxDescriptionBytes)
	faults.Agent("defaultAgent", e.DefaultAgent)
	faults.refs(e.Refs)
	return faults
}
