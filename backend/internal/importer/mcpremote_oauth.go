package importer

import (
	"encoding/json"
	"slices"
	"strings"

	"loadout/internal/model"
)

// mcpRemoteOAuthFlags says, of each option of mcp-remote that is about signing in, whether it takes a value.
var mcpRemoteOAuthFlags = map[string]bool{
	"--static-oauth-client-info": true, "--static-oauth-client-metadata": true, "--authorization-server": true,
	"--resource": true, "--authorize-param": true, "--token-endpoint": true, "--client-metadata-url": true,
	"--client-credentials": false, "--disable-resource-parameter": false, "--device-code": false, "--no-oauth": false,
}

// mcpRemoteOAuth turns those options, with their values, into the settings of a client that signs in by itself.
func (d *draft) mcpRemoteOAuth(options []model.Pair, env ownEnv) (settings oauthSettings) {
	params := value{kind: object, key: "params"}
	for _, option := range options {
		switch option.Name {
		case "--static-oauth-client-info", "--static-oauth-client-metadata":
			var client map[string]any
			if json.Unmarshal([]byte(option.Value), &client) != nil {
				d.dropf("The option "+option.Name, "it is not JSON, and import reads no other file; "+
					"add its client or scopes under oauth")
			}
			for _, key := range []string{"client_id", "client_secret", "scope"} {
				text, _ := client[key].(string)
				settings.set(key, env.fill(text))
			}
		case "--authorization-server":
			settings.set("issuer", env.fill(option.Value))
		case "--resource":
			settings.set("resource", env.fill(option.Value))
		case "--token-endpoint":
			settings.set("tokenUrl", option.Value)
		case "--authorize-param":
			name, text, _ := strings.Cut(option.Value, "=")
			params.children = append(params.children, value{kind: scalar, key: name, text: env.fill(text)})
		case "--client-credentials":
			settings.set("grantType", "client_credentials")
		}
	}
	if slices.Contains(options, model.Pair{Name: "--disable-resource-parameter"}) {
		settings.set("resource", model.NoResource)
	}
	settings.add(params)
	settings.isOn, settings.isOff = len(options) > 0, slices.Contains(options, model.Pair{Name: "--no-oauth"})
	return settings
}
