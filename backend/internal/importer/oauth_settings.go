package importer

import (
	"strings"
)

// oauthSettings is what a file says of signing in, under keys that have lost any "oauth" at their start.
type oauthSettings struct {
	value
	isOn, isOff bool
}

func (s *oauthSettings) add(member value) {
	if member.isEmpty() {
		return
	}
	if rest, isPrefixed := strings.CutPrefix(foldKey(member.key), "oauth"); isPrefixed {
		member.key = rest
	}
	s.kind, s.children = object, append(s.children, member)
}

func (s *oauthSettings) set(key, text string) { s.add(value{kind: scalar, key: key, text: text}) }

// oauthKeys stand in the entry itself, in the files of Codex, Copilot, Crush, Goose and Kiro.
var oauthKeys = []string{
	"clientId", "scopes", "oauthScopes", "oauthResource", "oauthClientId", "oauthClientSecret", "oauthGrantType",
	"oauthPublicClient", "oauthCallbackPort",
}

// readOAuth gathers the settings from wherever a client keeps them.
func (d *draft) readOAuth(e *entry, env ownEnv) {
	var settings oauthSettings
	for _, key := range oauthKeys {
		settings.add(e.take(key))
	}
	if variable := d.optional(e.take("client_secret_key")); variable != "" {
		settings.set("clientSecret", env.fill("${"+variable+"}"))
	}
	holders := []value{e.take("oauth"), e.take("requiresOAuth")}
	// Cursor's auth is about OAuth. That of other clients may be about anything.
	if auth := e.get("auth"); auth.has("clientId", "scopes") || foldKey(auth.text) == "oauth" {
		holders = append(holders, e.take("auth"))
	}
	for _, holder := range holders {
		switch {
		case holder.isFalse() || holder.get("enabled").isFalse():
			settings.isOff = true
		case holder.kind == object || holder.isTrue() || foldKey(holder.text) == "oauth":
			settings.isOn = true
		case !holder.isEmpty():
			d.dropf(holder.key, "it must be true, false or an object")
		}
		for _, member := range holder.members() {
			if foldKey(member.key) != "enabled" {
				settings.add(member)
			}
		}
	}
	if foldKey(e.get("authProviderType").text) == "dynamicdiscovery" {
		e.take("authProviderType")
	}
	d.setOAuth(settings)
}
