package importer

import (
	"encoding/base64"
	"net/url"
	"path"
	"slices"
	"strings"

	"loadout/internal/model"
)

// setAddress makes the server a remote one. With no transport, it goes by the custom of ending an sse URL in /sse.
func (d *draft) setAddress(address string, transport model.Transport) {
	d.reserveBraces(address)
	address = d.withoutLogin(d.withOrigin(strings.TrimSpace(address)))
	d.Server.URL = d.template(address).replace(func(before string, p placeholder, after string) (string, bool) {
		parts := model.SplitURL(before)
		inQuery := parts.Query != "" && parts.Fragment == ""
		if !inQuery && (parts.Path == "" || parts.Fragment != "") {
			return "", false
		}
		// A variable is percent-encoded, and a default that is more than one part was not.
		isOnePart := mayBeVariable(before, p) && !strings.ContainsAny(p.fallback, "/?&#%")
		value, _, _ := strings.Cut(after, "&")
		if !isOnePart || p.optional && (!inQuery || !standsForValue(before, value)) {
			return d.useDefault(p, "url")
		}
		return d.variableOf(p, "url"), true
	})
	if d.Server.Transport = transport; transport != "" {
		return
	}
	d.Server.Transport = model.SSE
	const chosen = "The file names no transport; sse was chosen because %s. A connection test will tell."
	switch last := path.Base(model.SplitURL(d.Server.URL).Path); {
	case last == "sse":
		d.notef("transport", noteCheck, chosen, "the URL ends in /sse")
	case last != "mcp" && d.client.prefersSSE:
		d.notef("transport", noteCheck, chosen, "Cline and Roo Code assume it")
	default:
		d.Server.Transport = model.HTTP
	}
}

// withOrigin fills in the defaults of the scheme, host and port, which decide where credentials go.
func (d *draft) withOrigin(address string) string {
	return d.template(address).replace(func(before string, p placeholder, _ string) (string, bool) {
		if model.SplitURL(before).Origin != before {
			return "", false
		}
		return d.useDefault(p, "url")
	})
}

// hasFixedOrigin reports whether an address says, by itself or by its defaults, where it leads.
func (d *draft) hasFixedOrigin(address string) bool {
	trial := draft{file: d.file, client: d.client, inputs: d.inputs}
	return model.Origin(model.SplitURL(trial.withOrigin(address)).Origin) != ""
}

// withoutLogin moves user:password@ to the header that clients send for it.
func (d *draft) withoutLogin(address string) string {
	origin := model.SplitURL(address).Origin
	scheme, authority, _ := strings.Cut(origin, "://")
	at := strings.LastIndexByte(authority, '@')
	if at < 0 {
		return address
	}
	login := authority[:at]
	if unescaped, err := url.PathUnescape(login); err == nil {
		login = unescaped
	}
	if !strings.Contains(login, ":") {
		login += ":"
	}
	encoded := base64.StdEncoding.EncodeToString([]byte(login))
	if slices.ContainsFunc(d.placeholders(authority[:at]), placeholder.isKnown) {
		encoded = d.placeholderFor(input{
			name: d.own("login"), description: "user:password, in Base64", secret: true,
		})
	}
	d.notef("url", noteConverted, "The URL's user name and password were moved to an Authorization header.")
	d.setHeader("Authorization", "Basic "+encoded)
	return scheme + "://" + authority[at+1:] + address[len(origin):]
}

func (d *draft) setHeader(name, text string) {
	switch {
	case model.IsReservedHeader(name):
		d.dropf("The header "+name, "HTTP or MCP itself sets it")
	case strings.TrimSpace(text) == "":
		d.dropf("The header "+name, "it is empty")
	default:
		d.setRow(model.HeaderRows, name, text)
	}
}
