package model

import (
	"slices"
	"strings"
	"time"
)

// Scope is where a server is defined.
type Scope string

// The scopes, in order of precedence.
const (
	EnvironmentScope Scope = "environment"
	ProjectScope     Scope = "project"
	PlatformScope    Scope = "platform"
	PackageScope     Scope = "package"
)

// Home is the collection that a server belongs to.
type Home struct {
	Scope Scope `json:"scope"`
	// Project is set for project and environment servers.
	Project string `json:"project,omitempty"`
	// Environment is set for environment servers.
	Environment string `json:"environment,omitempty"`
	// Package is set for a package's templates.
	Package string `json:"package,omitempty"`
	// Version is the version of that package.
	Version string `json:"version,omitempty"`
}

// Place returns where permissions on the collection are checked.
func (h Home) Place() Place { return Place{Project: h.Project, Environment: h.Environment} }

// Key identifies a server of the collection in records that outlive its definition.
// A template keeps its key across versions.
func (h Home) Key(name string) string {
	return strings.Join([]string{string(h.Scope), h.Project, h.Environment, h.Package, Fold(name)}, "/")
}

// PlaceOfKey returns where the server of a Key is.
func PlaceOfKey(key string) Place {
	_, rest, _ := strings.Cut(key, "/")
	project, rest, _ := strings.Cut(rest, "/")
	environment, _, _ := strings.Cut(rest, "/")
	return Place{Project: project, Environment: environment}
}

// ServerSpec is the editable part of a server.
type ServerSpec struct {
	// Name is the logical ID: 1 to 64 letters, digits, '-' and '_', unique in its scope whatever the letter case.
	Name        string `json:"name" example:"github"`
	Description string `json:"description" validate:"optional" example:"Issues and pull requests"`
	// Enabled defaults to true, or to false for a new platform server. An update that leaves it out keeps it.
	Enabled *bool `json:"enabled,omitempty"`
	// Agents limits the server to some agent families. Empty means all.
	Agents []Agent `json:"agents" validate:"optional"`
	// StartupTimeoutSeconds is how long the server may take to answer at first. It defaults to 30.
	StartupTimeoutSeconds int `json:"startupTimeoutSeconds,omitempty"`
	// ToolTimeoutSeconds is how long a tool call may take, at most a day. By default the agent decides.
	ToolTimeoutSeconds int `json:"toolTimeoutSeconds,omitempty"`
	// Tools, unless empty, is the allow-list that the gateway enforces.
	Tools []ToolRule `json:"tools" validate:"optional"`
	// DeniedTools are never offered, whatever the allow-list says. A name may end in *.
	DeniedTools []string `json:"deniedTools,omitempty" example:"delete_*"`
	// Projects, unless empty, are the only ones that may use a platform server. An update that leaves it out keeps it.
	Projects []string `json:"projects,omitzero" validate:"optional" example:"shop"`
	Definition
}

// IsEnabled reports whether new tasks may get the server.
func (s *ServerSpec) IsEnabled() bool { return s.Enabled == nil || *s.Enabled }

// Rules returns the server's own layer.
func (s *ServerSpec) Rules() ToolRules { return ToolRules{s.Tools, s.DeniedTools} }

// IsOfferedTo reports whether a project may use the server.
func (s *ServerSpec) IsOfferedTo(project string) bool {
	return len(s.Projects) == 0 || slices.Contains(s.Projects, project)
}

// Trust is a global admin's approval of one definition.
type Trust struct {
	// Digest is that of the definition that was approved.
	Digest string    `json:"digest"`
	By     string    `json:"by" example:"admin@example.com"`
	At     time.Time `json:"at" format:"date-time"`
}

// Approval is trust as it is stored: with the definition, so that a later review can show the difference.
type Approval struct {
	Trust
	Definition Definition `json:"definition"`
	// Lapsed is set by an edit, so that undoing the edit does not bring trust back unreviewed.
	Lapsed bool `json:"lapsed"`
}

// Server is an MCP server of any scope.
type Server struct {
	ServerSpec
	Home
	// Digest identifies the definition, for trust.
	Digest string `json:"digest" example:"sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"`
	// Trusted says that a global admin approved exactly this definition.
	Trusted bool `json:"trusted"`
	// NeedsTrust says that the server cannot be launched without trust.
	NeedsTrust bool `json:"needsTrust"`
	// TrustMeans says what trusting it would allow, while it is not trusted.
	TrustMeans string `json:"trustMeans,omitempty"`
	// Trust is the latest approval. It has lapsed if the server is not trusted.
	Trust *Trust `json:"trust,omitempty"`
	// Reviewed is the definition that was last approved, while the server is not trusted.
	Reviewed *Definition `json:"reviewed,omitempty"`
	// Unreviewed lists how the definition differs from the one last approved.
	Unreviewed []Change  `json:"unreviewed,omitempty"`
	Warnings   []Warning `json:"warnings"`
	// ChangedTools counts the pinned tools that tasks go without, because they have been seen changed.
	ChangedTools int `json:"changedTools,omitempty"`
	// Connection is the caller's own or the environment's, if the server needs one and there is one.
	Connection *OAuthConnection `json:"connection,omitempty"`
	// LastTest is the latest connection test of this definition as the caller would use it, without its tools.
	LastTest *TestResult `json:"lastTest,omitempty"`
	// Health is set while this definition is failing, with the credentials that the caller would use.
	Health *Health `json:"health,omitempty"`
	// Readiness is set for a project's or an environment's server.
	Readiness *Readiness `json:"readiness,omitempty"`
	ChangeReport
	Stamp
}

// NewServer builds an untrusted server from a valid spec.
func NewServer(home Home, spec ServerSpec) *Server {
	spec.Normalize()
	spec.Enabled = new(spec.IsEnabled())
	needsTrust := home.Scope == PlatformScope || home.Scope == PackageScope ||
		spec.Transport == Stdio || len(spec.HostVariables()) > 0 || spec.ChoosesRecipient() || spec.AsksForOthersToken()
	return &Server{ServerSpec: spec, Home: home, Digest: spec.Digest(), NeedsTrust: needsTrust}
}

// SetApproval applies the latest approval of the server's name, which may be of another definition.
// It is then shown, so it should be masked.
func (s *Server) SetApproval(approval *Approval) {
	s.Trusted, s.Trust, s.Reviewed, s.Unreviewed = false, nil, nil, nil
	if approval == nil {
		return
	}
	s.Trust = &approval.Trust
	s.Trusted = !approval.Lapsed && approval.Digest == s.Digest
	if !s.Trusted {
		s.Reviewed = &approval.Definition
		s.Unreviewed = Diff(s.Reviewed, s.Definition)
	}
}

// Approval returns what SetApproval was given.
func (s *Server) Approval() *Approval {
	switch {
	case s.Trust == nil:
		return nil
	case s.Trusted:
		return &Approval{Trust: *s.Trust, Definition: s.Definition}
	default:
		return &Approval{Trust: *s.Trust, Definition: *s.Reviewed, Lapsed: true}
	}
}

// Validate lists what is wrong with the spec in a scope. It normalizes the spec first.
func (s *ServerSpec) Validate(scope Scope) Faults {
	s.Normalize()
	var faults Faults
	faults.Name("name", s.Name)
	faults.Text("description", s.Description, MaxDescriptionBytes)
	if faults.Count("agents", len(s.Agents), len(Agents)) {
		for i, agent := range s.Agents {
			oneOf(&faults, Index("agents", i), agent, Agents...)
		}
	}
	if s.StartupTimeoutSeconds < 0 || s.StartupTimeoutSeconds > MaxStartupSeconds {
		faults.Addf("startupTimeoutSeconds", "must be from 1 to %d", MaxStartupSeconds)
	}
	if s.ToolTimeoutSeconds < 0 || s.ToolTimeoutSeconds > MaxToolSeconds {
		faults.Addf("toolTimeoutSeconds", "must be from 1 to %d", MaxToolSeconds)
	}
	faults.definition(&s.Definition)
	faults.toolRules("", s.Rules())
	faults.Names("projects", s.Projects)
	if len(s.Projects) > 0 && scope != PlatformScope {
		faults.Addf("projects", "only a platform server is offered to projects")
	}
	faults.Enforceable("", s.Rules(), s.Delivery)
	if scope == EnvironmentScope && s.Transport == Stdio {
		faults.Addf("transport", "an environment's servers are http or sse; add a stdio server to the project")
	}
	if scope == PlatformScope || scope == PackageScope {
		for field, row := range s.Rows() {
			if row.Secret != "" {
				faults.Addf(field.String()+".secret",
					"a %s server cannot name a stored secret; use env:NAME, which a project can overlay", scope)
			}
		}
	}
	return faults
}

// TrustRequest approves the definition that was reviewed.
type TrustRequest struct {
	// Digest is the server's digest at the time of the review.
	Digest string `json:"digest"`
	// Enable also enables the server: "Trust and enable".
	Enable bool `json:"enable,omitempty"`
}

// TrustBody is how a TrustRequest is decoded: it also takes, and ignores, the rest of a Server that is sent back.
type TrustBody struct {
	TrustRequest
	readOnlyServer
}

// readOnlyServer puts a Server's fields one level below those of the request, which therefore win.
type readOnlyServer struct{ Server }

// ServerUse is one thing that depends on a server.
type ServerUse struct {
	Project     string `json:"project" example:"shop"`
	Environment string `json:"environment" example:"default"`
	Ref         string `json:"ref" example:"github"`
	// Via says whether a binding targets the server or it wins by name.
	Via Via `json:"via"`
}

// ServerImpact says what disabling or deleting a server would touch.
type ServerImpact struct {
	// Uses lists, among the projects that the caller can view, the refs that resolve to the server.
	Uses []ServerUse `json:"uses"`
	// Successor is the server of the same name that would take over.
	Successor *Candidate `json:"successor,omitempty"`
}
