package model

// ChangeReport is embedded in the nouns whose saving can reach beyond themselves.
type ChangeReport struct {
	// Effects is only in the reply to a save or its dry run, and only if there are any.
	Effects *Effects `json:"effects,omitempty"`
}

// SetEffects gives access to the ChangeReport of any noun that embeds one.
func (o *ChangeReport) SetEffects(effects *Effects) { o.Effects = effects }

// Effects is what a change does beyond the thing that it saves, in the places that the caller may see.
type Effects struct {
	// Summary says it in a few sentences, which the reply also has as Loadout-Notice headers.
	Summary []string `json:"summary"`
	// Sends lists the secrets that go somewhere new.
	Sends []SecretSend `json:"sends"`
	// Refusals lists the launches that will be refused. It stops at 2,000 environments in all, or 100 items.
	Refusals []Refusal `json:"refusals"`
	// RefusedEnvironments counts the environments that have a refusal, listed or not.
	RefusedEnvironments int `json:"refusedEnvironments"`
	// Holdovers lists the running tasks that keep what the change takes away. It stops at 100 items.
	Holdovers []Holdover `json:"holdovers"`
	// Unchecked, if set, says why there may be more.
	Unchecked string `json:"unchecked,omitempty"`
}

// SecretSend is a secret that goes to a new destination.
type SecretSend struct {
	Secret string `json:"secret" example:"github_token"`
	// Personal says that it is the caller's own value.
	Personal bool `json:"personal,omitempty"`
	// Destination is a URL's origin, "hosted:NAME" or "task".
	Destination  string  `json:"destination" example:"https://mcp.example.com"`
	Environments []Place `json:"environments"`
	Message      string  `json:"message"`
	// AsKey says that it is only a client certificate's key there.
	AsKey bool `json:"-"`
}

// Refusal is one cause for which launches will be refused.
type Refusal struct {
	// Ref is the required ref that is unavailable. It is absent when what the launches name is gone.
	Ref string `json:"ref,omitempty" example:"github"`
	// Message says which launches.
	Message string `json:"message" example:"Every launch needs github."`
	// Reasons is empty for a caller who may not read the ledger.
	Reasons      []Reason `json:"reasons"`
	Environments []Place  `json:"environments"`
}

// Holdover counts the running tasks that still have a server or a secret.
type Holdover struct {
	Tasks int `json:"tasks" example:"12"`
	// Revocation is the body for POST /task-revocations that ends them.
	Revocation Revocation `json:"revocation"`
	// MayRevoke says that the caller holds tasks:revoke_any there.
	MayRevoke bool   `json:"mayRevoke"`
	Message   string `json:"message"`
}

// NoticeHeader is the header that has each sentence of a change's summary.
const NoticeHeader = "Loadout-Notice"

// BasisHeader has, in the reply to a dry run, the revision that the run went by. A save that sends it back is made
// only if it still does what the dry run said.
const BasisHeader = "Loadout-Basis"

// IdempotencyHeader has a key of the sender's choice, with which a repeat of a request does nothing twice.
const IdempotencyHeader = "Idempotency-Key"
