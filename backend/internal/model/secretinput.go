package model

import "cmp"

// Validate lists what is wrong with the input, whatever secret it is applied to.
func (in *SecretInput) Validate() Faults {
	// The input goes over a valid secret, of the type that takes the longest value, so that every fault is its own.
	secret := Secret{Name: "secret", Type: cmp.Or(in.Type, FileSecret), AvailableFor: []Purpose{ForTasks}}
	if in.AvailableFor != nil {
		secret.AvailableFor = in.AvailableFor
	}
	if in.Description != nil {
		secret.Description = *in.Description
	}
	if in.ExposeAs != nil {
		secret.ExposeAs = *in.ExposeAs
	}
	faults := secret.Validate()
	if in.Value != nil {
		faults.SecretValue(secret.Type, *in.Value)
	}
	faults.Destinations(in.Destinations)
	return faults
}
