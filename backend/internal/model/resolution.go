package model

import (
	"cmp"
	"slices"
	"strconv"
)

// Class sums up how a ref resolved.
type Class string

// The classes. The first two are ready.
const (
	Bound         Class = "bound"
	Auto          Class = "auto"
	Unbound       Class = "unbound"
	Misconfigured Class = "misconfigured"
	NotReady      Class = "not_ready"
)

// ReasonCode says why a ref is unavailable.
type ReasonCode string

// The reasons, by class.
const (
	NoCandidate ReasonCode = "no_candidate"
	OptedOut    ReasonCode = "opted_out"
	Ambiguous   ReasonCode = "ambiguous"

	TargetMissing     ReasonCode = "target_missing"
	NotOffered        ReasonCode = "not_offered"
	ValueUnusable     ReasonCode = "value_unusable"
	OverlayInvalid    ReasonCode = "overlay_invalid"
	SecretMissing     ReasonCode = "secret_missing"
	SecretDestination ReasonCode = "secret_destination"
	SecretUnusable    ReasonCode = "secret_unusable"
	EnvNotAllowed     ReasonCode = "env_not_allowed"

	TargetDisabled       ReasonCode = "target_disabled"
	Untrusted            ReasonCode = "untrusted"
	EnvMissing           ReasonCode = "env_missing"
	AddressBlocked       ReasonCode = "address_blocked"
	AgentUnsupported     ReasonCode = "agent_unsupported"
	TransportUnsupported ReasonCode = "transport_unsupported"
	SignInRequired       ReasonCode = "sign_in_required"
	NoWorker             ReasonCode = "no_worker"
	NoSandbox            ReasonCode = "no_sandbox"
	WorkerNotShared      ReasonCode = "worker_not_shared"

	// TestFailed is found only in the snapshots of earlier versions.
	TestFailed ReasonCode = "test_failed"
)

// Class returns the class that the reason puts a ref in.
func (c ReasonCode) Class() Class {
	switch c {
	case NoCandidate, OptedOut, Ambiguous:
		return Unbound
	case TargetMissing, NotOffered, ValueUnusable, OverlayInvalid, SecretMissing, SecretDestination, SecretUnusable,
		EnvNotAllowed:
		return Misconfigured
	default:
		return NotReady
	}
}

// Reason explains one obstacle.
type Reason struct {
	Code    ReasonCode `json:"code"`
	Message string     `json:"message" example:"The agent codex cannot use the sse transport."`
	// Remedy says what to change.
	Remedy string `json:"remedy" example:"Switch the server to http, or launch another agent."`
	// Fix is absent if no command can mend it.
	Fix Fix `json:"fix,omitzero" validate:"optional"`
	// Subject is the secret or variable that the reason is about, if there is one. For a sign-in it is the account.
	Subject string `json:"subject,omitempty"`
}

// Omission is a wanted ref that a task does not get, and why.
type Omission struct {
	Ref     string   `json:"ref" example:"legacy-wiki"`
	Reasons []Reason `json:"reasons"`
}

// Via says how a server was chosen.
type Via string

// The ways of choosing a server.
const (
	ViaBinding    Via = "binding"
	ViaPrecedence Via = "precedence"
)

// ResolvedServer is the effective server of a ref, with its provenance. References are shown as references.
type ResolvedServer struct {
	Ref      string `json:"ref" example:"github"`
	Required bool   `json:"required"`
	Scope    Scope  `json:"scope"`
	// Name is the server's own name, which a binding may make differ from the ref.
	Name string `json:"name" example:"github-enterprise"`
	// Package is set, with its version, for a template.
	Package string `json:"package,omitempty"`
	Version string `json:"version,omitempty"`
	Via     Via    `json:"via"`
	// Overlaid lists the slots whose values the project replaced.
	Overlaid []string `json:"overlaid,omitempty"`
	Definition
	StartupTimeoutSeconds int        `json:"startupTimeoutSeconds,omitempty"`
	ToolTimeoutSeconds    int        `json:"toolTimeoutSeconds,omitempty"`
	Tools                 []ToolRule `json:"tools,omitempty"`
	DeniedTools           []string   `json:"deniedTools,omitempty"`
	// BindingRules are the binding's, where tools and deniedTools cannot say what it and the server allow together.
	BindingRules *ToolRules `json:"bindingRules,omitempty"`
	// Limits are the launch's own rules. A call must pass these too.
	Limits *ToolRules `json:"limits,omitempty"`
	// Trust is the approval of the server's definition, before any overlay.
	Trust *Trust `json:"trust,omitempty"`
	// Secrets are the versions of the stored secrets that the rows name.
	Secrets []SecretPin `json:"secrets,omitempty"`
	// ConnectionID says whose sign-in gives the server its tokens. It stays the same when they connect again.
	ConnectionID string `json:"connectionId,omitempty"`
}

// RuleLayers returns the layers that a call must pass.
func (s *ResolvedServer) RuleLayers() []ToolRules {
	layers := []ToolRules{{s.Tools, s.DeniedTools}}
	for _, layer := range []*ToolRules{s.BindingRules, s.Limits} {
		if layer != nil {
			layers = append(layers, *layer)
		}
	}
	return layers
}

// HomeAt returns the collection of a server that was resolved at a place.
func (s *ResolvedServer) HomeAt(place Place) Home {
	home := Home{Scope: s.Scope, Package: s.Package, Version: s.Version}
	switch s.Scope {
	case EnvironmentScope:
		home.Project, home.Environment = place.Project, cmp.Or(place.Environment, DefaultEnvironment)
	case ProjectScope:
		home.Project = place.Project
	}
	return home
}

// Fingerprint identifies what a connection would send and where.
// Test results, health and seen tool changes belong to it.
func (s *ResolvedServer) Fingerprint() string {
	parts := []string{s.Digest(), strconv.Itoa(s.StartupTimeoutSeconds)}
	if s.Trust != nil {
		parts = append(parts, "trusted")
	}
	for _, pin := range s.Secrets {
		parts = append(parts, pin.VersionID)
	}
	if s.ConnectionID != "" {
		parts = append(parts, s.ConnectionID)
	}
	return DigestOf(parts...)
}

// Candidate is a server that a ref could resolve to.
type Candidate struct {
	Target
	Description string    `json:"description,omitempty"`
	Transport   Transport `json:"transport"`
	Enabled     bool      `json:"enabled"`
	// Winner says that the ref resolved to this server.
	Winner bool `json:"winner"`
}

// CandidateOf describes a server as a candidate.
func CandidateOf(server *Server) Candidate {
	return Candidate{
		Target:      Target{Scope: server.Scope, Name: server.Name, Package: server.Package},
		Description: server.Description, Transport: server.Transport, Enabled: server.IsEnabled(),
	}
}

// SourceKind is a kind of thing that names a ref.
type SourceKind string

// The things that name refs.
const (
	FromEnvironment SourceKind = "environment"
	FromPackage     SourceKind = "package"
	FromFlow        SourceKind = "flow"
	FromNode        SourceKind = "node"
	FromProfile     SourceKind = "profile"
	FromBinding     SourceKind = "binding"
	FromRequest     SourceKind = "request"
)

// Source is one thing that names a ref.
type Source struct {
	Kind SourceKind `json:"kind"`
	// Name is that of the thing: a flow is "package/flow" and a node "package/flow/node".
	Name     string `json:"name" example:"review/pr/analyse"`
	Required bool   `json:"required"`
	// Unavailable says that its launches would not get the ref. A profile's are judged with the profile's agent.
	Unavailable bool `json:"unavailable,omitempty"`
}

// LedgerEntry is how one ref resolves.
type LedgerEntry struct {
	Ref string `json:"ref" example:"github"`
	// Required says that some source requires the ref.
	Required bool     `json:"required"`
	Sources  []Source `json:"sources"`
	Class    Class    `json:"class"`
	// Reasons is empty when the ref is ready.
	Reasons []Reason `json:"reasons"`
	// Server is the winner, whether or not it is ready.
	Server *ResolvedServer `json:"server,omitempty"`
	// Candidates are the winner and every server of the ref's name, in order of precedence.
	Candidates []Candidate `json:"candidates"`
	// Recommended is the target that a package suggests, while the ref has no server and no binding.
	// For an opt-out with no target, it is the server that would win without it.
	Recommended *Target `json:"recommended,omitempty"`
	// Connection is the caller's own or the environment's, if the server needs one and there is one.
	Connection *OAuthConnection `json:"connection,omitempty"`
	// LastTest is the latest connection test of the effective definition, without its tools.
	LastTest *TestResult `json:"lastTest,omitempty"`
	// Health is set while the server is failing, with the credentials that the caller would use.
	Health *Health `json:"health,omitempty"`
}

// Ready reports whether a task would get the ref.
func (e *LedgerEntry) Ready() bool { return len(e.Reasons) == 0 }

// RefusesLaunches reports whether some source requires the ref, and would not get it.
func (e *LedgerEntry) RefusesLaunches() bool {
	return slices.ContainsFunc(e.Sources, func(source Source) bool { return source.Required && source.Unavailable })
}

// Readiness is what a task that asks for a server by its name would get.
type Readiness struct {
	// Environment is whose secrets and servers it was judged with.
	Environment string `json:"environment" example:"default"`
	// Reasons is empty when the server is ready.
	Reasons []Reason `json:"reasons"`
	// Instead is the server that the name stands for there, if that is another.
	Instead *Target `json:"instead,omitempty"`
	// Overlaid is the server with the overlay of its name's binding, if there is one. Tasks and tests use this.
	Overlaid *ResolvedServer `json:"overlaid,omitempty"`
	// BindingRules are those of that binding. A call must pass these too.
	BindingRules *ToolRules `json:"bindingRules,omitempty"`
}

// LedgerQuery chooses whose view of a project is resolved.
type LedgerQuery struct {
	// Environment defaults to "default".
	Environment string `form:"environment" json:"environment" validate:"optional"`
	// Agent defaults to the environment's or, for what a profile asks for, to the profile's.
	// With none, agent support is not checked.
	Agent Agent `form:"agent" json:"agent" validate:"optional"`
	// Ref keeps only that ref, whatever its letter case.
	Ref string `form:"ref" json:"ref" validate:"optional"`
	// HostEnv lists, separated by commas, the variables that are set on another execution host.
	HostEnv *string `form:"hostEnv" json:"hostEnv" validate:"optional"`
}
