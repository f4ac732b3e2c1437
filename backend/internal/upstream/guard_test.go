package upstream

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBlocks(t *testing.T) {
	everything := Guard{Allowed: []netip.Prefix{netip.MustParsePrefix("0.0.0.0/0"), netip.MustParsePrefix("::/0")}}
	for name, row := range map[string]struct {
		hosts                  []string
		untrusted, evenTrusted bool
	}{
		"public": {hosts: []string{
			"mcp.example.com", "93.184.216.34", "93.184.216.34:22", "[2606:2800:220:1::1]", "[::ffff:93.184.216.34]",
			"[64:ff9b::5db8:d822]", "localhost.example.com", "1.example.com", "host-1",
		}},
		"private": {untrusted: true, hosts: []string{
			"localhost", "LOCALHOST.:8080", "app.localhost", "127.0.0.1", "127.8.8.8", "0.0.0.0", "[::]", "[::1]",
			"10.0.0.1", "172.16.0.1", "192.168.1.1", "100.64.0.1", "[fd12::1]", "[fd12::1%25eth0]",
			"[::ffff:127.0.0.1]", "[::ffff:a00:1]", "[::10.0.0.1]", "[64:ff9b::a00:1]", "[64:ff9b:1::a00:1]", "[2002:a00:1::]", "[2001::1]",
		}},
		"forbidden": {untrusted: true, evenTrusted: true, hosts: []string{
			"169.254.169.254", "169.254.170.2:80", "[fe80::1]", "[fe80::1%25eth0]", "[fd00:ec2::254]", "[fd20:ce::254]",
			"100.100.100.200", "168.63.129.16", "192.0.0.192", "metadata.google.internal", "Metadata.Google.Internal.",
			"[::ffff:169.254.169.254]", "[::169.254.169.254]", "[::ffff:0:a9fe:a9fe]", "[64:ff9b::a9fe:a9fe]",
			"[64:ff9b:1::a9fe:a9fe]", "[2002:a9fe:a9fe::]", "2852039166", "0xA9FEA9FE", "0251.0376.0251.0376", "127.1",
		}},
	} {
		for _, host := range row.hosts {
			url := "http://" + host + "/mcp"
			assert.Equal(t, row.untrusted, Guard{}.Blocks(url, false), "%s %s, untrusted", name, host)
			assert.Equal(t, row.evenTrusted, Guard{}.Blocks(url, true), "%s %s, trusted", name, host)
			assert.Equal(t, row.evenTrusted, everything.Blocks(url, false), "%s %s, in an allowed network", name, host)
		}
	}
}

func TestAnAllowedNetworkOpensOnlyItself(t *testing.T) {
	guard := Guard{Allowed: []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16"), netip.MustParsePrefix("127.0.0.0/8")}}
	for host, blocked := range map[string]bool{
		"10.1.2.3": false, "[::ffff:10.1.2.3]": false, "localhost": false, "0.0.0.0": false,
		"10.2.0.1": true, "[::1]": true, "[64:ff9b::7f00:1]": true,
	} {
		assert.Equal(t, blocked, guard.Blocks("https://"+host, false), host)
	}
}
