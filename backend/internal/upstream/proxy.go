package upstream

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// proxyGuard applies the Guard to requests that go through an outbound proxy.
//
// The proxy resolves the name again and may be given another answer. With https that gains an attacker nothing,
// since an internal server has no certificate for their name. With plain http it would, so that needs trust.
type proxyGuard struct {
	guard    Guard
	trusted  bool
	proxyFor func(*url.URL) (*url.URL, error)
	lookup   func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

func (p proxyGuard) transport() *http.Transport {
	transport := newTransport(nil)
	transport.Proxy = p.beforeRequest
	transport.GetProxyConnectHeader = p.beforeTunnel
	return transport
}

func (p proxyGuard) beforeRequest(request *http.Request) (*url.URL, error) {
	proxy, err := p.proxyFor(request.URL)
	if err != nil {
		return nil, err
	}
	host, secure := request.URL.Hostname(), request.URL.Scheme == "https"
	if secure && !strings.HasPrefix(proxy.Scheme, "socks") {
		return proxy, nil // beforeTunnel judges it, at the cost of one lookup for each connection.
	}
	if _, err := netip.ParseAddr(host); err != nil && !secure && !p.trusted {
		return nil, ErrUnverified
	}
	return proxy, p.check(request.Context(), host)
}

func (p proxyGuard) beforeTunnel(ctx context.Context, _ *url.URL, target string) (http.Header, error) {
	host, _, err := net.SplitHostPort(target)
	if err != nil {
		return nil, err
	}
	return nil, p.check(ctx, host)
}

// check refuses a host if any of its addresses is refused, because the proxy may pick any.
func (p proxyGuard) check(ctx context.Context, host string) error {
	if err := p.guard.checkHost(host, p.trusted); err != nil {
		return err
	}
	// Some networks let only the proxy resolve outside names. A trusted definition may rely on that.
	addresses, err := p.lookup(ctx, "ip", host)
	if err != nil && !p.trusted {
		return err
	}
	for _, address := range addresses {
		if err := p.guard.check(address, p.trusted); err != nil {
			return err
		}
	}
	return nil
}
