// Package model holds Loadout's nouns and the rules that make them valid. It does no I/O and
// imports only the standard library.
//
// A noun is what the API shows. The store keeps rows of its own, with the hashes and keys that are
// never shown. Where people can edit a noun, the editable part is
// a separate XSpec that X embeds: a request is decoded as an X, so that a reply can be sent back
// unchanged, and only its XSpec is kept. Field comments become the OpenAPI descriptions.
package model

import "time"

// Stamp records the last change to a stored thing.
type Stamp struct {
	// Revision changes with every edit. Send it in quotes as If-Match to avoid overwriting someone else's.
	Revision int64 `json:"revision" example:"42"`
	// UpdatedAt is the time of the last edit.
	UpdatedAt time.Time `json:"updatedAt" format:"date-time"`
}

// Stamped gives access to the Stamp of any noun that embeds one.
func (s *Stamp) Stamped() *Stamp { return s }
