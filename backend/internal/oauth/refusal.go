package oauth

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
)

// refusal is an error in a provider's own words.
type refusal struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

// refusal returns what a reply says is wrong, whatever its status: GitHub and Slack refuse with 200.
func (r *reply) refusal() (said refusal) {
	if !json.Valid(r.body) && !r.isPage() {
		form, _ := url.ParseQuery(string(r.body)) // Plain text has neither field.
		return refusalIn(form)
	}
	_ = json.Unmarshal(r.body, &said) // A field of another type stays empty.
	return said
}

func (r *reply) isPage() bool { return bytes.HasPrefix(bytes.TrimSpace(r.body), []byte("<")) }

// words returns what a refusal says, even if that is plain text.
func (r *reply) words() string {
	status := fmt.Sprintf("status %d", r.status)
	if len(r.body) > 0 && !r.isPage() {
		status += ": " + string(r.body)
	}
	return cmp.Or(r.refusal().String(), status)
}

func refusalIn(form url.Values) refusal {
	return refusal{form.Get("error"), form.Get("error_description")}
}

func (r refusal) String() string {
	if r.Description == "" {
		return r.Code
	}
	return r.Code + ": " + strings.TrimSuffix(r.Description, ".")
}

// meaning returns one of this package's codes, and what to do. After the standard's words come GitHub's and Slack's.
func (r refusal) meaning() (code, remedy string) {
	switch r.Code {
	case "invalid_grant",
		"bad_refresh_token", "bad_verification_code",
		"invalid_refresh_token", "invalid_code", "code_already_used", "token_expired", "token_revoked":
		return GrantRefused, "Connect again."
	case "invalid_client", "unauthorized_client",
		"incorrect_client_credentials",
		"invalid_client_id", "bad_client_secret":
		return ClientRefused, "If the server has oauth.clientId, check it and its secret. Otherwise connect again."
	case "server_error", "temporarily_unavailable",
		"slow_down",
		"ratelimited", "internal_error", "fatal_error", "service_unavailable", "request_timeout":
		return ProviderUnavailable, "Try again shortly."
	case "access_denied":
		return AccessDenied, "Connect again and approve, with an account that may use this server."
	case "invalid_scope":
		return providerRefused, "Set oauth.scopes to those that the provider allows this client."
	case "invalid_target", "invalid_resource":
		return providerRefused, `Set oauth.resource to what the provider calls this server, or to "none".`
	default:
		return providerRefused, "Check the server's oauth settings, and the client's at the provider."
	}
}

func (c *providerCall) refused(said refusal) error {
	code, remedy := said.meaning()
	return failf(code, "The provider %s refused (%s). %s", c.provider.Issuer, c.quote(said.String()), remedy)
}

// explain says why a request did not give what was asked for.
func (c *providerCall) explain() error {
	if c.reply == nil {
		return cmp.Or(c.failure, failf(providerUnfit, "The provider's address cannot be requested. Connect again."))
	}
	said := c.reply.refusal()
	if said.Code != "" && !c.reply.isTransient() {
		return c.refused(said)
	}
	// Without an error of OAuth's, this may be the page of a proxy or a firewall, which says nothing of the grant.
	answer := fmt.Sprintf("status %d", c.reply.status)
	if said.Code != "" {
		answer += ", " + c.quote(said.String())
	}
	return failf(ProviderUnavailable,
		"The provider %s gave no usable answer (%s). Try again shortly.", c.provider.Issuer, answer)
}
