package model

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// TLS is how the gateway verifies a server, and proves itself to it.
type TLS struct {
	// CA holds the certificates, in PEM, that may sign the server's. They take the place of the system's.
	CA string `json:"ca,omitempty"`
	ClientCertificate
}

// ClientCertificate is what the gateway presents to a server that asks for one.
type ClientCertificate struct {
	// Cert is the certificate and its chain, in PEM. It may be left out if the key's value holds it too.
	Cert string `json:"cert,omitempty"`
	// Key is the private key, in PEM. It may be a value or a file secret.
	Key *Reference `json:"key,omitempty"`
}

// IsEmpty reports whether t, which may be nil, changes nothing about a connection.
func (t *TLS) IsEmpty() bool { return t == nil || *t == TLS{} }

func (t *TLS) clone() *TLS {
	if t == nil {
		return nil
	}
	cloned := *t
	cloned.Key = t.Key.clone()
	return &cloned
}

func (f *Faults) tls(field string, t *TLS) {
	if t == nil {
		return
	}
	f.certificates(field+".ca", t.CA)
	f.certificates(field+".cert", t.Cert)
	if t.Key == nil && t.Cert != "" {
		f.Addf(field+".key", "a client certificate needs its key, as a secret or a host reference")
	}
	f.reference(field+".key", KeyRow, t.Key, "env:CLIENT_KEY")
}

// certificates checks PEM text that anyone who sees the server can read.
func (f *Faults) certificates(field, text string) {
	switch {
	case text == "":
	case len(text) > MaxCertificateBytes || !IsText(text):
		f.Text(field, text, MaxCertificateBytes)
	case strings.Contains(text, "PRIVATE KEY"):
		f.Addf(field, "holds a private key; keep only certificates here, and the key in a secret")
	default:
		if _, err := ParseCertificates(text); err != nil {
			f.Addf(field, "%v", err)
		}
	}
}

// ParseCertificates reads PEM text that holds at least one certificate, and no damaged one.
func ParseCertificates(text string) ([]*x509.Certificate, error) {
	const opening = "-----BEGIN CERTIFICATE-----"
	var certificates []*x509.Certificate
	for block, rest := pem.Decode(PEM(text)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "CERTIFICATE" {
			continue
		}
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, fmt.Errorf("holds a certificate that cannot be read: %w", err)
		}
		certificates = append(certificates, certificate)
	}
	switch begun := strings.Count(text, opening); {
	case begun == 0:
		return nil, errors.New("must hold the text of a certificate, which starts with " + opening)
	case begun > len(certificates): // pem.Decode passes over a damaged block.
		return nil, errors.New("holds a certificate that is cut short or has lost its line breaks")
	}
	return certificates, nil
}

// PEM returns text as pem.Decode needs it: without the byte order mark and the indentation that pasting adds.
func PEM(text string) []byte {
	var clean []byte
	for line := range strings.Lines(strings.ReplaceAll(text, "\ufeff", "")) {
		clean = append(append(clean, strings.TrimSpace(line)...), '\n')
	}
	return clean
}

// ChoosesRecipient reports whether the definition's own CA vouches for whoever is sent a stored secret or a token.
// Either was approved for an origin, and with that CA anyone on the way could pass for it.
func (d *Definition) ChoosesRecipient() bool {
	isSecret := func(row Row) bool { return row.Secret != "" }
	return d.hasOwnCA() && (d.OAuth != nil || slices.ContainsFunc(slices.Concat(d.Headers, d.Variables), isSecret))
}
