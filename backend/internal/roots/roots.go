// Package roots lets the binary verify https servers on a system that has no CA roots, such as a bare image.
package roots

import (
	"crypto/x509"
	"os"
	"runtime"
	"slices"

	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// systemBundles are where the common Linux distributions keep their roots. All are on crypto/x509's own list.
var systemBundles = []string{
	"/etc/ssl/certs/ca-certificates.crt",
	"/etc/pki/tls/certs/ca-bundle.crt",
	"/etc/ssl/ca-bundle.pem",
	"/etc/ssl/cert.pem",
}

// UseBuiltInIfMissing makes Mozilla's roots those of every TLS connection, unless the system has its own.
// Call it once. Importing x509roots/fallback would do the same, but parses them at every start, which costs 2 MB.
func UseBuiltInIfMissing() {
	if hasSystemBundle() {
		return
	}
	pool := x509.NewCertPool()
	for root := range bundle.Roots() {
		if certificate, err := x509.ParseCertificate(root.Certificate); err == nil {
			pool.AddCertWithConstraint(certificate, root.Constraint)
		}
	}
	// If the system has roots in some other place, crypto/x509 finds them and ignores these.
	x509.SetFallbackRoots(pool)
}

// hasSystemBundle only looks for the file. Asking crypto/x509 would parse it, which most runs never need.
func hasSystemBundle() bool {
	if runtime.GOOS == "darwin" {
		return true // It verifies with the keychain.
	}
	files := systemBundles
	if file := os.Getenv("SSL_CERT_FILE"); file != "" {
		files = []string{file}
	}
	return slices.ContainsFunc(files, func(file string) bool {
		info, err := os.Stat(file)
		return err == nil && info.Mode().IsRegular() && info.Size() > 0
	})
}
