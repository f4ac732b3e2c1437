// Package connections keeps people's and environments' sign-ins to MCP servers, and gives out their access tokens.
package connections

import (
	"log/slog"

	"loadout/internal/access"
	"loadout/internal/metrics"
	"loadout/internal/oauth"
	"loadout/internal/store"
)

// The paths at which browsers and providers reach Loadout.
const (
	StartPath    = "/api/v1/oauth/start"
	CallbackPath = "/api/v1/oauth/callback"
	MetadataPath = "/api/v1/oauth/client-metadata.json"
)

// Service is the use cases of connections.
type Service struct {
	store     *store.Store
	access    *access.Service
	providers *oauth.Service
	publicURL string
	log       *slog.Logger
	renewals  *renewals
}

// New returns the service.
func New(
	data *store.Store, gate *access.Service, providers *oauth.Service, counts *metrics.Metrics, publicURL string,
	log *slog.Logger,
) *Service {
	return &Service{
		store: data, access: gate, providers: providers, publicURL: publicURL, log: log,
		renewals: newRenewals(data, counts),
	}
}
