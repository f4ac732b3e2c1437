package subprocess

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"loadout/internal/credential"
)

var (
	// essential is what any command needs in order to find programs, read text and reach the network.
	essential = []string{
		"PATH", "LANG", "LANGUAGE",
		"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
	}
	// authorities name files and folders of CA certificates.
	authorities = []string{
		"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT",
	}
	// mirrors say where packages come from. npm takes its settings in either case.
	mirrors = []string{
		"NPM_CONFIG_REGISTRY", "YARN_REGISTRY", "YARN_NPM_REGISTRY_SERVER", "BUN_CONFIG_REGISTRY",
		"COREPACK_NPM_REGISTRY",
		"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_TRUSTED_HOST",
		"UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_NATIVE_TLS",
		"UV_PYTHON_INSTALL_MIRROR",
		"GOPROXY", "GOSUMDB", "GONOPROXY", "GONOSUMDB", "GOPRIVATE",
	}
	// desktop describes the person's session. SSH_AUTH_SOCK and the session bus would sign in as them, so are not here.
	desktop = []string{
		"HOME", "TMPDIR", "USER", "LOGNAME", "SHELL", "TERM", "TZ",
		"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY",
		"DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH",
	}
)

// Inherited returns those of a task's variables that its stdio servers get besides their own rows.
func Inherited(variables map[string]string) map[string]string {
	kept := map[string]string{}
	for name, value := range variables {
		if slices.Contains(desktop, name) || strings.HasPrefix(name, "XDG_") {
			kept[name] = value
		} else if value, ok := inherit(name, value); ok {
			kept[name] = value
		}
	}
	return kept
}

// inherit returns what any command, also one that Loadout's server starts, gets of a variable.
func inherit(name, value string) (string, bool) {
	if slices.Contains(mirrors, strings.ToUpper(name)) {
		return withoutLogin(value), true
	}
	isListed := slices.Contains(essential, name) || slices.Contains(authorities, name)
	return value, isListed || strings.HasPrefix(name, "LC_")
}

// IsInherited reports whether every command gets a variable from its host.
func IsInherited(name string) bool {
	_, ok := inherit(name, "")
	return ok
}

// InheritedCredentials lists those in the variables that every command gets, such as a proxy's password.
func InheritedCredentials() (found []string) {
	for _, name := range essential {
		if strings.HasSuffix(strings.ToUpper(name), "_PROXY") {
			found = append(found, credential.Within(name, os.Getenv(name))...)
		}
	}
	return found
}

// CAFiles lists the files and folders of CA certificates to which this host points its commands.
func CAFiles() (paths []string) {
	for _, name := range authorities {
		paths = append(paths, filepath.SplitList(os.Getenv(name))...)
	}
	return paths
}

var userinfo = regexp.MustCompile(`//[^/\s,|]*@`)

// withoutLogin keeps the mirror itself. Without it, a private package's name would be looked up in the public registry.
func withoutLogin(addresses string) string {
	addresses = userinfo.ReplaceAllString(addresses, "//")
	for _, token := range credential.Within("", addresses) {
		addresses = strings.ReplaceAll(addresses, token, "redacted")
	}
	return addresses
}
