package model

import "time"

// Limits past which input is refused.
const (
	// MaxSmallBodyBytes is for the routes whose fields are all short, such as signing in.
	MaxSmallBodyBytes   = 16 << 10
	MaxBodyBytes        = 1 << 20
	MaxPackageBytes     = 4 << 20
	MaxMessageBytes     = 16 << 20
	MaxLiteralBytes     = 8 << 10
	MaxValueSecretBytes = 64 << 10
	MaxFileSecretBytes  = 512 << 10
	MaxCertificateBytes = 64 << 10
	MaxDescriptionBytes = 1024
	MaxLabelBytes       = 256
	MaxNameBytes        = 64
	MaxRows             = 64
	MaxScopes           = 128
	MaxArgs             = 256
	MaxPlaceholders     = 256
	MaxRefs             = 500
	MaxNodes            = 500
	MaxTools            = 5000
	MaxRuleArguments    = 16
	MaxArgumentValues   = 256
	MaxPatternValues    = 1024
	MaxDestinations     = 256
	MaxPersonalValues   = 200
	MaxPersonalOrigins  = 32
	MaxOpenRequests     = 256
	MaxStartupSeconds   = 600
	MaxToolSeconds      = 24 * 60 * 60
	MaxHostVariables    = 5000
	MaxPathBytes        = 1024
	// MaxSnapshotBytes is for a snapshot as JSON, and MaxDeliveredBytes for the secret values of a task or a build.
	MaxSnapshotBytes  = 4 << 20
	MaxDeliveredBytes = 4 << 20
	// MaxConfigBytes is for all that is stored of one project's configuration, or of the platform's.
	MaxConfigBytes = 64 << 20
)

// Lifetimes.
const (
	DefaultTaskTTL        = 30 * 24 * time.Hour
	MaxTaskTTL            = 365 * 24 * time.Hour
	DefaultStartupTimeout = 30 * time.Second
)

// ErrSnapshotTooLarge refuses a launch, or its preview.
var ErrSnapshotTooLarge = Invalid("required",
	"the launch's snapshot would be larger than the limit of %d MiB; "+
		"ask for fewer servers, or shorten their definitions and allow-lists", MaxSnapshotBytes>>20)

// HostEnv checks the names of a host's variables. A host may have any name, so only their size is checked.
func (f *Faults) HostEnv(names []string) {
	if !f.Count("hostEnv", len(names), MaxHostVariables) {
		return
	}
	for i, name := range names {
		if len(name) > MaxLabelBytes {
			f.Text(Index("hostEnv", i), name, MaxLabelBytes)
		}
	}
}
