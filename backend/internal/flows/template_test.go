package flows_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/flows"
	"loadout/internal/model"
)

func certificate(t *testing.T) string {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	require.NoError(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

func remoteWithEveryField(t *testing.T) model.ServerSpec {
	return model.ServerSpec{
		Name: "docs", Description: "The handbook", Enabled: new(false), Agents: []model.Agent{model.Codex},
		StartupTimeoutSeconds: 5, ToolTimeoutSeconds: 600,
		Tools: []model.ToolRule{{Name: "search", Digest: model.DigestOf("search")}, {Name: "get_*", Arguments: map[string][]any{
			"repo": {"shop", "7", "null", "*", "1.5", ""}, "issue": {7.0, 1e15}, "true": {true, "false"},
		}}},
		DeniedTools: []string{"delete_*", "*"},
		Definition: model.Definition{
			Transport: model.SSE, Delivery: model.ViaGateway, URL: "https://docs.example.com/{REGION}/mcp?v=1", BearerTokenEnv: "env:TOKEN",
			Headers:   []model.Row{{Name: "X-Team", Value: "env:MY_TEAM", Prefix: "<", Suffix: ">", Optional: true}},
			Variables: []model.Row{{Name: "REGION", Value: "env:REGION", Default: "007"}},
			TLS: &model.TLS{CA: certificate(t) + certificate(t), ClientCertificate: model.ClientCertificate{
				Cert: strings.TrimSpace(certificate(t)), Key: &model.Reference{Value: "env:CLIENT_KEY"},
			}},
		},
	}
}

func withEveryOAuthField(account model.OAuthAccount) model.ServerSpec {
	return model.ServerSpec{Name: "tracker", Definition: model.Definition{
		Transport: model.HTTP, Delivery: model.ViaGateway, URL: "https://tracker.example.com/mcp",
		OAuth: &model.OAuth{
			Account: account, Scopes: []string{"issues:read", "*", "true"}, Issuer: "https://auth.example.com", Resource: model.NoResource,
			OAuthClient: model.OAuthClient{ClientID: "1601185624273.8899143856780", ClientSecret: &model.Reference{Value: "env:TRACKER_SECRET"}},
			Params:      map[string]string{"access_type": "offline", "max.age": "007", "null": "null"},
		},
	}}
}

func setTemplate(spec model.ServerSpec) model.PackageEdit {
	return model.PackageEdit{Op: model.SetTemplate, Template: &spec}
}

func fieldsOf(warnings []model.Warning) (fields []string) {
	for _, warning := range warnings {
		fields = append(fields, warning.Field)
	}
	return fields
}

// noteFields records, for each field of each struct within a value, whether it is ever set.
func noteFields(v reflect.Value, isSet map[string]bool) {
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			noteFields(v.Index(i), isSet)
		}
	case reflect.Struct:
		for field, child := range v.Fields() {
			name := v.Type().Name() + "." + field.Name
			isSet[name] = isSet[name] || !child.IsZero()
			noteFields(child, isSet)
		}
	default:
	}
}

func TestEveryFieldOfAServerSurvivesWritingAndReading(t *testing.T) {
	local := model.ServerSpec{Name: "files", Definition: model.Definition{
		Transport: model.Stdio, Delivery: model.Direct, Command: "files-mcp", Args: []string{"{ROOT}"}, Cwd: "{ROOT}/tools",
		Variables: []model.Row{{Name: "ROOT", Value: "env:PWD"}},
		Env:       []model.Row{{Name: "DEBUG", Value: "env:DEBUG", Optional: true}, {Name: "MODE", Value: "env:MODE", Default: "null"}},
	}}
	pasted := remoteWithEveryField(t)
	pasted.Name, pasted.TLS.CA = "pasted", "  "+strings.ReplaceAll(pasted.TLS.CA, "\n", " \r\n")
	specs := []model.ServerSpec{remoteWithEveryField(t), local, pasted, withEveryOAuthField(model.SharedAccount)}

	isSet := map[string]bool{"ServerSpec.Projects": true, "Row.Secret": true, "Reference.Secret": true} // A template refuses these.
	noteFields(reflect.ValueOf(specs), isSet)
	for field, set := range isSet {
		assert.True(t, set, "give %s a value in this test, and make templates keep it", field)
	}
	for _, old := range []string{
		"", "mcps: []\n", "mcps: [docs, files]\n",
		"mcps:\n- {id: docs, transport: http, url: 'https://a.example.com', headers: [], tls: {key: {value: 'env:A'}},\n" +
			"  tools: [{name: get_*, arguments: {repo: [7], issue: ['7'], 'true': ['true', false]}}]}\n" +
			"- id: files\n  transport: stdio\n  command: a\n  env: [{name: DEBUG, value: 'env:A', optional: no}]\n  variables: ['env:A']\n",
	} {
		files := edit(t, withManifest(old), setTemplate(specs[0]), setTemplate(specs[1]), setTemplate(specs[2]), setTemplate(specs[3]))
		assert.Equal(t, specs, read(t, files).Templates, files[manifestPath])
		assert.Equal(t, files, edit(t, files, setTemplate(specs[0]), setTemplate(specs[1]), setTemplate(specs[3])), "saving it again changes nothing")
	}
}

func TestAnEditOfTheNewerFieldsKeepsTheirComments(t *testing.T) {
	indented := func(text string) string {
		return "        " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n        ")
	}
	oldCA, newCA := certificate(t), certificate(t)
	files := withManifest(`mcps:
  - id: docs
    transport: http
    url: https://docs.example.com/{REGION}/mcp
    variables:
      # Where the data lives.
      REGION: {value: "env:REGION", default: eu} # Most are here.
    tls:
      # Renewed each year.
      ca: |
` + indented(oldCA) + `
      key: env:CLIENT_KEY # With its certificate.
    toolTimeoutSeconds: 60 # Searches are slow.
    deniedTools:
      - delete_* # Never.
`)
	docs := read(t, files).Templates[0]
	docs.Variables[0].Default, docs.TLS.CA, docs.ToolTimeoutSeconds = "us", newCA, 90
	docs.DeniedTools = append(docs.DeniedTools, "purge")
	want := strings.NewReplacer("default: eu", "default: us", indented(oldCA), indented(newCA), ": 60", ": 90").Replace(files[manifestPath])
	assert.Equal(t, want+"      - purge\n", edit(t, files, setTemplate(docs))[manifestPath])
}

func TestOAuthWithNothingButItsDefaultsStaysOn(t *testing.T) {
	const bare = "mcps:\n- id: tracker\n  transport: http\n  url: https://tracker.example.com/mcp\n"
	files := withManifest(bare + "  oauth: {} # Each signs in.\n")
	tracker := read(t, files).Templates[0]
	assert.Equal(t, &model.OAuth{Account: model.PersonalAccount}, tracker.OAuth)
	assert.Equal(t, files, edit(t, files, setTemplate(tracker)))
	assert.Equal(t, withManifest(bare+"  oauth:\n    account: personal\n"), edit(t, withManifest(bare), setTemplate(tracker)))

	scoped := withManifest(bare + "  oauth:\n    scopes: [read]\n")
	assert.Equal(t, tracker, read(t, edit(t, scoped, setTemplate(tracker))).Templates[0], "its last setting is removed")
	tracker.OAuth = &model.OAuth{}
	assert.NotNil(t, read(t, edit(t, withManifest(bare), setTemplate(tracker))).Templates[0].OAuth)
	tracker.OAuth = nil
	assert.Equal(t, withManifest(bare), edit(t, files, setTemplate(tracker)))
}

func TestFaultsInATemplatesValuesSayWhere(t *testing.T) {
	const (
		remote = "mcps:\n- id: a\n  transport: http\n  url: https://example.com/{A}\n"
		local  = "mcps:\n- id: a\n  transport: stdio\n  command: a\n"
		client = "  oauth: {issuer: 'https://example.com', clientId: a, clientSecret: "
	)
	for rest, want := range map[string]string{
		remote + "  projects: [shop]":                                "6:3: mcps[0].projects: belongs to a platform server",
		remote + "  variables: {A: {secret: a}}":                     "6:27: mcps[0].variables.A.secret: a package server cannot name",
		remote + "  variables: {B: b}":                               "6:15: mcps[0].variables.B: nothing uses it",
		remote + "  variables: {A: {value: a, default: b}}":          "6:38: mcps[0].variables.A.default: goes only with",
		remote + "  variables: {A: {value: 'env:A', optional: yes}}": "5:8: mcps[0].url: {A} is optional",
		remote + "  variables: {A: {value: 'env:A', optional: 2}}":   "6:45: mcps[0].variables.A.optional: must be true or false",
		remote + "  headers: ['env:A']":                              "6:13: mcps[0].headers[0]: must have a name and a value",
		remote + "  cwd: tools":                                      "6:8: mcps[0].cwd: does not apply",
		remote + "  env: ['env:A']":                                  "6:8: mcps[0].env: does not apply",
		remote + "  tls: true":                                       "6:8: mcps[0].tls: must hold keys and values",
		remote + "  tls: {insecure: true}":                           "6:9: mcps[0].tls.insecure: is not a known key",
		remote + "  tls: {ca: ca.pem}":                               "6:13: mcps[0].tls.ca: must hold the text of a certificate",
		remote + "  tls: {key: key.pem}":                             "6:14: mcps[0].tls.key: must name a secret, or be a host reference",
		remote + "  tls: {key: 'env:'}":                              "6:14: mcps[0].tls.key: must be env: and a variable",
		remote + "  tls: {key: {secret: a}}":                         "6:23: mcps[0].tls.key.secret: a package server cannot name",
		remote + "  oauth: true":                                     "6:10: mcps[0].oauth: must hold keys and values, such as",
		remote + "  oauth: {client_id: a}":                           "6:11: mcps[0].oauth.client_id: is not a known key",
		remote + "  oauth: {account: mine}":                          "6:20: mcps[0].oauth.account: must be",
		remote + "  oauth: {scopes: read}":                           "6:19: mcps[0].oauth.scopes: must be a list",
		remote + "  oauth: {scopes: [a, b c]}":                       "6:23: mcps[0].oauth.scopes[1]: must be one scope",
		remote + "  oauth: {params: {state: a}}":                     "6:27: mcps[0].oauth.params.state: is set by Loadout",
		remote + "  oauth: {params: {a.b: 'env:A'}}":                 "6:25: mcps[0].oauth.params.a.b: is used as typed",
		remote + "  oauth: {clientId: a, clientSecret: 'env:A'}":     "6:10: mcps[0].oauth.issuer: must name the provider",
		remote + client + "hunter2}":                                 "6:69: mcps[0].oauth.clientSecret: must name a secret, or be a host reference",
		remote + client + "{secret: a}}":                             "6:78: mcps[0].oauth.clientSecret.secret: a package server cannot name",
		local + "  oauth: {}":                                        "6:10: mcps[0].oauth: does not apply",
		remote + "  toolTimeoutSeconds: 90000":                       "6:23: mcps[0].toolTimeoutSeconds: must be from 1 to",
		remote + "  deniedTools: [a, '*b']":                          "6:20: mcps[0].deniedTools[1]: must be a tool's name",
		local + "  deniedTools: [a]":                                 "6:16: mcps[0].deniedTools: only the gateway",
		local + "  cwd: {A}":                                         "6:8: mcps[0].cwd: must be text; put it in quotes",
		local + "  env: [A=b]":                                       "6:9: mcps[0].env[0]: must be env:NAME",
		local + "  env: ['env:A', 'env:A', 'env:LOADOUT_KEY']":       "6:27: mcps[0].env[2]: LOADOUT_ variables",
		local + "  variables:\n" + repeat("    V%d: a\n", 65):        "7:5: mcps[0].variables: has 65 entries",
		"mcps: [{id: a, cwd: tools}]":                                "2:21: mcps[0].cwd: belongs to a template",
	} {
		assertOneFault(t, withManifest(rest), manifestPath+":"+want)
	}
}

func TestWhatATemplateAddsCountsTowardsTheLimits(t *testing.T) {
	denying, trusting := remoteWithEveryField(t), remoteWithEveryField(t)
	denying.DeniedTools = slices.Repeat([]string{"a"}, model.MaxTools)
	trusting.TLS.CA += strings.Repeat("\n", 5000)
	for _, spec := range []model.ServerSpec{denying, trusting} {
		_, err := flows.Edit(withManifest(""), slices.Repeat([]model.PackageEdit{setTemplate(spec)}, 13))
		assert.ErrorContains(t, err, "more than the limit of 60000")
	}
}
