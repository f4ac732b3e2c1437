package importer

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"loadout/internal/model"
)

// setOAuth turns OAuth on if the settings call for it. The server's headers must have been set.
func (d *draft) setOAuth(settings oauthSettings) {
	_, hasHeader := d.rows[slot{model.HeaderRows, model.HeaderRows.Slot("Authorization")}]
	switch {
	case settings.isEmpty() && (settings.isOff || !settings.isOn):
		return
	case settings.isOff:
		d.dropf("OAuth", "the file switches it off")
		return
	case hasHeader || d.Server.BearerTokenEnv != "":
		d.dropf("OAuth", "the server is also given an Authorization header, and can have only one of them")
		return
	}
	e := newEntry(settings.value)
	d.Server.OAuth = &model.OAuth{
		Account:  model.PersonalAccount,
		Issuer:   d.issuerOf(e),
		Resource: d.fixed("oauth.resource", e.take("resource")),
		Scopes:   d.wordsOf("oauth.scopes", e.take("scopes", "scope")),
	}
	d.setOAuthClient(e)
	d.setOAuthParams(e)
	for i, member := range e.children {
		if key := foldKey(member.key); !e.used[i] && !member.isFalse() && !slices.Contains(callbackKeys, key) {
			d.dropf("The OAuth setting "+member.key, "%s", cmp.Or(oauthReasons[key], "Loadout has no such setting"))
		}
	}
}

// callbackKeys describe the file's own client, whose place Loadout takes.
var callbackKeys = []string{"callbackport", "redirecturi", "redirectport", "publicclient"}

const discovered = "Loadout finds the endpoints in the provider's metadata; if the server names no provider, set issuer"

// oauthReasons says why a setting is left out, by its folded key.
var oauthReasons = map[string]string{
	"authorizationurl":      discovered,
	"tokenurl":              discovered,
	"authservermetadataurl": "it is at no well-known path, so it does not tell the provider's URL; set issuer",
	"allowprivatenetwork":   "a server may reach private addresses once a global admin trusts it",
}

// fixed returns a setting in which no variable can stand.
func (d *draft) fixed(field string, v value) string {
	typed := d.template(strings.TrimSpace(d.optional(v)))
	text := typed.replace(func(_ string, p placeholder, _ string) (string, bool) { return d.useDefault(p, field) })
	if d.reviewPlainText(field, text); len(examplesIn(text)) > 0 {
		d.notef(field, notePlaceholder, "%.80s looks like an example. Replace it with its value.", v.key)
	}
	return text
}

// wordsOf reads a list, or one text with spaces between its words. A comma is part of a word only inside it.
func (d *draft) wordsOf(field string, v value) []string {
	if v.kind == list {
		v = value{kind: scalar, key: v.key, text: strings.Join(d.texts(v), " ")}
	}
	var words []string
	for word := range strings.FieldsSeq(d.fixed(field, v)) {
		if word = strings.Trim(word, ","); word != "" {
			words = append(words, word)
		}
	}
	return words
}

// wellKnown matches what stands between the host and the path of an issuer, or after both, in its metadata's URL.
var wellKnown = lazyRegexp(`/\.well-known/(?:oauth-authorization-server|openid-configuration)\b`)

func (d *draft) issuerOf(e *entry) string {
	issuer := e.take("issuer")
	if issuer.kind != absent || !wellKnown().MatchString(e.get("authServerMetadataUrl").text) {
		return d.fixed("oauth.issuer", issuer)
	}
	metadata, _, _ := strings.Cut(d.fixed("oauth.issuer", e.take("authServerMetadataUrl")), "?")
	return wellKnown().ReplaceAllString(metadata, "")
}

func (d *draft) setOAuthClient(e *entry) {
	oauth := d.Server.OAuth
	oauth.ClientID = d.fixed("oauth.clientId", e.take("clientId"))
	if secret := d.optional(e.take("clientSecret")); secret != "" {
		oauth.ClientSecret = &model.Reference{Value: d.clientSecret(secret)}
	}
	switch isOwn := foldKey(e.take("grantType").text) == "clientcredentials"; {
	case isOwn && oauth.ClientSecret != nil && oauth.Issuer != "":
		oauth.Account = model.ClientAccount
	case isOwn:
		d.notef("oauth.account", noteCheck, "In the file nobody signs in: the client gets tokens for itself. "+
			"Once the server has an issuer and the client's secret, set its account to client.")
	case oauth.ClientID != "":
		d.notef("oauth.clientId", noteCheck, "Add Loadout's callback, its own URL followed by /api/v1/oauth/callback, "+
			"to this client at the provider. If you cannot, remove the client, and Loadout tries to register its own.")
	}
}

// clientSecret returns a host reference, or else the text as typed, which saving takes out of the server.
func (d *draft) clientSecret(text string) string {
	t := d.template(text)
	if len(t.found) != 1 || !t.found[0].isKnown() || t.found[0].end-t.found[0].start < len(t.text) {
		return t.text
	}
	row := d.reference(t.found[0], "oauth.clientSecret")
	if row.Default == "" || isExample(row.Default) {
		return row.Value
	}
	return row.Default // A reference has no default, but a secret has a shared value.
}

// setOAuthParams takes the audience, and what the query of the authorization endpoint adds to the request.
func (d *draft) setOAuthParams(e *entry) {
	oauth, params := d.Server.OAuth, map[string]string{}
	_, query, _ := strings.Cut(e.get("authorizationUrl").text, "?")
	inQuery, _ := url.ParseQuery(query) // What it can read is all that a provider could.
	for name := range inQuery {
		params[name] = inQuery.Get(name)
	}
	d.eachText(e.take("params"), func(name, text string) { params[name] = text })
	if audiences := d.wordsOf("oauth.params.audience", e.take("audiences", "audience")); audiences != nil {
		params["audience"] = strings.Join(audiences, " ")
	}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		param := value{kind: scalar, key: name, text: params[name]}
		switch {
		case name == "scope" && oauth.Scopes == nil:
			oauth.Scopes = d.wordsOf("oauth.scopes", param)
		case name == "resource" && oauth.Resource == "":
			oauth.Resource = d.fixed("oauth.resource", param)
		case model.IsReservedParam(name):
			d.dropf("The OAuth parameter "+name, "Loadout sets it")
		case name != "audience":
			params[name] = d.fixed("oauth.params", param)
		}
	}
	// To a provider, a parameter with no value is none (RFC 6749, section 3.1).
	maps.DeleteFunc(params, func(name, text string) bool { return text == "" || model.IsReservedParam(name) })
	if len(params) > 0 {
		oauth.Params = params
	}
}
