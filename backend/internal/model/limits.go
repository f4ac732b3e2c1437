package model

import "time"

// Limits past which input is refused.
const (
	MaxBodyBytes        = 1 << 20
	MaxPackageBytes     = 4 << 20
	MaxMessageBytes     = 16 << 20
	MaxLiteralBytes     = 8 << 10
	MaxValueSecretBytes = 64 << 10
	MaxFileSecretBytes  = 512 << 10
	MaxDescriptionBytes = 1024
	MaxLabelBytes       = 256
	MaxNameBytes        = 64
	MaxRows             = 64
	MaxArgs             = 256
	MaxRefs             = 500
	MaxNodes            = 500
	MaxTools            = 5000
	MaxDestinations     = 256
	MaxOpenRequests     = 256
	MaxStartupSeconds   = 600
)

// Lifetimes.
const (
	DefaultTaskTTL        = 30 * 24 * time.Hour
	MaxTaskTTL            = 365 * 24 * time.Hour
	DefaultStartupTimeout = 30 * time.Second
	// TestFailureTTL is how long a failed connection test keeps a server from being ready.
	TestFailureTTL = 10 * time.Minute
)
