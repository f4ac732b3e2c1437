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

// Tasks that share a credential look alike to a server, so the session is all that keeps them apart there or,
// without one, the event ID that resumes a stream. The gateway binds both to the task and the ref without remembering them.
const (
	sessionHeader = "Mcp-Session-Id"
	resumeHeader  = "Last-Event-Id"
	// endpointParameter carries a legacy server's sealed endpoint.
	endpointParameter = "endpoint"
)

var encoding = base64.RawURLEncoding

// openSession works out where the request goes and in which of the server's sessions.
func (x *exchange) openSession() error {
	x.destination = x.route.url
	var err error
	if x.session, err = x.verify(sessionHeader); err != nil {
		return err
	}
	if x.session == "" && x.request.Method == http.MethodGet {
		if x.lastEvent, err = x.verify(resumeHeader); err != nil {
			return err
		}
	}
	if x.request.URL.RawQuery == "" {
		return nil
	}
	if sealed := x.request.URL.Query().Get(endpointParameter); sealed != "" {
		return x.openEndpoint(sealed)
	}
	return nil
}

// sign returns the name by which the task knows one of the server's IDs, and sends it back in the header.
func (x *exchange) sign(header, id string) string {
	return encoding.EncodeToString(x.derive(header, id)[:16]) + "." + id
}

// verify returns the server's own ID from a header of the request, if there is one.
func (x *exchange) verify(header string) (string, error) {
	signed := x.request.Header.Get(header)
	_, id, _ := strings.Cut(signed, ".")
	if signed != "" && !hmac.Equal([]byte(signed), []byte(x.sign(header, id))) {
		return "", errUnknownSession
	}
	return id, nil
}

// sealEndpoint turns the endpoint that a legacy server names into one on the gateway. It is encrypted, since
// servers repeat their URL's credentials in it, and relative, so it holds wherever the client finds the gateway.
func (x *exchange) sealEndpoint(endpoint []byte) ([]byte, error) {
	address, err := x.destination.Parse(strings.TrimSpace(string(endpoint)))
	if err != nil || !upstream.IsOwn(&x.route.connection, address) {
		return nil, x.upstreamFailure("redirect", "names an endpoint at another origin, where its credentials will not be sent")
	}
	sealed := x.endpointCipher().Seal(nil, nil, []byte(address.String()), nil)
	return encoding.AppendEncode([]byte("?"+endpointParameter+"="), sealed), nil
}

func (x *exchange) openEndpoint(encoded string) error {
	sealed, err := encoding.DecodeString(encoded)
	if err != nil {
		return errUnknownSession
	}
	address, err := x.endpointCipher().Open(nil, nil, sealed, nil)
	if err != nil {
		return errUnknownSession
	}
	x.legacy = true
	x.destination, err = url.Parse(string(address))
	return err
}

func (x *exchange) endpointCipher() cipher.AEAD {
	block, _ := aes.NewCipher(x.derive("endpoint", "")) // Neither fails with a key of 32 bytes.
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

// derive returns 32 bytes that depend on the task, the ref and its arguments, and that only Loadout can compute.
func (x *exchange) derive(purpose, text string) []byte {
	mac := hmac.New(sha256.New, x.live.SessionKey)
	mac.Write([]byte(purpose + " " + x.route.ref + " " + text))
	return mac.Sum(nil)
}
