package upstream

import (
	"net/netip"
	"slices"

	"code.dny.dev/ssrf"
)

var (
	loopback4 = netip.MustParseAddr("127.0.0.1")
	loopback6 = netip.IPv6Loopback()

	// specialPurpose knows IANA's registries of addresses that are not on the internet.
	specialPurpose = ssrf.New()

	// forbidden is where a cloud hands out the machine's own credentials.
	forbidden = []netip.Prefix{
		netip.MustParsePrefix("169.254.0.0/16"),     // Link-local
		netip.MustParsePrefix("fe80::/10"),          // Link-local
		netip.MustParsePrefix("100.100.100.200/32"), // Alibaba Cloud
		netip.MustParsePrefix("168.63.129.16/32"),   // Azure
		netip.MustParsePrefix("192.0.0.192/32"),     // Oracle Cloud
		netip.MustParsePrefix("fd00:c1::/32"),       // Oracle Cloud
		netip.MustParsePrefix("fd00:ec2::/32"),      // AWS
		netip.MustParsePrefix("fd20:ce::254/128"),   // Google Cloud
	}

	// embeddings are the IPv6 networks whose addresses lead to an IPv4 address, and the byte at which it starts.
	embeddings = []struct {
		network netip.Prefix
		offset  int
	}{
		{ssrf.IPv6NAT64Prefix, 12},
		{netip.MustParsePrefix("64:ff9b:1::/48"), 12},  // Local NAT64
		{netip.MustParsePrefix("::ffff:0:0:0/96"), 12}, // IPv4-translated
		{netip.MustParsePrefix("::/96"), 12},           // IPv4-compatible
		{netip.MustParsePrefix("2002::/16"), 2},        // 6to4
	}
)

// canonical returns the one spelling of the address that a connection really goes to.
func canonical(address netip.Addr) netip.Addr {
	address = address.WithZone("").Unmap()
	switch address {
	case netip.IPv4Unspecified():
		return loopback4
	case netip.IPv6Unspecified():
		return loopback6
	}
	return address
}

// embeddedIPv4 returns the IPv4 address inside an IPv6 one, or else the address itself.
func embeddedIPv4(address netip.Addr) netip.Addr {
	for _, embedding := range embeddings {
		if embedding.network.Contains(address) {
			return netip.AddrFrom4([4]byte(address.AsSlice()[embedding.offset:]))
		}
	}
	return address
}

func isForbidden(address netip.Addr) bool { return within(forbidden, embeddedIPv4(address)) }

func isPublic(address netip.Addr) bool {
	// An IPv6-only network reaches the whole IPv4 internet through this prefix.
	if ssrf.IPv6NAT64Prefix.Contains(address) {
		address = embeddedIPv4(address)
	}
	return specialPurpose.SafeAddr(address) == nil
}

func within(networks []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(networks, func(network netip.Prefix) bool { return network.Contains(address) })
}
