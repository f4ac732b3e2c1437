package oauth

import (
	"crypto/x509"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"loadout/internal/model"
)

const maxAddressBytes = 2 << 10

// AddressPolicy is what a definition allows the requests to its provider. Trust covers only the hosts that the
// definition itself names, since a server or a provider could name any other.
type AddressPolicy struct {
	// PrivateHosts may have private addresses, and PlainHosts may be reached by http.
	PrivateHosts []string `json:"privateHosts,omitempty"`
	PlainHosts   []string `json:"plainHosts,omitempty"`
	// CA serves beside the system's.
	CA string `json:"ca,omitempty"`
}

func policyOf(server *model.Connection) (policy AddressPolicy) {
	if server.TLS != nil {
		policy.CA = server.TLS.CA
	}
	for _, named := range []string{server.URL, server.OAuth.Issuer} {
		address, err := url.Parse(named)
		if err != nil || named == "" || !server.Trusted {
			continue
		}
		policy.PrivateHosts = append(policy.PrivateHosts, hostOf(address))
		if address.Scheme == "http" {
			policy.PlainHosts = append(policy.PlainHosts, hostOf(address))
		}
	}
	return policy
}

func hostOf(address *url.URL) string { return model.Fold(address.Hostname()) }

// allows reports whether an address is fit to be sent a request or a browser. The guard judges what is dialled.
func (r *AddressPolicy) allows(named string) bool {
	address, err := url.Parse(named)
	if err != nil || len(named) > maxAddressBytes || model.Origin(named) == "" || address.User != nil ||
		!model.IsPrintableASCII(named) || strings.ContainsAny(named, `#\ `) {
		return false
	}
	host := hostOf(address)
	literal, _ := netip.ParseAddr(host) // A name gives the zero address, which is not loopback.
	loopback := host == "localhost" || literal.IsLoopback()
	return address.Scheme == "https" || loopback || slices.Contains(r.PlainHosts, host)
}

// to returns the connection to an address, which has none of the server's credentials.
func (r *AddressPolicy) to(address *url.URL) *model.Connection {
	conn := &model.Connection{URL: address.String(), Trusted: slices.Contains(r.PrivateHosts, hostOf(address))}
	if r.CA != "" {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		roots.AppendCertsFromPEM(model.PEM(r.CA))
		conn.TLS = &model.ConnectionTLS{Digest: model.DigestOf("beside the system's", r.CA), Roots: roots}
	}
	return conn
}
