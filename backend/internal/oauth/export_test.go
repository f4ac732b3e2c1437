package oauth

import "loadout/internal/model"

// Allows judges an address as discovery would, without asking anyone.
func Allows(server *model.Connection, address string) bool {
	policy := policyOf(server)
	return policy.allows(address)
}
