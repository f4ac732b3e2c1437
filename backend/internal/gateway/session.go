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
	var err error
	if c.session, err = c.verify(sessionHeader); err != nil {
		return err
	}
	if c.session != "" {
		c.header.Set(sessionHeader, c.session)
	} else if c.request.Method == http.MethodGet {
		lastEvent, err := c.verify(resumeHeader)
		if err != nil {
			return err
		}
		c.header.Del(resumeHeader)
		if lastEvent != "" {
			c.header.Set(resumeHeader, lastEvent)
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

// sign returns the name by which the task knows one of the server's IDs, and sends it back in the header.
func (c *call) sign(header, id string) string {
	return encoding.EncodeToString(c.derive(header, id)[:16]) + "." + id
}

// verify returns the server's own ID from a header of the request, if there is one.
func (c *call) verify(header string) (string, error) {
	signed := c.request.Header.Get(header)
	_, id, _ := strings.Cut(signed, ".")
	if signed != "" && !hmac.Equal([]byte(signed), []byte(c.sign(header, id))) {
		return "", errUnknownSession
	}
	return id, nil
}

// sealEndpoint turns the endpoint that a legacy server names into one on the gateway. It is encrypted, since
// servers repeat their URL's credentials in it, and relative, so it holds wherever the client finds the gateway.
func (c *call) sealEndpoint(endpoint []byte) ([]byte, error) {
	address, err := c.destination.Parse(strings.TrimSpace(string(endpoint)))
	if err != nil || !upstream.SameOrigin(c.route.url, address) {
		return nil, serverFailure(c.route.ref, "redirect",
			"names an endpoint at another origin, where its credentials will not be sent")
	}
	sealed := c.endpointCipher().Seal(nil, nil, []byte(address.String()), nil)
	return encoding.AppendEncode([]byte("?"+endpointParameter+"="), sealed), nil
}

func (c *call) openEndpoint(encoded string) error {
	sealed, err := encoding.DecodeString(encoded)
	if err != nil {
		return errUnknownSession
	}
	address, err := c.endpointCipher().Open(nil, nil, sealed, nil)
	if err != nil {
		return errUnknownSession
	}
	c.legacy = true
	c.destination, err = url.Parse(string(address))
	return err
}

func (c *call) endpointCipher() cipher.AEAD {
	block, _ := aes.NewCipher(c.derive("endpoint", "")) // Neither fails with a key of 32 bytes.
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

// derive returns 32 bytes that depend on the task, the ref and its arguments, and that only Loadout can compute.
func (c *call) derive(purpose, text string) []byte {
	mac := hmac.New(sha256.New, c.live.SessionKey)
	mac.Write([]byte(purpose + " " + c.route.ref + " " + text))
	return mac.Sum(nil)
}
