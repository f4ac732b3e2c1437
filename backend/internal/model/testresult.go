package model

import (
	"encoding/json"
	"strings"
	"time"
)

// TestCode says why a connection test failed.
type TestCode string

// The diagnoses of a connection test.
const (
	TestDNS             TestCode = "dns"
	TestRefused         TestCode = "refused"
	TestTLS             TestCode = "tls"
	TestTimeout         TestCode = "timeout"
	TestAddressBlocked  TestCode = "address_blocked"
	TestRedirect        TestCode = "redirect"
	TestUnauthorized    TestCode = "unauthorized"
	TestOAuthRequired   TestCode = "oauth_required"
	TestNotMCP          TestCode = "not_mcp"
	TestWrongTransport  TestCode = "wrong_transport"
	TestCommandNotFound TestCode = "command_not_found"
	TestExited          TestCode = "exited"
	TestServerError     TestCode = "server_error"
	TestTooLarge        TestCode = "too_large"
)

// ServerInfo is how a server introduces itself.
type ServerInfo struct {
	Name    string `json:"name" example:"github-mcp-server"`
	Title   string `json:"title,omitempty"`
	Version string `json:"version" example:"1.4.0"`
}

// Tool is a tool as a connection test saw it.
type Tool struct {
	Name        string `json:"name" example:"search_issues"`
	Description string `json:"description,omitempty"`
	// Digest pins the tool when it is copied into a server's tools.
	Digest string `json:"digest"`
	// ReadOnly is the server's own word that the tool changes nothing.
	ReadOnly bool `json:"readOnly,omitempty"`
	// OlderDigests are the pins from earlier versions of Loadout that also hold for the tool. They leave out _meta.
	OlderDigests []string `json:"olderDigests,omitempty"`
	// Definition is all that Digest covers, with any credential redacted.
	Definition json.RawMessage `json:"definition,omitempty" swaggertype:"object"`
	// Withheld says why rules or pins keep it from tasks, as the rest of a sentence that starts with the tool.
	Withheld string `json:"withheld,omitempty" example:"is among its denied tools"`
}

// Tried returns the tool, without its schema, as rules are tried on it.
func (t *Tool) Tried() TriedTool {
	return TriedTool{Name: t.Name, Digest: new(t.Digest), OlderDigests: t.OlderDigests}
}

// TestResult is the outcome of a connection test.
type TestResult struct {
	OK       bool      `json:"ok"`
	TestedAt time.Time `json:"testedAt" format:"date-time"`
	// LatencyMs is the time from the start until the server had introduced itself, or until the failure.
	LatencyMs       int64       `json:"latencyMs" example:"84"`
	ProtocolVersion string      `json:"protocolVersion,omitempty" example:"2025-11-25"`
	ServerInfo      *ServerInfo `json:"serverInfo,omitempty"`
	Capabilities    []string    `json:"capabilities" example:"tools,prompts"`
	ToolCount       int         `json:"toolCount"`
	Tools           []Tool      `json:"tools"`
	// Code is the diagnosis of a failure: one of the test codes, or the reason code that kept the test from running.
	Code    TestCode `json:"code,omitempty" swaggertype:"string" example:"unauthorized"`
	Message string   `json:"message,omitempty"`
	// Remedy says what to change.
	Remedy string `json:"remedy,omitempty"`
	// Fix is absent if no command can mend it.
	Fix Fix `json:"fix,omitzero" validate:"optional"`
	// Partial says that the server lacks trust, so it was tested without its references and the result was not kept.
	Partial bool `json:"partial,omitempty"`
	// Inconclusive says that the failure leaves the server's health alone: a command missed files that a task's folder
	// may have, or an access token was lacking, which connecting again mends.
	Inconclusive bool `json:"inconclusive,omitempty"`
	// Rejection is set if the server answered 401 or 403.
	Rejection *Rejection `json:"-"`
}

// Rejection is how a server turned a test away.
type Rejection struct {
	Status int
	// Challenges are the values of WWW-Authenticate. They may repeat a credential.
	Challenges []string
	// Anonymous says that the test sent no credential.
	Anonymous bool
}

// OAuthRemedy is for a server that asks for a sign-in and has no OAuth settings.
const OAuthRemedy = `The server wants an OAuth sign-in. Turn OAuth on, with "oauth": {} and gateway delivery, ` +
	`and connect. If its provider also gives out fixed tokens, an Authorization header can send one instead.`

// Health returns the result as the health of its server at a time, or nil if it shows no failure of the server.
func (r *TestResult) Health(at time.Time) *Health {
	if r.OK || r.Inconclusive {
		return nil
	}
	message := ShortenStatus(strings.TrimSpace(r.Message + " " + r.Remedy))
	return &Health{Reason: string(r.Code), Message: message, Source: SeenInTest, FailedAt: at}
}

// ToolDrift is a pinned tool that its server now describes differently.
type ToolDrift struct {
	Tool string `json:"tool" example:"search_issues"`
	// PinnedDigest is what was reviewed.
	PinnedDigest string `json:"pinnedDigest"`
	// SeenDigest is what the gateway or a test saw. Pin it to accept the change for new tasks.
	SeenDigest string    `json:"seenDigest"`
	SeenAt     time.Time `json:"seenAt" format:"date-time"`
	// Changes lists how the tool differs from what was reviewed.
	Changes []Change `json:"changes"`
	// PinnedBy says who must accept the change before new tasks get the tool. Only a binding's list has both.
	PinnedBy []string `json:"pinnedBy" enums:"server,binding"`
}

// Who can pin a tool.
const (
	PinnedByServer  = "server"
	PinnedByBinding = "binding"
)
