package gateway

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"

	"loadout/internal/upstream"
	"loadout/internal/wire"
)

// endpointParameter carries a legacy server's sealed endpoint.
const endpointParameter = "endpoint"

var encoding = base64.RawURLEncoding

// openSession works out where the request goes and in which of the server's sessions.
//
// Tasks that share a credential look alike to a server, so the session is all that keeps them apart there or,
// without one, the event ID that resumes a stream. Signing binds both to the task and the ref, with nothing to store.
func (c *call) openSession() error {
	c.destination = c.route.url
	session, err := c.verify(wire.SessionHeader)
	if err != nil {
		return err
	}
	if c.session = c.takeCookies(session); c.session != "" {
		c.header.Set(wire.SessionHeader, c.session)
	}
	if isSealed(c.request.Header.Get(resumeHeader)) || c.session == "" && c.request.Method == http.MethodGet {
		lastEvent, err := c.verify(resumeHeader)
		if err != nil {
			return err
		}
		c.header.Del(resumeHeader)
		if lastEvent != "" {
			c.header.Set(resumeHeader, c.takeDue(lastEvent))
		}
	}
	if c.request.URL.RawQuery == "" {
		return nil
	}
	if sealed := c.request.URL.Query().Get(endpointParameter); sealed != "" {
		return c.openEndpoint(sealed)
	}
	return nil
}

// separator comes between an ID or endpoint and what is sealed with it. None of them can hold it.
const separator = "\n"

func (c *call) withCookies(name string) string {
	if c.cookies == "" {
		return name
	}
	return name + separator + string(c.cookies)
}

func (c *call) takeCookies(text string) (name string) {
	name, cookies, _ := strings.Cut(text, separator)
	c.cookies = upstream.Cookies(cookies)
	return name
}

// sealedPrefix starts an ID that is encrypted. No signature starts with it.
const sealedPrefix = "loadout~"

func isSealed(id string) bool { return strings.HasPrefix(id, sealedPrefix) }

// protectID returns the name by which the task knows one of the server's IDs, and sends it back in the header.
// An ID that holds a sensitive value or more parts is encrypted, since the server needs it back whole.
func (c *call) protectID(header, id string, signed bool) string {
	switch {
	case isSealed(id) || strings.Contains(id, separator) || c.redaction().hides(id):
		return sealedPrefix + c.seal(header, id)
	case signed:
		return c.sign(header, id)
	default:
		return id
	}
}

func (c *call) sign(header, id string) string {
	return encoding.EncodeToString(c.derive(header, id)[:16]) + "." + id
}

// verify returns the server's own ID from a header of the request, if there is one.
func (c *call) verify(header string) (string, error) {
	signed := c.request.Header.Get(header)
	if sealed, ok := strings.CutPrefix(signed, sealedPrefix); ok {
		return c.unseal(header, sealed)
	}
	_, id, _ := strings.Cut(signed, ".")
	if signed == "" {
		return "", nil
	}
	if header == wire.SessionHeader && c.route.sessions.knows(c, id, signed) {
		c.sessionKnown = true
	} else if !hmac.Equal([]byte(signed), []byte(c.sign(header, id))) {
		return "", errUnknownSession
	}
	return id, nil
}

// sealEndpoint turns the endpoint that a legacy server names into one on the gateway. It is encrypted, since
// servers repeat their URL's credentials in it, and relative, so it holds wherever the client finds the gateway.
func (c *call) sealEndpoint(endpoint []byte) ([]byte, error) {
	if len(endpoint) > smallBytes {
		return nil, badReply(c.route.ref, "names an endpoint of over %d KiB", smallBytes>>10)
	}
	address, refused := upstream.Endpoint(c.route.url, endpoint)
	if refused != nil {
		return nil, serverFailure(c.route.ref, "redirect", "%s", refused)
	}
	if c.request.Method == http.MethodGet {
		c.endpoint = address.String()
	}
	return []byte("?" + endpointParameter + "=" + c.seal(endpointParameter, c.withCookies(address.String()))), nil
}

func (c *call) openEndpoint(sealed string) error {
	address, err := c.unseal(endpointParameter, sealed)
	if err != nil {
		return err
	}
	c.legacy, c.endpoint = true, c.takeCookies(address)
	if c.destination, err = url.Parse(c.endpoint); err != nil {
		return errUnknownSession // The cause would quote it.
	}
	return nil
}

func (c *call) seal(purpose, text string) string {
	return encoding.EncodeToString(c.cipher(purpose).Seal(nil, nil, []byte(text), nil))
}

func (c *call) unseal(purpose, encoded string) (string, error) {
	sealed, err := encoding.DecodeString(encoded)
	if err != nil {
		return "", errUnknownSession
	}
	text, err := c.cipher(purpose).Open(nil, nil, sealed, nil)
	if err != nil {
		return "", errUnknownSession
	}
	return string(text), nil
}

// cipher has a key that no signature gives away, since no empty ID is signed.
func (c *call) cipher(purpose string) cipher.AEAD {
	block, _ := aes.NewCipher(c.derive(purpose, "")) // Neither fails with a key of 32 bytes.
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

// derive returns 32 bytes that depend on the task, the ref and its arguments, and that only Loadout can compute.
func (c *call) derive(purpose, text string) []byte {
	mac := hmac.New(sha256.New, c.live.SessionKey)
	mac.Write([]byte(purpose + " " + c.route.ref + " " + text))
	return mac.Sum(nil)
}
