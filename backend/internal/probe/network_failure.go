package probe

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"syscall"

	"loadout/internal/model"
	"loadout/internal/upstream"
)

// unreachable explains why a request got no reply.
func (t target) unreachable(err error) *failure {
	explain := func(code model.TestCode, remedy string) *failure {
		return &failure{code: code, remedy: remedy, unreachable: true,
			message: fmt.Sprintf("Could not reach %s: %s.", model.Origin(t.URL), t.sanitizer.excerpt(err.Error()))}
	}
	operation, _ := errors.AsType[*net.OpError](err)
	network, _ := errors.AsType[net.Error](err)
	redirect, _ := errors.AsType[*upstream.RedirectError](err)
	switch {
	case redirect != nil:
		return t.redirected(redirect)
	case errors.Is(err, upstream.ErrEncoding):
		return serverError(fmt.Sprintf("The server answered, but %s.", err))
	case errors.Is(err, upstream.ErrPrivate):
		return explain(model.TestAddressBlocked,
			"Ask a global admin to trust this server, or to add its network to LOADOUT_ALLOWED_NETWORKS.")
	case errors.Is(err, upstream.ErrUnverified):
		return explain(model.TestAddressBlocked,
			"Use an https URL, or ask a global admin to trust this server or to add its host to NO_PROXY.")
	case errors.Is(err, upstream.ErrBlocked):
		return explain(model.TestAddressBlocked,
			"Use the server's ordinary name or address. Loadout never connects to this one, even with trust.")
	case operation != nil && operation.Op == "proxyconnect":
		return explain(model.TestRefused,
			"Check HTTP_PROXY and HTTPS_PROXY where Loadout runs, or add this host to NO_PROXY.")
	case is[*net.DNSError](err):
		return explain(model.TestDNS, "Check the host name's spelling. It must resolve where Loadout runs.")
	case is[*tls.CertificateVerificationError](err):
		return explain(model.TestTLS,
			"Use a host name that a current certificate covers. "+
				"For a private CA, put its certificate in the server's tls.ca or, for a direct one, in SSL_CERT_FILE.")
	case is[tls.RecordHeaderError](err):
		return explain(model.TestTLS, "This port does not speak TLS. Check the port, or start the URL with http://.")
	case errors.Is(err, upstream.ErrClientCertificate):
		return explain(model.TestTLS, "Give it a client certificate that it accepts, in tls.cert and tls.key.")
	case operation != nil && operation.Op == "remote error":
		return explain(model.TestTLS,
			"Check that the server offers TLS 1.2 or later for this host name.")
	case network != nil && network.Timeout():
		return explain(model.TestTimeout,
			"Check the host and port, and that no firewall drops connections from where Loadout runs.")
	case operation != nil && operation.Op == "dial":
		return explain(model.TestRefused,
			"Check that the server is running, and the URL's host and port. "+
				"In a container, localhost is the container itself.")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET):
		return explain(model.TestServerError,
			"The server hung up. Check the port and whether it needs https, and look in the server's own log.")
	default:
		return explain(model.TestNotMCP,
			"Check the URL's scheme and port, and that any outbound proxy allows this host.")
	}
}

func (t target) redirected(redirect *upstream.RedirectError) *failure {
	place := url.URL{Scheme: redirect.To.Scheme, Host: redirect.To.Host} // The other parts may hold credentials.
	return &failure{
		code:    model.TestRedirect,
		message: fmt.Sprintf("The server %s: %s", redirect, t.sanitizer.excerpt(place.String()+redirect.To.Path)),
		remedy: "If that is the MCP server, save its URL, " +
			"or configure the server with the address at which it is reached. " +
			"If it is a sign-in page, add the header that the server expects.",
	}
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
