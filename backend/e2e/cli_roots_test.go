//go:build e2e

package e2e

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/x509roots/fallback/bundle"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

const publicRoot = "ISRG Root X1"

// startClaimingPublicRoot serves a certificate that names a public root as its issuer. Nobody here has that root's key,
// so every client refuses it, but only one that holds the root says that it tried it.
func startClaimingPublicRoot(t *testing.T) *httptest.Server {
	t.Helper()
	var issuer x509.Certificate
	for root := range bundle.Roots() {
		if parsed, err := x509.ParseCertificate(root.Certificate); err == nil && parsed.Subject.CommonName == publicRoot {
			issuer.RawSubject = parsed.RawSubject
		}
	}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	leaf := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	signed, err := x509.CreateCertificate(rand.Reader, leaf, &issuer, &key.PublicKey, key)
	require.NoError(t, err)

	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{signed}, PrivateKey: key}}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func TestASystemWithNoRootsGetsThePublicOnes(t *testing.T) {
	t.Parallel()
	remote, empty := startClaimingPublicRoot(t), t.TempDir()
	bare := []string{"SSL_CERT_FILE=" + filepath.Join(empty, "none.pem"), "SSL_CERT_DIR=" + empty}
	refusal := func(env ...string) string {
		user := newDesk(t, append(env, "LOADOUT_URL="+remote.URL, "LOADOUT_TASK_TOKEN=any")...)
		return user.loadout(125, "exec", "--", "true").stderr
	}
	assert.Contains(t, refusal(bare...), publicRoot)

	server := servertest.StartProcess(t, bare...)
	server.Admin.Must(http.StatusCreated, "POST /mcp-servers", model.ServerSpec{Name: "remote", Definition: model.Definition{URL: remote.URL}})
	server.Admin.Trust("/mcp-servers/remote")
	assert.Contains(t, server.Admin.Must(http.StatusOK, "POST /mcp-servers/remote/test", nil).Body, publicRoot)

	// A system that trusts only its own roots is not given more, whether they are in a file or in a folder.
	own := filepath.Join(t.TempDir(), "own.pem")
	writeUserFile(t, own, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: ownRoot(t)})))
	for _, setting := range []string{"SSL_CERT_FILE=" + own, "SSL_CERT_DIR=" + filepath.Dir(own)} {
		said := refusal(append(bare, setting)...)
		assert.Contains(t, said, "unknown authority")
		assert.NotContains(t, said, publicRoot)
	}
}

func ownRoot(t *testing.T) []byte {
	t.Helper()
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	return server.Certificate().Raw
}
