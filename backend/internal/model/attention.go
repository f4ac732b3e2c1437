package model

// AttentionKind says what someone is needed for.
type AttentionKind string

// The kinds of thing that need someone.
const (
	NeedsFailureMended   AttentionKind = "failing"
	NeedsToolsReviewed   AttentionKind = "changed_tools"
	NeedsTrustReview     AttentionKind = "trust"
	NeedsDestination     AttentionKind = "destination"
	NeedsVariableAllowed AttentionKind = "variable"
	NeedsSignIn          AttentionKind = "sign_in"
	NeedsOwnValue        AttentionKind = "own_value"
)

// AttentionKinds lists the kinds in the order in which they are shown.
var AttentionKinds = []AttentionKind{
	NeedsFailureMended, NeedsToolsReviewed, NeedsTrustReview, NeedsDestination, NeedsVariableAllowed,
	NeedsSignIn, NeedsOwnValue,
}

// MaxAttentionItems is how many items of each kind are listed.
const MaxAttentionItems = 20

// AttentionItem is one thing that the caller can mend.
type AttentionItem struct {
	Kind AttentionKind `json:"kind"`
	// Name is a secret's for destination and own_value, and a host variable's for variable. For the other kinds it is
	// a server's if home is set, and otherwise a ref of the project.
	Name string `json:"name" example:"github"`
	Place
	// Home is the collection of the server, if that is where it is mended.
	Home    *Home  `json:"home,omitempty"`
	Message string `json:"message" example:"This definition of the project server github is not trusted."`
	// Command mends it, or shows what to mend. Changed tools have none, since the dashboard shows how they differ.
	Command string `json:"command,omitempty" example:"loadout servers trust github -p shop"`
}

// Attention is what needs the caller.
type Attention struct {
	// Items are in order of kind, with at most 20 of each.
	Items []AttentionItem `json:"items"`
	// Omitted counts the items past that limit.
	Omitted int `json:"omitted"`
	// Partial says that time ran out before every environment was looked at. Another request gets further.
	Partial bool `json:"partial"`
}
