package model

import (
	"crypto/tls"
	"crypto/x509"
	"time"
)

// Pair is a header or variable with its value filled in.
type Pair struct {
	Name  string
	Value string
}

// Connection is a definition with every reference filled in: what it takes to reach a server.
// It holds credentials, so it is never stored, logged or encoded.
type Connection struct {
	Transport Transport
	URL       string
	Headers   []Pair
	Command   string
	Args      []string
	Env       []Pair
	// Dir is the folder in which the command starts, and Files are the file secrets whose paths it is given.
	Dir   string
	Files []TaskFile
	// TLS is nil for a server that the system's CAs vouch for, and that asks for no certificate.
	TLS *ConnectionTLS
	// OAuth is nil for a server that takes no access token.
	OAuth *FilledOAuth
	// Trusted connections may reach loopback and private addresses.
	Trusted bool
	Timeout time.Duration
	// ToolTimeout, unless it is zero, is how long a tool call may take.
	ToolTimeout time.Duration
	// Direct says that tasks reach the server from their own hosts, and not through the gateway.
	Direct bool
	// Versions has the IDs of the secret versions that it holds. Only a worker's connection has them.
	Versions []string
	// Personal names the secrets whose values are the user's own.
	Personal []string
	// Sensitive lists the values that may be credentials, which are redacted from errors and test results.
	Sensitive []string
	// Credentials lists those of them that are known to be. Long ones are redacted from ordinary results too.
	Credentials []string
}

// ConnectionTLS is a definition's TLS with its key filled in.
type ConnectionTLS struct {
	// Digest identifies the rest, so that only those who are entitled to a connection share it.
	Digest string
	// CA is the text of Roots.
	CA string
	// Either may be nil.
	Roots       *x509.CertPool
	Certificate *tls.Certificate
}

// FilledOAuth is a definition's OAuth with its client's secret filled in.
type FilledOAuth struct {
	OAuth
	Secret string
	// ConnectionID is empty for a client account.
	ConnectionID string
}
