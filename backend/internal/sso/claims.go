package sso

import "strings"

// claims are the content of a token, or of a reply of the UserInfo endpoint.
type claims map[string]any

// find returns a claim, or nil. Dots in its name lead into objects, as in realm_access.roles. A key may have dots of
// its own, as a URL has, so the longest key that fits is taken first.
func (c claims) find(name string) any {
	if value := c[name]; value != nil {
		return value
	}
	for dot := strings.LastIndexByte(name, '.'); dot > 0; dot = strings.LastIndexByte(name[:dot], '.') {
		inner, _ := c[name[:dot]].(map[string]any)
		if inner == nil {
			continue
		}
		if value := claims(inner).find(name[dot+1:]); value != nil {
			return value
		}
	}
	return nil
}

// isDistributed reports whether a claim exists, and is left to be fetched from elsewhere (OIDC Core, 5.6.2).
func (c claims) isDistributed(name string) bool {
	elsewhere, _ := c["_claim_names"].(map[string]any)
	for key := range elsewhere {
		if key == name || strings.HasPrefix(name, key+".") {
			return true
		}
	}
	return name == "groups" && isTrue(c["hasgroups"]) // Entra ID's other way to say so.
}

// isTrue reads a boolean, which some providers write as a string.
func isTrue(value any) bool { return value == true || value == "true" || value == "1" }

// asStrings reads a list of strings, or one string. ok is false if the value holds something, but no string.
func asStrings(value any) (list []string, ok bool) {
	if object, isObject := value.(map[string]any); isObject {
		return nil, len(object) == 0 // Some languages write an empty list so.
	}
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	}
	for _, value := range values {
		if text, ok := value.(string); ok {
			list = append(list, text)
		}
	}
	return list, len(list) > 0 || len(values) == 0
}
