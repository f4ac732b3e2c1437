package model

import (
	"net/mail"
	"strings"
	"time"
)

// Limits on passwords and API tokens.
const (
	MinPasswordLength = 8
	MaxPasswordBytes  = 1024
	DefaultTokenDays  = 90
	MaxTokenDays      = 3650
)

// UserSpec is the editable part of a user.
type UserSpec struct {
	// Email is kept in lower case, and cannot be changed.
	Email string `json:"email" example:"dev@example.com"`
	Name  string `json:"name" validate:"optional"`
	// Password is write-only. An update that leaves it out keeps it. An invitation lets the person choose their own.
	Password string `json:"password,omitempty"`
	// Service users are programs: they have API tokens and cannot sign in. An update ignores it.
	Service bool `json:"service" validate:"optional"`
	// Disabled ends the user's sign-ins, tokens and active tasks. An update that leaves it out keeps it.
	Disabled *bool `json:"disabled,omitempty"`
	// Identities say which OIDC tokens can be exchanged for a token of this service user.
	// An update that leaves them out keeps them.
	Identities []Identity `json:"identities,omitzero" validate:"optional"`
}

// IsDisabled reports whether the user is shut out.
func (u *UserSpec) IsDisabled() bool { return u.Disabled != nil && *u.Disabled }

// User is a person or a program.
type User struct {
	ID string `json:"id"`
	UserSpec
	// Suspension is set while the identity provider does not vouch for the person. Their next single sign-on ends it.
	Suspension Suspension `json:"suspension,omitempty"`
	// SingleSignOn is set for a person who has used it.
	SingleSignOn *SingleSignOn `json:"singleSignOn,omitempty"`
	// Invitation is set while the person has a link that they have yet to use.
	Invitation *Invitation `json:"invitation,omitempty"`
	Stamp
}

// Suspension says why a person is suspended.
type Suspension string

// The reasons for a suspension.
const (
	// SuspensionRefused is for a person whose refresh token the identity provider refused.
	SuspensionRefused Suspension = "refused"
	// SuspensionLapsed is for one whom it has not vouched for in seven days.
	SuspensionLapsed Suspension = "lapsed"
)

// IsSuspended reports whether the identity provider has stopped vouching for the user.
func (u *User) IsSuspended() bool { return u.Suspension != "" }

// SingleSignOn is where a person stands with the identity provider.
type SingleSignOn struct {
	// ConfirmedAt is when it last vouched for them.
	ConfirmedAt *time.Time `json:"confirmedAt,omitempty" format:"date-time"`
	// Refreshable says that it gave a refresh token, with which it is asked again every 15 minutes.
	Refreshable bool `json:"refreshable"`
	// Deadline is when they will be suspended, unless it vouches for them again.
	Deadline *time.Time `json:"deadline,omitempty" format:"date-time"`
}

// NormalEmail returns the form in which emails are stored and compared.
func NormalEmail(email string) string { return Fold(strings.TrimSpace(email)) }

// Validate lists what is wrong with the user. It normalizes the email first.
func (u *UserSpec) Validate() Faults {
	var faults Faults
	u.Email = NormalEmail(u.Email)
	address, err := mail.ParseAddress(u.Email)
	// Outside ASCII, one person's address could pass for another's in a grant or the audit log.
	if err != nil || address.Address != u.Email || len(u.Email) > MaxLabelBytes || !IsPrintableASCII(u.Email) {
		faults.Addf("email", "must be an email address in ASCII")
	}
	faults.Text("name", u.Name, MaxLabelBytes)
	if u.Password != "" && u.Service {
		faults.Addf("password", "a service user has API tokens and no password")
	} else if u.Password != "" {
		faults.Password("password", u.Password)
	}
	if len(u.Identities) > 0 && !u.Service {
		faults.Addf("identities", "only a service user has identities")
	} else {
		faults.identities(u.Identities)
	}
	return faults
}

// Password checks a new password.
func (f *Faults) Password(field, password string) {
	if len([]rune(password)) < MinPasswordLength || len(password) > MaxPasswordBytes {
		f.Addf(field, "must be at least %d characters and at most %d bytes", MinPasswordLength, MaxPasswordBytes)
	}
}

// Me describes the caller.
type Me struct {
	ID      string `json:"id"`
	Email   string `json:"email" example:"dev@example.com"`
	Name    string `json:"name"`
	Service bool   `json:"service"`
	// Permissions are those that this credential holds on the installation.
	Permissions []Permission `json:"permissions"`
	// PermissionsAnywhere are those that it holds on the installation, or on at least one project or environment.
	PermissionsAnywhere []Permission `json:"permissionsAnywhere"`
	// HasGrants is false for a user who cannot see anything yet.
	HasGrants bool `json:"hasGrants"`
	// HasPassword is false for a user who signs in only through single sign-on.
	HasPassword bool `json:"hasPassword"`
}

// Login signs in with a password.
type Login struct {
	Email    string `json:"email" example:"admin@example.com"`
	Password string `json:"password" example:"correct horse battery"`
}

// Setup creates the first admin.
type Setup struct {
	// Token comes from the one-time link that the server printed.
	Token    string `json:"token"`
	Email    string `json:"email" example:"admin@example.com"`
	Name     string `json:"name,omitempty"`
	Password string `json:"password"`
}

// SignInOptions says how people can get in.
type SignInOptions struct {
	// SetupNeeded says that there is no admin yet.
	SetupNeeded bool `json:"setupNeeded"`
	// OIDC says that single sign-on starts at /api/v1/auth/oidc/start?next=PATH.
	OIDC bool `json:"oidc"`
}

// PasswordChange replaces the caller's own password.
type PasswordChange struct {
	CurrentPassword string `json:"currentPassword"`
	Password        string `json:"password"`
}

// TeamSpec is the editable part of a team.
type TeamSpec struct {
	// Name cannot be changed.
	Name        string `json:"name" example:"payments"`
	Description string `json:"description" validate:"optional"`
	// Members are emails.
	Members []string `json:"members" validate:"optional" example:"dev@example.com"`
	// Groups are the identity provider's. Their members join, and leave, whenever it vouches for them.
	Groups []string `json:"groups" validate:"optional"`
}

// Team is a set of users that can be granted roles together.
type Team struct {
	TeamSpec
	// GroupMembers are the emails of those who are members through a group.
	GroupMembers []string `json:"groupMembers"`
	Stamp
}

// Validate lists what is wrong with the team. It normalizes the emails first.
func (t *TeamSpec) Validate() Faults {
	const maxMembers = 10_000
	var faults Faults
	faults.Name("name", t.Name)
	faults.Text("description", t.Description, MaxDescriptionBytes)
	if faults.Count("members", len(t.Members), maxMembers) {
		for i, email := range t.Members {
			t.Members[i] = NormalEmail(email)
			faults.Text(Index("members", i), email, MaxLabelBytes)
		}
	}
	if faults.Count("groups", len(t.Groups), MaxRows) {
		for i, group := range t.Groups {
			faults.Text(Index("groups", i), group, MaxLabelBytes)
		}
	}
	return faults
}

// TokenSpec asks for an API token.
type TokenSpec struct {
	Name string `json:"name" example:"ci"`
	// ExpiresInDays defaults to 90. A token made by a narrowed one never outlives it.
	ExpiresInDays int `json:"expiresInDays,omitempty" example:"30"`
	// Permissions narrows the token. Left out, it holds what the calling credential holds.
	Permissions []Permission `json:"permissions,omitzero" validate:"optional"`
}

// Validate lists what is wrong with the request.
func (t *TokenSpec) Validate() Faults {
	var faults Faults
	if strings.TrimSpace(t.Name) == "" {
		faults.Addf("name", "say what the token is for")
	}
	faults.Text("name", t.Name, MaxLabelBytes)
	if t.ExpiresInDays < 0 || t.ExpiresInDays > MaxTokenDays {
		faults.Addf("expiresInDays", "must be from 1 to %d", MaxTokenDays)
	}
	if t.Permissions != nil {
		faults.permissions(t.Permissions)
	}
	return faults
}

// Token is an API token or a browser's sign-in. Only its hash is stored.
type Token struct {
	ID   string `json:"id"`
	Name string `json:"name" example:"ci"`
	// Kind is api, or login for one that a terminal has saved. The other kinds are short-lived, and not listed.
	Kind TokenKind `json:"kind"`
	// Permissions, unless empty, is the most that the token may do. For a login, that is once it is confirmed.
	Permissions []Permission `json:"permissions"`
	CreatedAt   time.Time    `json:"createdAt" format:"date-time"`
	ExpiresAt   time.Time    `json:"expiresAt" format:"date-time"`
	// Token is shown once, when it is created.
	Token string `json:"token,omitempty"`
}
