package model

import "strings"

// CredentialInput is a new secret, and the header in which a server is to send it.
type CredentialInput struct {
	// Secret is the name to store the value under. It must be free.
	Secret string `json:"secret" example:"tracker_token"`
	// Value is write-only.
	Value string `json:"value" example:"ghp_example"`
	// Header replaces any of the same name.
	Header string `json:"header" example:"Authorization"`
	Prefix string `json:"prefix,omitempty" example:"Bearer "`
}

// Row returns the header.
func (in *CredentialInput) Row() Row {
	return Row{Name: in.Header, Secret: in.Secret, Prefix: in.Prefix}
}

// Validate lists what is wrong with the input.
func (in *CredentialInput) Validate() Faults {
	var faults Faults
	if strings.TrimSpace(in.Value) == "" {
		faults.Addf("value", "give the token or API key")
	} else {
		faults.SecretValue(ValueSecret, in.Value)
	}
	// The header goes into a valid server, so that every fault is its own.
	spec := ServerSpec{Name: "server", Definition: Definition{URL: "https://example.com", Headers: []Row{in.Row()}}}
	for _, fault := range spec.Validate(EnvironmentScope) {
		field := strings.TrimPrefix(fault.Field, "headers[0].")
		if field != "secret" && field != "prefix" {
			field = "header"
		}
		faults.Addf(field, "%s", fault.Message)
	}
	if in.Secret == "" {
		faults.Addf("secret", "give the secret a name")
	}
	return faults
}
