package catalog

import (
	lru "github.com/hashicorp/golang-lru/v2"

	"loadout/internal/credential"
	"loadout/internal/model"
)

// faultless has the digests of definitions that need no warning. Most are such, and searching each for credentials
// whenever it is listed would take over a quarter of the request.
var faultless, _ = lru.New[string, struct{}](16384) // The size is positive.

// definitionWarnings is credential.Warnings for a server that has its digest.
func definitionWarnings(server *model.Server) []model.Warning {
	if faultless.Contains(server.Digest) {
		return nil
	}
	warnings := credential.Warnings(&server.Definition)
	if len(warnings) == 0 {
		faultless.Add(server.Digest, struct{}{})
	}
	return warnings
}
