package model

import "cmp"

// The most that one import saves, since other changes wait for it.
const (
	MaxImportedServers = 1000
	MaxImportedSecrets = 2000
	// MaxImportedEntries counts the servers' arguments, rows and tools.
	MaxImportedEntries = 10_000
)

// ImportRequest is what to import, from a client's configuration file or as a list of servers, and where to.
type ImportRequest struct {
	// Filename helps to tell the format.
	Filename string `json:"filename,omitempty" example:".mcp.json"`
	// Content is the text of the file.
	Content string `json:"content,omitempty"`
	// Servers takes the place of content: those of a preview, which may have been edited.
	Servers []ImportEntry `json:"servers,omitzero" validate:"optional"`
	// Only, unless empty, names the servers to take, as the file or Loadout calls them.
	Only []string `json:"only,omitempty"`

	// Scope is where the servers are saved. It defaults to the environment if one is named, and else to the project.
	// An environment has no stdio servers, so those go to its project.
	Scope   Scope  `json:"scope,omitempty"`
	Project string `json:"project,omitempty" example:"shop"`
	// Environment holds the secrets, and asks for the servers. It defaults to "default".
	Environment string `json:"environment,omitempty"`

	// KeepLiterals saves credentials and examples as they are typed, for anyone who can see the server to read.
	KeepLiterals bool `json:"keepLiterals,omitempty"`
	// KeepReferences lets every variable stay a host reference, as for CI.
	KeepReferences bool `json:"keepReferences,omitempty"`
	// NoSecrets stores none, as in the platform's catalog: credentials are left out, and host references stand in.
	NoSecrets bool `json:"noSecrets,omitempty"`
	// OfferOnly leaves the environment's lists alone, so a project's servers are only on offer.
	OfferOnly bool `json:"offerOnly,omitempty"`
	// Replace gives a server that is already there the new definition, and keeps its other settings.
	// If the definition is the same, its secrets get the new values. It takes one server at a time.
	Replace bool `json:"replace,omitempty"`
	// Trust also trusts the servers, and enables those of the platform. It takes catalog:trust.
	Trust bool `json:"trust,omitempty"`
	// Digests, if given, are those of the plan that was reviewed, by the servers' names. No other is then trusted.
	Digests map[string]string `json:"digests,omitempty"`
}

// HasDestination reports whether the request says where to save.
func (r *ImportRequest) HasDestination() bool {
	return r.Scope != "" || r.Project != "" || r.Environment != ""
}

// Place returns the environment that holds the secrets or, for the platform's catalog, the installation.
func (r *ImportRequest) Place() Place {
	if r.Scope == PlatformScope {
		return Installation
	}
	return Place{Project: r.Project, Environment: cmp.Or(r.Environment, DefaultEnvironment)}
}

// Home returns where a server of some transport is saved.
func (r *ImportRequest) Home(transport Transport) Home {
	switch {
	case r.Scope == PlatformScope:
		return Home{Scope: PlatformScope}
	case r.Scope == ProjectScope, r.Scope == "" && r.Environment == "", transport == Stdio:
		return Home{Scope: ProjectScope, Project: r.Project}
	default:
		return Home{Scope: EnvironmentScope, Project: r.Project, Environment: r.Place().Environment}
	}
}

// Validate lists what is wrong with the request, apart from its servers.
func (r *ImportRequest) Validate() Faults {
	var faults Faults
	if r.Servers != nil && r.Content != "" {
		faults.Addf("servers", "takes the place of content; give one of them")
	}
	if r.Scope != "" {
		oneOf(&faults, "scope", r.Scope, EnvironmentScope, ProjectScope, PlatformScope)
	}
	switch {
	case r.Scope == PlatformScope && r.Project+r.Environment != "":
		faults.Addf("scope", "the platform's catalog belongs to no project or environment")
	case r.Scope != PlatformScope && r.HasDestination() && r.Project == "":
		faults.Addf("project", "name the project")
	}
	return faults
}

// ImportEntry is a server to save, with the choices that were made about its values.
type ImportEntry struct {
	SourceName string         `json:"sourceName,omitempty" example:"@acme/docs"`
	Server     ServerSpec     `json:"server"`
	Prompts    []ImportPrompt `json:"prompts,omitempty"`
	// Alternative keeps the environment from asking for the server.
	Alternative bool `json:"alternative,omitempty"`
	// Keep lists, by their IDs in a plan, the values that stay as they are.
	Keep []string `json:"keep,omitempty" example:"headers/Authorization"`
	// Hide lists, by such IDs, the rows whose values are credentials whatever they look like.
	Hide []string `json:"hide,omitempty" example:"headers/X-Org"`
	// SecretNames proposes names for the secrets, by the IDs of their values. A name that is taken gets a number.
	SecretNames map[string]string `json:"secretNames,omitempty"`
	// Notes are passed on to the outcome.
	Notes []ImportNote `json:"notes,omitempty"`
	// Credentials is ignored, so that a preview's server can be sent back whole.
	Credentials []ImportedCredential `json:"credentials,omitempty"`
}

// NoteUnfinished is the code of a note that names a step which is left to do after the import.
const NoteUnfinished = "unfinished"

// ImportNote says what could not be carried over as it was.
type ImportNote struct {
	// Field is the field of the imported server that the note is about, if there is one.
	Field string `json:"field,omitempty" example:"args[1]"`
	// Code is invalid (it cannot be saved so), placeholder (kept as text), literal_credential, dropped, converted,
	// check (a guess), unfinished (a step is left), renamed, untrusted (the file's trust has no effect) or
	// alternative (one of several ways to reach a server).
	Code    string `json:"code" example:"placeholder"`
	Message string `json:"message"`
}

// ImportedCredential is a literal in an imported row that is better kept as a stored secret.
// POST /imports stores the row's value, without the prefix, as the secret, and names it in the row.
type ImportedCredential struct {
	List RowList `json:"list"`
	// Slot is the row's name.
	Slot string `json:"slot" example:"Authorization"`
	// Secret is a suggested name for the secret.
	Secret string `json:"secret" example:"github_authorization"`
	// Prefix is the start of the row's value that is no part of the credential.
	Prefix string `json:"prefix,omitempty" example:"Bearer "`
}

// ImportPrompt is a value that the file's client would ask its user for. A host reference stands in for it.
type ImportPrompt struct {
	// Variable is the name in the server's host references.
	Variable    string `json:"variable" example:"API_KEY"`
	Description string `json:"description,omitempty"`
	// Secret is set if the file says that the value is a credential.
	Secret bool `json:"secret,omitempty"`
}

// ImportedServer is one server found in a file.
type ImportedServer struct {
	// SourceName is its name in the file.
	SourceName  string               `json:"sourceName" example:"@acme/docs"`
	Server      ServerSpec           `json:"server"`
	Notes       []ImportNote         `json:"notes"`
	Credentials []ImportedCredential `json:"credentials"`
	Prompts     []ImportPrompt       `json:"prompts,omitempty"`
	// Alternative says that it is another way to reach an earlier server, so a task needs only that one.
	Alternative bool `json:"alternative,omitempty"`
}

// ImportPreview is what a file holds. Nothing has been stored.
type ImportPreview struct {
	// Servers are as the file has them, credentials included. It is empty if there is a plan.
	Servers []ImportedServer `json:"servers"`
	// Plan, if the request has a destination, is what saving would do with each server. It holds no credential.
	Plan []ImportOutcome `json:"plan,omitempty"`
}
