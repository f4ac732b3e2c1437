// Package oauth is the client's side of OAuth for MCP servers: discovery, registration, authorization, and the
// renewal and revocation of tokens. It stores nothing, so each step can run on another replica.
//
// Every failure that a user can act on is a *model.Error, whose detail says what to do and holds no credential.
package oauth

import (
	"time"

	"loadout/internal/upstream"
)

// Options says how providers reach this installation.
type Options struct {
	// RedirectURL is the one callback.
	RedirectURL string
	// MetadataURL serves Service.Metadata, and is then a client ID too. It is empty without a public https URL.
	MetadataURL string
}

// Service talks to providers, through the address guard.
type Service struct {
	transports *upstream.Transports
	options    Options
}

// New returns the service.
func New(transports *upstream.Transports, options Options) *Service {
	return &Service{transports, options}
}

// Provider is what discovery found out for one server. It holds no credential, and can be stored as JSON.
type Provider struct {
	Issuer string `json:"issuer"`
	// Scopes are those to ask for.
	Scopes []string `json:"scopes,omitempty"`
	// FurtherScopes are those that the server may come to need, and ListedScopes those that the provider lists.
	// Both bear only on the registration of a client.
	FurtherScopes []string `json:"furtherScopes,omitempty"`
	ListedScopes  []string `json:"listedScopes,omitempty"`
	// Resource is empty if the provider is not to be told one.
	Resource string            `json:"resource,omitempty"`
	Params   map[string]string `json:"params,omitempty"`

	AuthorizationURL string `json:"authorizationUrl,omitempty"`
	TokenURL         string `json:"tokenUrl"`
	RegistrationURL  string `json:"registrationUrl,omitempty"`
	RevocationURL    string `json:"revocationUrl,omitempty"`
	// AuthMethods are the ways for a client to prove who it is that the provider lists, and that Loadout chooses from.
	AuthMethods []string `json:"authMethods,omitempty"`
	// SendsIssuer says that its answers have iss, and TakesDocuments that a client ID can be a metadata document.
	SendsIssuer    bool `json:"sendsIssuer,omitempty"`
	TakesDocuments bool `json:"takesDocuments,omitempty"`

	// Policy keeps the key under which it is stored.
	Policy AddressPolicy `json:"reach,omitzero"`
}

// Client is who Loadout is to a provider. It can be stored as JSON, encrypted.
type Client struct {
	ID     string `json:"id"`
	Secret string `json:"secret,omitempty"`
	// AuthMethod is the one that it was registered with, if that is known.
	AuthMethod string `json:"authMethod,omitempty"`
	// Registered says that Register made it. ExpiresAt is zero if it never expires.
	Registered bool      `json:"registered,omitempty"`
	ExpiresAt  time.Time `json:"expiresAt,omitzero"`
}

// Attempt is an authorization request that waits for its answer. It can be stored as JSON, encrypted.
type Attempt struct {
	// URL is at the provider.
	URL      string   `json:"url"`
	Provider Provider `json:"provider"`
	Client   Client   `json:"client"`
	// Scopes are those that were asked for.
	Scopes      []string `json:"scopes,omitempty"`
	Verifier    string   `json:"verifier"`
	RedirectURL string   `json:"redirectUrl"`
}

// Tokens are those of one sign-in, with all that it takes to renew and revoke them.
// They can be stored as JSON, encrypted.
type Tokens struct {
	Access  string `json:"access"`
	Refresh string `json:"refresh,omitempty"`
	// IssuedAt and Expiry are on model.Now's clock. Expiry is zero if the provider named none.
	IssuedAt time.Time `json:"issuedAt"`
	Expiry   time.Time `json:"expiry,omitzero"`
	// Scopes are those that were granted.
	Scopes   []string `json:"scopes,omitempty"`
	Provider Provider `json:"provider"`
	Client   Client   `json:"client"`
}
