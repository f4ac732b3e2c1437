package model_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"loadout/internal/model"
)

func fields(faults model.Faults) []string {
	var names []string
	for _, fault := range faults {
		names = append(names, fault.Field)
	}
	return names
}

func TestServerValidation(t *testing.T) {
	const url = "https://mcp.example.com/mcp"
	remote := func(rows ...model.Row) model.Definition { return model.Definition{URL: url, Headers: rows} }
	for name, test := range map[string]struct {
		definition model.Definition
		scope      model.Scope
		want       []string
	}{
		"a plain remote":             {definition: remote(model.Row{Name: "X-Dir", Value: "${HOME}"})},
		"no URL":                     {want: []string{"url"}},
		"user info":                  {definition: model.Definition{URL: "https://me:pw@example.com"}, want: []string{"url"}},
		"a space in the URL":         {definition: model.Definition{URL: url + " "}, want: []string{"url"}},
		"an unknown transport":       {definition: model.Definition{Transport: "ws"}, want: []string{"transport"}},
		"stdio fields on a remote":   {definition: model.Definition{URL: url, Command: "a", Args: []string{"b"}}, want: []string{"command", "args"}},
		"remote fields on stdio":     {definition: model.Definition{Transport: model.Stdio, Command: "a", URL: url, Headers: []model.Row{{}}, Delivery: model.ViaGateway}, want: []string{"url", "headers"}},
		"stdio in an environment":    {definition: model.Definition{Transport: model.Stdio, Command: "a"}, scope: model.EnvironmentScope, want: []string{"transport"}},
		"a reference in args":        {definition: model.Definition{Transport: model.Stdio, Command: "a", Args: []string{"env:TOKEN"}}, want: []string{"args[0]"}},
		"a secret on the platform":   {definition: remote(model.Row{Name: "A", Secret: "s"}), scope: model.PlatformScope, want: []string{"headers[0].secret"}},
		"a secret that steers":       {definition: model.Definition{Transport: model.Stdio, Command: "a", Env: []model.Row{{Name: "BASH_ENV", Secret: "s"}}}, want: []string{"env[0].secret"}},
		"a value and a secret":       {definition: remote(model.Row{Name: "A", Value: "v", Secret: "s"}), want: []string{"headers[0].secret"}},
		"a prefix on a literal":      {definition: remote(model.Row{Name: "A", Value: "v", Prefix: "p"}), want: []string{"headers[0].prefix"}},
		"half a host reference":      {definition: remote(model.Row{Name: "A", Value: "env:A B"}), want: []string{"headers[0].value"}},
		"Loadout's own variable":     {definition: remote(model.Row{Name: "A", Value: "env:loadout_encryption_keys"}), want: []string{"headers[0].value"}},
		"a line break in a header":   {definition: remote(model.Row{Name: "A", Secret: "s", Suffix: "\r\nB: c"}), want: []string{"headers[0].suffix"}},
		"a repeated header":          {definition: remote(model.Row{Name: "A", Value: "1"}, model.Row{Name: "a", Value: "2"}), want: []string{"headers[1].name"}},
		"reserved headers":           {definition: remote(model.Row{Name: "Content-Type", Value: "1"}, model.Row{Name: "mcp-name", Value: "2"}), want: []string{"headers[0].name", "headers[1].name"}},
		"a literal bearer token":     {definition: model.Definition{URL: url, BearerTokenEnv: "abc"}, want: []string{"bearerTokenEnv"}},
		"two sources of one header":  {definition: model.Definition{URL: url, BearerTokenEnv: "env:A", Headers: []model.Row{{Name: "AUTHORIZATION", Value: "v"}}}, want: []string{"bearerTokenEnv"}},
		"a literal past its limit":   {definition: remote(model.Row{Name: "A", Value: strings.Repeat("v", model.MaxLiteralBytes+1)}), want: []string{"headers[0].value"}},
		"more rows than the limit":   {definition: remote(make([]model.Row, model.MaxRows+1)...), want: []string{"headers"}},
		"more args than their limit": {definition: model.Definition{Transport: model.Stdio, Command: "a", Args: slices.Repeat([]string{""}, model.MaxArgs+1)}, want: []string{"args"}},
	} {
		spec := model.ServerSpec{Name: "a", Definition: test.definition}
		assert.ElementsMatch(t, test.want, fields(spec.Validate(cmp.Or(test.scope, model.ProjectScope))), name)
	}
}

func TestOnlyTheGatewayTakesAnAllowList(t *testing.T) {
	spec := model.ServerSpec{Name: "a", Tools: []model.ToolRule{{Name: "t"}}, Definition: model.Definition{URL: "https://example.com", Delivery: model.Direct}}
	assert.Equal(t, []string{"tools"}, fields(spec.Validate(model.ProjectScope)))
}

func TestStoredTrustDependsOnThisDigest(t *testing.T) {
	definition := model.Definition{Transport: model.Stdio, Delivery: model.Direct, Command: "npx", Args: []string{"-y", "a<b"}, Env: []model.Row{{Name: "A", Value: "env:B"}}}
	assert.Equal(t, "sha256:c0c82d21e8df8ce04b6243a8cdf3cf51b805eab52be0147786d36e0b21557cb0", definition.Digest())
}

func TestOrigin(t *testing.T) {
	for address, want := range map[string]string{
		"https://Example.COM:443/a?b": "https://example.com", "http://example.com:443": "http://example.com:443", "HTTP://[::1]:80/": "http://[::1]",
		"http://example.com:8080": "http://example.com:8080", "ftp://example.com": "", "example.com": "", "https:///path": "",
		"https://gİthub.example": "", "https://example.com:99999": "",
	} {
		assert.Equal(t, want, model.Origin(address), address)
	}
}
