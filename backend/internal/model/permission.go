package model

import (
	"slices"
)

// Permission is the right to do one kind of thing.
type Permission string

// The permissions.
const (
	ViewProjects      Permission = "projects:view"
	CreateTasks       Permission = "tasks:create"
	ManageEnvServers  Permission = "environments:mcp-servers"
	ManageSecrets     Permission = "environments:secrets"
	ReadBuildSecrets  Permission = "environments:build"
	ViewAnyTask       Permission = "tasks:view_any"
	RevokeAnyTask     Permission = "tasks:revoke_any"
	AdministerProject Permission = "projects:admin"
	DeleteProjects    Permission = "projects:delete"
	ManageCatalog     Permission = "catalog:manage"
	TrustServers      Permission = "catalog:trust"
	ManagePackages    Permission = "packages:manage"
	CreateProjects    Permission = "projects:create"
	ManageUsers       Permission = "users:manage"
	ViewAudit         Permission = "audit:view"
	LaunchForOthers   Permission = "tasks:create_for_others"
)

// Permissions lists every permission, in the order in which the built-in roles gain them.
var Permissions = []Permission{
	ViewProjects,
	CreateTasks,
	ManageEnvServers, ManageSecrets, ReadBuildSecrets, ViewAnyTask, RevokeAnyTask,
	AdministerProject,
	DeleteProjects,
	ManageCatalog, TrustServers, ManagePackages, CreateProjects, ManageUsers, ViewAudit, LaunchForOthers,
}

// ProjectPermissions are those that concern one project or environment. Holding any makes that place visible.
var ProjectPermissions = append(upTo(DeleteProjects), LaunchForOthers)

// The built-in roles that Loadout itself grants.
const (
	AdminRole = "admin"
	OwnerRole = "project-owner"
)

// BuiltInRoles are the roles that every installation has.
var BuiltInRoles = []Role{
	builtIn("viewer", "Sees configuration, the ledger, secret names and their own tasks.", upTo(ViewProjects)),
	builtIn("developer", "Also launches tasks and keeps personal secrets.", upTo(CreateTasks)),
	builtIn("environment-admin", "Also manages an environment's servers, secrets and tasks.", upTo(RevokeAnyTask)),
	builtIn("project-admin", "Also manages environments, project servers, bindings, attachments and members.",
		upTo(AdministerProject)),
	builtIn(OwnerRole, "Also deletes the project.", upTo(DeleteProjects)),
	builtIn(AdminRole, "Also manages the catalog, trust, packages and users.", Permissions),
	builtIn("launcher", "A developer that also launches for others. For orchestrators.",
		append(upTo(CreateTasks), LaunchForOthers)),
}

func upTo(last Permission) []Permission {
	return slices.Clone(Permissions[:slices.Index(Permissions, last)+1])
}

func builtIn(name, description string, permissions []Permission) Role {
	return Role{RoleSpec: RoleSpec{Name: name, Description: description, Permissions: permissions}, BuiltIn: true}
}

// RoleSpec is the editable part of a role.
type RoleSpec struct {
	// Name cannot be changed.
	Name        string       `json:"name" example:"mcp-manager"`
	Description string       `json:"description" validate:"optional"`
	Permissions []Permission `json:"permissions"`
}

// Role is a set of permissions.
type Role struct {
	RoleSpec
	// BuiltIn roles cannot be changed.
	BuiltIn bool `json:"builtIn"`
	Stamp
}

// Validate lists what is wrong with the role.
func (r *RoleSpec) Validate() Faults {
	var faults Faults
	faults.Name("name", r.Name)
	faults.Text("description", r.Description, MaxDescriptionBytes)
	faults.permissions(r.Permissions)
	return faults
}

func (f *Faults) permissions(permissions []Permission) {
	if len(permissions) == 0 {
		f.Addf("permissions", "needs at least one permission")
	}
	if f.Count("permissions", len(permissions), MaxRows) {
		for i, permission := range permissions {
			oneOf(f, Index("permissions", i), permission, Permissions...)
		}
	}
}

// Place is where a grant applies: an environment, a project, or, with neither, the installation.
type Place struct {
	// Project is absent for the installation.
	Project string `json:"project,omitempty" example:"shop"`
	// Environment is absent for a whole project.
	Environment string `json:"environment,omitempty"`
}

// Installation is the place that covers all others.
var Installation = Place{}

// WholeProject returns the project that the place is in.
func (p Place) WholeProject() Place { return Place{Project: p.Project} }

// Covers reports whether the other place is this one, or lies in it.
func (p Place) Covers(other Place) bool {
	return p == Installation || p == other || p == other.WholeProject()
}

// Covering returns the smallest place that covers all of some places, of which there must be one.
func Covering(places []Place) Place {
	within := places[0]
	for _, place := range places {
		if place.Project != within.Project {
			return Installation
		}
		if place != within {
			within = within.WholeProject()
		}
	}
	return within
}

func (p Place) String() string {
	switch {
	case p.Project == "":
		return "the installation"
	case p.Environment == "":
		return "project " + p.Project
	default:
		return "environment " + p.Project + "/" + p.Environment
	}
}

// PlaceSet is a set of places, such as all those where a caller holds some permission.
type PlaceSet struct {
	Everywhere bool
	// AllProjects is everywhere but the installation itself.
	AllProjects bool
	Places      []Place
}

// IsEmpty reports whether the set holds no place.
func (s PlaceSet) IsEmpty() bool { return !s.Everywhere && !s.AllProjects && len(s.Places) == 0 }

// Without returns the set less those of its listed places that another set lists too.
func (s PlaceSet) Without(other PlaceSet) PlaceSet {
	listed := make(map[Place]bool, len(other.Places))
	for _, place := range other.Places {
		listed[place] = true
	}
	s.Places = slices.DeleteFunc(slices.Clone(s.Places), func(place Place) bool { return listed[place] })
	return s
}

// GrantSpec gives a role to exactly one of a user and a team.
type GrantSpec struct {
	// User is an email.
	User string `json:"user,omitempty" example:"dev@example.com"`
	Team string `json:"team,omitempty"`
	Role string `json:"role" example:"developer"`
	Place
}

// Grant gives a role at a place, and everywhere below it.
type Grant struct {
	ID string `json:"id"`
	GrantSpec
	Stamp
}

// Validate lists what is wrong with the grant.
func (g *GrantSpec) Validate() Faults {
	var faults Faults
	if (g.User == "") == (g.Team == "") {
		faults.Addf("user", "give exactly one of user and team")
	}
	faults.Text("user", g.User, MaxLabelBytes)
	faults.Text("team", g.Team, MaxNameBytes)
	faults.Name("role", g.Role)
	faults.Text("project", g.Project, MaxNameBytes)
	if g.Environment != "" && g.Project == "" {
		faults.Addf("environment", "needs a project")
	}
	return faults
}

// GrantFilter narrows a list of grants.
type GrantFilter struct {
	Project string `form:"project" json:"project" validate:"optional"`
	// User is an email.
	User string `form:"user" json:"user" validate:"optional"`
	Team string `form:"team" json:"team" validate:"optional"`
	// Holder is an email. It keeps that user's own grants and those of their teams, and takes users:manage.
	Holder string `form:"holder" json:"holder" validate:"optional"`
}
