package model

// UserAccess is what a user holds beside their grants, which GET /grants lists for a holder.
type UserAccess struct {
	Teams []Membership `json:"teams"`
	// Ends is what disabling or deleting them would end now.
	Ends Holdings `json:"ends"`
}

// Membership is a user's place in a team.
type Membership struct {
	Team string `json:"team"`
	// ViaGroup says that they are in it through a group of the identity provider. They may also be by email.
	ViaGroup bool `json:"viaGroup"`
}

// Holdings counts what acts with a user's access.
type Holdings struct {
	// SignIns are those of browsers.
	SignIns int `json:"signIns"`
	// Tokens are API tokens, and those that were exchanged for an OIDC token.
	Tokens int `json:"tokens"`
	// Logins are those of terminals.
	Logins int `json:"logins"`
	// Tasks are their own active ones, and TasksForOthers those that they launched for someone else.
	Tasks          int `json:"tasks"`
	TasksForOthers int `json:"tasksForOthers"`
	// Invitations is 1 while a link for their password is pending.
	Invitations int `json:"invitations"`
}
