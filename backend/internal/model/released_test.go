package model_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"loadout/internal/model"
)

// The digests in this file are those of a released Loadout, and are in users' databases. If a test fails, change the
// code and not the digest: another one takes away trust, test results and tool changes, or refuses a repeated launch.

// awkward is text that JSON encoders escape in different ways.
const awkward = "é日本😀 <a href=\"/\">&'\\ \u2028\u2029\ufeff \x01\b\f\n\r\t\x1b\x7f"

var (
	releasedRemote = model.Definition{
		Transport: model.SSE, Delivery: model.ViaGateway, URL: "https://mcp.example.com/sse?a=1&b=<2>", BearerTokenEnv: "env:TOKEN",
		Headers: []model.Row{{Name: "X-Team", Value: "shop"}, {Name: "X-Key", Secret: "key", Prefix: "k=", Suffix: ";"}},
	}
	releasedCommand = model.Definition{
		Transport: model.Stdio, Delivery: model.Direct, Command: "npx", Args: []string{"-y", "", "server@1.2.3"},
		Env: []model.Row{{Name: "REGION", Value: "env:REGION", Prefix: "eu-"}, {Name: "TOKEN", Secret: "token"}, {Name: "EMPTY"}},
	}
)

func TestReleasedDefinitionsKeepTheirDigests(t *testing.T) {
	for name, test := range map[string]struct {
		definition model.Definition
		want       string
	}{
		"empty": {model.Definition{},
			"sha256:a7c59e2bf020e5416988dd133f14c4760705a48542f17b008638fdbbc0d16211"},
		"few fields": {model.Definition{Transport: model.HTTP, Delivery: model.ViaGateway, URL: "https://mcp.example.com/mcp"},
			"sha256:9d57b7ce3f30948c1bc6faa527ce05d67b3c59cd5849badda1ba7908fcf3319f"},
		"empty lists": {model.Definition{Args: []string{}, Env: []model.Row{}, Headers: []model.Row{}},
			"sha256:a7c59e2bf020e5416988dd133f14c4760705a48542f17b008638fdbbc0d16211"},
		"remote": {releasedRemote,
			"sha256:6e8042b724ebf090142a30745604d683bedb77c2618fa8850b9337ba4236a6e1"},
		"command": {releasedCommand,
			"sha256:aa4190b0a382cce7bb775fb099bc60e352eccc59f2ebb01ef70a7c53169eb925"},
		"both lists of rows": {model.Definition{Env: releasedCommand.Env, Headers: releasedRemote.Headers},
			"sha256:99589499b889f66c48abac6743d95ae5902aa5f41516c9858fcfa2ea774ea7ce"},
		"awkward text": {model.Definition{Command: awkward, Args: []string{awkward}, Env: []model.Row{{Name: "A", Value: awkward}}},
			"sha256:fc8159a56e58d636104ca078a0d9001c2a477722d65154a5e619987b63a2eca1"},
	} {
		assert.Equal(t, test.want, test.definition.Digest(), name)
	}
}

func TestReleasedServersKeepTheirFingerprints(t *testing.T) {
	trust := &model.Trust{Digest: "sha256:1", By: "admin@example.com", At: time.Unix(1, 0)}
	pins := []model.SecretPin{{Name: "key", Version: 3, VersionID: "v-key"}, {Name: "own", Version: 1, VersionID: "v-own", Personal: true}}
	for name, test := range map[string]struct {
		server model.ResolvedServer
		want   string
	}{
		"definition alone": {model.ResolvedServer{Definition: releasedRemote},
			"sha256:a7573c20a00193b601567ca014b0fbe9b06e1b04a75a23aacae5626c3b81cc5d"},
		"trusted": {model.ResolvedServer{Definition: releasedCommand, Trust: trust},
			"sha256:63e4935f329166903f7c0dc3dbad77081831604dd1255e620bb28dc4a5a4c5ef"},
		"every field": {model.ResolvedServer{
			Ref: "docs", Required: true, Scope: model.PackageScope, Name: "wiki", Package: "review", Version: "1.0.0",
			Via: model.ViaBinding, Overlaid: []string{"X-Key"}, Definition: releasedRemote, StartupTimeoutSeconds: 45,
			Tools: []model.ToolRule{{Name: "read", Digest: "sha256:2"}}, Trust: trust, Secrets: pins,
		}, "sha256:506b1aca5fde1ba32f3d924d1f626de46c64876d1cc7e7c5b2b60db31cf1fbde"},
	} {
		assert.Equal(t, test.want, test.server.Fingerprint(), name)
	}
}

func TestReleasedLaunchRequestsKeepTheirDigests(t *testing.T) {
	for name, test := range map[string]struct {
		request model.LaunchRequest
		want    string
	}{
		"no field": {model.LaunchRequest{},
			"sha256:5d772c6cf7e722efca514d5031bbc5f267fbb0c0617586dd6a4ca900bc536781"},
		"a host with no variables": {model.LaunchRequest{HostEnv: []string{}},
			"sha256:d014d343121779acd0627bd0f8ebd36ee43f04db1acf7d73232af81500681a53"},
		"empty lists of refs": {model.LaunchRequest{Refs: model.Refs{Required: []string{}, Additional: []string{}}},
			"sha256:1ddab7389dcc693f9488492c5ee2e67f8eadc7a1c7da44f0dafe97eae6035c61"},
		"all fields": {model.LaunchRequest{
			Environment: "ci", Agent: model.Claude, Flow: "review/pr", Profile: "careful",
			Refs:  model.Refs{Required: []string{"github", "docs"}, Additional: []string{"wiki"}},
			Label: awkward, User: "ada@example.com", TTLSeconds: 3600, HostEnv: []string{"TOKEN", "REGION"},
		}, "sha256:ee0356ab5408338cc8d71ec281cab7ec54d32e904c71cc50afe1bfa5dd5c6fc9"},
	} {
		assert.Equal(t, test.want, test.request.Digest("shop"), name)
	}
}
