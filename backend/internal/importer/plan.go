package importer

import (
	"cmp"
	"fmt"
	"slices"

	"loadout/internal/model"
)

// Destination is what a plan must know of the place that it saves to.
type Destination interface {
	// Server returns the saved server of a name, or nil.
	Server(home model.Home, name string) *model.Server
	// IsSecretInUse reports whether a server of the home could meet a secret, or a row, that has this name.
	IsSecretInUse(home model.Home, name string) bool
	// Secret reports whether the environment has a secret, and whether that has a shared value. A plan never learns
	// the value: comparing it with the file's would let anyone who can set a secret confirm a guess at it.
	Secret(name string) (exists, hasValue bool)
	// SecretsObstacle says why no secret can be stored, or is "".
	SecretsObstacle() string
	// IsElsewhere reports whether Loadout runs on another machine than its user.
	IsElsewhere() bool
}

// Plan is all that saving some servers comes to.
type Plan struct {
	Servers []*PlannedServer
	// Secrets are those to create.
	Secrets []*PlannedSecret
	// Rotations are the new values of secrets that exist, by their names.
	Rotations map[string]string
}

// PlannedServer is one server of a plan.
type PlannedServer struct {
	model.ImportOutcome
	// Spec is what to save. The outcome has a masked copy.
	Spec model.ServerSpec
	// Kind is that of the refusal, if there are errors.
	Kind model.Kind

	entry *model.ImportEntry
	*extraction
}

// PlannedSecret is a secret to create. With no value, it asks each person for their own.
type PlannedSecret struct {
	Name, Value, Description string
	Destinations             []string
}

// Refusef records why the server cannot be saved.
func (s *PlannedServer) Refusef(kind model.Kind, field, format string, args ...any) {
	faults := model.Faults(s.Errors)
	faults.Addf(field, format, args...)
	s.Status, s.Errors, s.Kind = model.ImportRefused, faults, cmp.Or(s.Kind, kind)
	s.Code = refusalCodes[s.Kind]
}

var refusalCodes = map[model.Kind]string{
	model.KindInvalid: "invalid", model.KindConflict: "duplicate", model.KindForbidden: "forbidden",
}

// Notef adds a note that the user should check.
func (s *PlannedServer) Notef(field, format string, args ...any) {
	s.Notes = append(s.Notes, model.ImportNote{Field: field, Code: noteCheck, Message: fmt.Sprintf(format, args...)})
}

// IsEnabledInFile reports whether the server came enabled, whatever its saved namesake is.
func (s *PlannedServer) IsEnabledInFile() bool { return s.entry.Server.IsEnabled() }

// Credentials returns the values that were taken out of the server, by the names of their secrets.
func (s *PlannedServer) Credentials() map[string]string {
	credentials := map[string]string{}
	for _, value := range s.values {
		if value.Secret != "" && value.text != "" {
			credentials[value.Secret] = value.text
		}
	}
	return credentials
}

// planner is the state of one call of NewPlan.
type planner struct {
	Plan
	request *model.ImportRequest
	to      Destination
	// secrets holds those of the plan by their names in lower case, and shared by the variables that they replace.
	secrets, shared map[string]*PlannedSecret
	// sharedInProject holds the variables that a project's server reads.
	sharedInProject            map[string]bool
	secretNames, variableNames *namer
}

// NewPlan works out what a request does with its servers. It changes none of its arguments.
func NewPlan(request *model.ImportRequest, entries []model.ImportEntry, to Destination) *Plan {
	p := &planner{
		Plan:    Plan{Rotations: map[string]string{}},
		request: request, to: to, secretNames: newNamer("_"), variableNames: newNamer("_"),
		secrets: map[string]*PlannedSecret{}, shared: map[string]*PlannedSecret{}, sharedInProject: map[string]bool{},
	}
	for i := range entries {
		p.Servers = append(p.Servers, p.read(&entries[i]))
	}
	names := newNamer("-")
	for i, server := range p.Servers {
		saved := to.Server(server.Home, server.spec.Name)
		p.placeValues(server, saved)
		if server.Replaces { // It starts over with new secrets, since those of the old definition must not follow it.
			server = p.read(server.entry)
			server.Replaces, p.Servers[i] = true, server
			server.spec = withDefinition(saved.ServerSpec, server.spec.Definition)
			p.placeValues(server, nil)
		}
		if !names.claim(server.spec.Name) {
			server.Refusef(model.KindInvalid, "name", "another server of this import has that name")
		}
		p.finish(server)
	}
	return &p.Plan
}

// storesSecrets is false where host references stand in for them by design.
func (p *planner) storesSecrets() bool {
	return !p.request.NoSecrets && p.request.Scope != model.PlatformScope
}

// read takes the values out of a server, and reserves the names that it has for others.
func (p *planner) read(entry *model.ImportEntry) *PlannedServer {
	keepsReferences := p.request.KeepReferences || !p.storesSecrets() || p.to.SecretsObstacle() != ""
	server := &PlannedServer{entry: entry}
	server.extraction = extract(entry, func(value model.ImportValue) bool {
		if slices.Contains(entry.Keep, value.ID) {
			return true
		} else if value.Source == model.FromVariable {
			return keepsReferences
		}
		return p.request.KeepLiterals
	})
	server.SourceName, server.Status = cmp.Or(entry.SourceName, entry.Server.Name), model.ImportNew
	server.Home, server.Notes = p.request.Home(server.spec.Transport), slices.Clone(entry.Notes)
	if entry.Alternative && server.Home.Scope == model.EnvironmentScope {
		server.spec.Enabled = new(false) // An environment asks for all of its own that are enabled.
	}
	for _, name := range entry.Server.SecretNames() {
		p.secretNames.claim(name)
	}
	for _, name := range entry.Server.HostVariables() {
		p.variableNames.claim(name)
		p.sharedInProject[name] = p.sharedInProject[name] || server.Home.Scope == model.ProjectScope
	}
	return server
}

// placeValues gives each value that was taken out a secret or a host variable, and its row the reference.
func (p *planner) placeValues(server *PlannedServer, saved *model.Server) {
	for _, value := range server.values {
		switch takesSecret := server.takesSecret(value.row.List, value.slot); {
		case value.Kept:
		case value.obstacle != "":
			server.Refusef(model.KindInvalid, value.Field,
				"holds a credential, and %s, or choose to keep it as it is typed", value.obstacle)
		case !takesSecret && value.row.List == model.EnvRows:
			value.Variable = value.slot
		case value.variable != "" && !p.storesSecrets():
			value.Variable = value.variable
		case !takesSecret || !p.storesSecrets():
			value.Variable = p.variableNames.distinct(hostVariableFor(server.spec.Name, value.slot))
		case saved != nil:
			value.Secret = cmp.Or(rowAt(&saved.Definition, value.row).Secret, secretStem(server.spec.Name, value.slot))
		default:
			value.Secret = p.newSecret(server, value).Name
		}
		if obstacle := p.to.SecretsObstacle(); value.Secret != "" && obstacle != "" {
			server.Refusef(model.KindForbidden, value.Field,
				"%s needs a secret, and %s, or import with no secrets, so that a host variable stands in for it",
				value.Name, obstacle)
		}
		server.refer(value)
	}
	server.setClientSecretAside()
	if saved != nil {
		p.compare(server, saved)
	}
}

func rowAt(d *model.Definition, at model.RowField) model.Row {
	for field, row := range d.Rows() {
		if field == at {
			return *row
		}
	}
	return model.Row{}
}

// refer makes a value's row name the secret or the variable that it has been given.
func (e *extraction) refer(value *extracted) {
	for field, row := range e.spec.Rows() {
		if field == value.row && value.Secret != "" {
			row.Value, row.Secret = "", value.Secret
		} else if field == value.row && value.Variable != "" {
			row.Value = model.HostPrefix + value.Variable
		}
	}
}

// newSecret returns the secret for a value. It is never one that exists, which would then be sent somewhere new.
func (p *planner) newSecret(server *PlannedServer, value *extracted) *PlannedSecret {
	stem, home, isShared := secretStem(server.spec.Name, value.slot), server.Home, value.Source == model.FromVariable
	if isShared {
		if secret := p.shared[value.Name]; secret != nil {
			return secret.alsoFor(server, value)
		}
		if stem = model.Fold(value.Name); p.sharedInProject[value.Name] {
			home = p.request.Home(model.Stdio)
		}
	}
	if proposed := server.entry.SecretNames[value.ID]; model.IsName(proposed) {
		stem = proposed
	} else if proposed != "" {
		server.Refusef(model.KindInvalid, value.Field,
			"its secret's name must be 1 to %d letters, digits, '-' or '_'", model.MaxNameBytes)
	}
	name := p.secretNames.unused(stem, func(name string) bool { return p.to.IsSecretInUse(home, name) })
	secret := p.addSecret(name, server, value)
	if isShared {
		p.shared[value.Name] = secret
	}
	return secret
}

func (p *planner) addSecret(name string, server *PlannedServer, value *extracted) *PlannedSecret {
	description := "Imported with the server " + server.spec.Name
	if value.Source == model.FromVariable {
		description = "Imported in the place of " + value.Name
	}
	if value.description != "" && model.IsText(value.description) {
		description += fmt.Sprintf(". %.160s", value.description)
	}
	secret := &PlannedSecret{Name: name, Value: value.text, Description: description}
	if value.text != "" {
		var faults model.Faults
		if faults.SecretValue(model.ValueSecret, value.text); faults != nil {
			server.Refusef(model.KindInvalid, value.Field, "%s", faults[0].Message)
		}
	}
	p.secretNames.claim(name)
	p.secrets[model.Fold(name)], p.Secrets = secret, append(p.Secrets, secret)
	return secret.alsoFor(server, value)
}

func (s *PlannedSecret) alsoFor(server *PlannedServer, value *extracted) *PlannedSecret {
	destinations := model.SortedSet(append(s.Destinations, server.destinationsOf(value)...))
	if len(destinations) > model.MaxDestinations {
		server.Refusef(model.KindInvalid, "url",
			"would be one too many for the secret %s, which has at most %d destinations", s.Name, model.MaxDestinations)
	} else {
		s.Destinations = destinations
	}
	return s
}

func withDefinition(spec model.ServerSpec, definition model.Definition) model.ServerSpec {
	spec.Definition = definition
	return spec
}

// compare finds a server unchanged if it is the saved one of its name, as after an import whose reply was lost.
func (p *planner) compare(server *PlannedServer, saved *model.Server) {
	if server.Status == model.ImportRefused {
		return
	}
	spec := server.spec
	spec.Enabled, spec.Projects = saved.Enabled, saved.Projects // These are decided in Loadout, and not in a file.
	if p.request.Replace {
		spec = withDefinition(saved.ServerSpec, spec.Definition)
	}
	if !model.Same(spec, saved.ServerSpec) {
		if server.Replaces = p.request.Replace; server.Replaces {
			return
		}
		server.Refusef(model.KindConflict, "name",
			"another server of this name already exists in the %s; rename this one, or leave it out", saved.Scope)
		return
	}
	server.Status, server.spec = model.ImportUnchanged, spec
	for _, value := range server.values {
		if value.Secret == "" {
			continue
		}
		exists, fits := p.to.Secret(value.Secret)
		switch planned := p.secrets[model.Fold(value.Secret)]; {
		case planned != nil:
			fits = planned.alsoFor(server, value).Value == value.text
		case exists && p.request.Replace && value.text != "":
			value.Rotated, p.Rotations[value.Secret], fits = true, value.text, true
		case exists:
			value.Ignored = value.text != ""
		default: // The server is the project's, and was first imported for another environment.
			p.addSecret(value.Secret, server, value)
			fits = true
		}
		if value.text != "" && !fits {
			server.Refusef(model.KindConflict, value.Field,
				"the server already exists, and an import replaces nothing; set its secret %s by itself", value.Secret)
		}
	}
}
