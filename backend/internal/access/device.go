package access

import (
	"crypto/hmac"
	"crypto/rand"
	"encoding/hex"
	"strings"

	"loadout/internal/model"
	"loadout/internal/store"
)

// Client is where a password comes from, which decides whose wrong ones can lock it out.
type Client struct {
	Address string
	// Proofs are those of the Devices that the browser was given earlier, by their Account.
	Proofs map[string]string
}

// Device shows that a browser has been signed in to an account under its present password. It opens nothing.
// A browser keeps one for each account.
type Device struct {
	// Account tells the accounts apart without naming them.
	Account string
	Proof   string
}

func (s *Service) device(account *store.Account, id string) Device {
	derive := func(parts ...string) string {
		return hex.EncodeToString(s.store.Derive("device/" + model.DigestOf(parts...))[:16])
	}
	return Device{Account: derive(account.ID), Proof: id + "." + derive(account.PasswordHash, id)}
}

func (s *Service) newDevice(account *store.Account) Device { return s.device(account, rand.Text()) }

// knownDevice returns the client's Device for an account, which may be nil, if it has a valid one.
func (s *Service) knownDevice(account *store.Account, client Client) (Device, bool) {
	if account == nil {
		return Device{}, false
	}
	proof := client.Proofs[s.device(account, "").Account]
	id, _, _ := strings.Cut(proof, ".")
	device := s.device(account, id)
	return device, hmac.Equal([]byte(proof), []byte(device.Proof))
}
