package model

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strconv"
)

// Digest identifies the definition. Stored trust depends on it, so its input must never change form.
func (d *Definition) Digest() string {
	parts := []string{
		string(d.Transport), d.Command, d.URL, d.BearerTokenEnv, string(d.Delivery), strconv.Itoa(len(d.Args)),
	}
	parts = append(parts, d.Args...)
	// The other fields count only when they are set, each after a word that is no list's name.
	var others []string
	for field, row := range d.Rows() {
		parts = append(parts, string(field.List), row.Name, row.Value, row.Secret, row.Prefix, row.Suffix)
		if row.MayBeUnset() {
			others = append(others, "unset", field.String(), row.Default, strconv.FormatBool(row.Optional))
		}
	}
	if d.Cwd != "" {
		others = append(others, "cwd", d.Cwd)
	}
	if d.TLS != nil {
		others = append(others, "tls", d.TLS.CA, d.TLS.Cert)
	}
	if d.OAuth != nil {
		others = append(others, "oauth", string(d.OAuth.Account), d.OAuth.Digest())
	}
	return DigestOf(append(parts, others...)...)
}

// DigestOf hashes a list of strings so that no two lists collide.
func DigestOf(parts ...string) string {
	encoded, _ := json.Marshal(parts) // Strings always encode.
	return DigestBytes(encoded)
}

// DigestBytes returns the "sha256:…" digest of data.
func DigestBytes(data []byte) string {
	sum := sha256.Sum256(data)
	var text [len("sha256:") + 2*sha256.Size]byte // Every gateway call comes here, so it allocates only once.
	return string(hex.AppendEncode(append(text[:0], "sha256:"...), sum[:]))
}
