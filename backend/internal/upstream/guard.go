package upstream

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
)

// ErrBlocked is wrapped by every refusal of the Guard.
var ErrBlocked = errors.New("address blocked")

// The refusals, each of which has its own remedy.
var (
	ErrPrivate    = fmt.Errorf("%w: it is a loopback, private or reserved address", ErrBlocked)
	ErrForbidden  = fmt.Errorf("%w: it is a link-local, cloud metadata or ambiguous address", ErrBlocked)
	ErrUnverified = fmt.Errorf(
		"%w: an outbound proxy would choose the address, and plain http cannot verify it", ErrBlocked)
)

// Guard decides which addresses may be dialled, on any port. Public ones always may. Loopback and private ones
// need a trusted definition or an allowed network. Link-local and cloud metadata ones never may.
type Guard struct {
	// Allowed lists the networks that untrusted definitions may reach besides the public ones.
	Allowed []netip.Prefix
}

// Blocks reports whether the URL's host is refused on sight. It makes no DNS query, so it judges only
// literal addresses and well-known names; the rest are judged when they are dialled.
func (g Guard) Blocks(rawURL string, trusted bool) bool {
	parsed, err := url.Parse(rawURL)
	return err != nil || g.checkHost(parsed.Hostname(), trusted) != nil
}

// isNumeric recognises hosts such as 127.1 and 0x7f000001, which some resolvers read as addresses and others as names.
func isNumeric(host string) bool {
	label := host[strings.LastIndexByte(host, '.')+1:]
	if digits, ok := strings.CutPrefix(label, "0x"); ok {
		return strings.Trim(digits, "0123456789abcdef") == ""
	}
	return label != "" && strings.Trim(label, "0123456789") == ""
}

func (g Guard) checkHost(host string, trusted bool) error {
	if address, err := netip.ParseAddr(host); err == nil {
		return g.check(address, trusted)
	}
	name := strings.TrimSuffix(strings.ToLower(host), ".")
	switch {
	case name == "localhost" || strings.HasSuffix(name, ".localhost"):
		if g.check(loopback6, trusted) != nil {
			return g.check(loopback4, trusted)
		}
	case name == "metadata.google.internal" || isNumeric(name):
		return ErrForbidden
	}
	return nil
}

func (g Guard) check(address netip.Addr, trusted bool) error {
	address = canonical(address)
	switch {
	case isForbidden(address):
		return ErrForbidden
	case trusted || isPublic(address) || within(g.Allowed, address):
		return nil
	default:
		return ErrPrivate
	}
}
