package model

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"iter"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Transport is how an MCP client reaches a server.
type Transport string

// The transports. SSE is legacy.
const (
	HTTP  Transport = "http"
	SSE   Transport = "sse"
	Stdio Transport = "stdio"
)

// Delivery is how a task reaches a server.
type Delivery string

// With ViaGateway the credentials stay out of the task; with Direct the task holds them.
const (
	ViaGateway Delivery = "gateway"
	Direct     Delivery = "direct"
)

// Definition is what runs or is contacted, and with which values. It is exactly what trust approves.
type Definition struct {
	// Transport defaults to http. sse is legacy.
	Transport Transport `json:"transport" validate:"optional"`
	// Command starts a stdio server.
	Command string `json:"command,omitempty"`
	// Args are passed to the command one by one, never split or joined.
	Args []string `json:"args" validate:"optional"`
	// Env holds a stdio server's variables.
	Env []Row `json:"env" validate:"optional"`
	// URL is a remote server's http or https address, kept as typed.
	URL string `json:"url,omitempty" example:"https://mcp.example.com/mcp"`
	// Headers are sent with every request to a remote server.
	Headers []Row `json:"headers" validate:"optional"`
	// BearerTokenEnv is "env:NAME", and is sent as "Authorization: Bearer <value>".
	BearerTokenEnv string `json:"bearerTokenEnv,omitempty"`
	// Delivery defaults to gateway, which keeps credentials out of the task. stdio is always direct.
	Delivery Delivery `json:"delivery" validate:"optional"`
}

// Normalize fills in defaults, so that equal definitions have equal digests.
func (d *Definition) Normalize() {
	d.Transport = cmp.Or(d.Transport, HTTP)
	if d.Transport == Stdio {
		d.Delivery = cmp.Or(d.Delivery, Direct)
	}
	d.Delivery = cmp.Or(d.Delivery, ViaGateway)
}

// Clone returns a copy that shares nothing.
func (d Definition) Clone() Definition {
	d.Args, d.Env, d.Headers = slices.Clone(d.Args), slices.Clone(d.Env), slices.Clone(d.Headers)
	return d
}

// Rows yields the env and header rows, for reading or editing in place.
func (d *Definition) Rows() iter.Seq2[RowField, *Row] {
	return func(yield func(RowField, *Row) bool) {
		for i := range d.Env {
			if !yield(RowField{EnvRows, i}, &d.Env[i]) {
				return
			}
		}
		for i := range d.Headers {
			if !yield(RowField{HeaderRows, i}, &d.Headers[i]) {
				return
			}
		}
	}
}

// SentHeaders returns the header rows with BearerTokenEnv spelled out as one of them.
func (d *Definition) SentHeaders() []Row {
	if d.BearerTokenEnv == "" {
		return d.Headers
	}
	return append(slices.Clip(d.Headers), Row{Name: "Authorization", Value: d.BearerTokenEnv, Prefix: "Bearer "})
}

// HostVariables lists the variables that the definition reads from the execution host.
func (d *Definition) HostVariables() []string {
	var names []string
	for _, row := range d.Rows() {
		if name, ok := row.HostVariable(); ok {
			names = append(names, name)
		}
	}
	if name, ok := strings.CutPrefix(d.BearerTokenEnv, HostPrefix); ok {
		names = append(names, name)
	}
	return SortedSet(names)
}

// SecretNames lists the stored secrets that the definition names.
func (d *Definition) SecretNames() []string {
	var names []string
	for _, row := range d.Rows() {
		if row.Secret != "" {
			names = append(names, row.Secret)
		}
	}
	return SortedSet(names)
}

// Destinations lists where a secret goes when this definition uses it.
func (d *Definition) Destinations() []string {
	var destinations []string
	if d.Transport != Stdio {
		destinations = append(destinations, Origin(d.URL))
	}
	if d.Delivery == Direct {
		destinations = append(destinations, TaskDestination)
	}
	return destinations
}

// Digest identifies the definition. Stored trust depends on it, so its input must never change form.
func (d *Definition) Digest() string {
	parts := []string{
		string(d.Transport), d.Command, d.URL, d.BearerTokenEnv, string(d.Delivery), strconv.Itoa(len(d.Args)),
	}
	parts = append(parts, d.Args...)
	for field, row := range d.Rows() {
		parts = append(parts, string(field.List), row.Name, row.Value, row.Secret, row.Prefix, row.Suffix)
	}
	return DigestOf(parts...)
}

// DigestOf hashes a list of strings so that no two lists collide.
func DigestOf(parts ...string) string {
	encoded, _ := json.Marshal(parts) // Strings always encode.
	return DigestBytes(encoded)
}

// DigestBytes returns the "sha256:…" digest of data.
func DigestBytes(data []byte) string {
	sum := sha256.Sum256(data)
	return "sha256:" + hex.EncodeToString(sum[:])
}

// Origin returns the scheme, host and port of an http or https URL in one spelling, or "" for anything else.
func Origin(address string) string {
	parsed, err := url.Parse(address)
	// A host outside ASCII is dialled under another name, which a reviewer could not tell from its look-alike.
	if err != nil || parsed.Hostname() == "" || !IsPrintableASCII(parsed.Host) {
		return ""
	}
	usualPort, ok := usualPorts[parsed.Scheme]
	port := cmp.Or(parsed.Port(), usualPort)
	if _, err := strconv.ParseUint(port, 10, 16); !ok || err != nil {
		return ""
	}
	host := net.JoinHostPort(Fold(parsed.Hostname()), port)
	return parsed.Scheme + "://" + strings.TrimSuffix(host, ":"+usualPort)
}

var usualPorts = map[string]string{"http": "80", "https": "443"}

func (f *Faults) definition(d *Definition) {
	switch d.Transport {
	case Stdio:
		f.stdioDefinition(d)
	case HTTP, SSE:
		f.remoteDefinition(d)
	default:
		oneOf(f, "transport", d.Transport, HTTP, SSE, Stdio)
	}
}

func (f *Faults) stdioDefinition(d *Definition) {
	if strings.TrimSpace(d.Command) == "" {
		f.Addf("command", "a stdio server needs a command")
	}
	f.plain("command", d.Command)
	if f.Count("args", len(d.Args), MaxArgs) {
		for i, arg := range d.Args {
			f.plain(Index("args", i), arg)
		}
	}
	f.rows("", EnvRows, d.Env)
	f.absent("url", d.URL != "", d.Transport)
	f.absent("headers", len(d.Headers) > 0, d.Transport)
	f.absent("bearerTokenEnv", d.BearerTokenEnv != "", d.Transport)
	if d.Delivery != Direct {
		f.Addf("delivery", "a stdio server is always direct")
	}
}

func (f *Faults) remoteDefinition(d *Definition) {
	f.address("url", d.URL)
	f.rows("", HeaderRows, d.Headers)
	f.bearer("", d.BearerTokenEnv, d.Headers)
	oneOf(f, "delivery", d.Delivery, ViaGateway, Direct)
	f.absent("command", d.Command != "", d.Transport)
	f.absent("args", len(d.Args) > 0, d.Transport)
	f.absent("env", len(d.Env) > 0, d.Transport)
}

func (f *Faults) absent(field string, present bool, transport Transport) {
	if present {
		f.Addf(field, "does not apply to the %s transport; remove it or change the transport", transport)
	}
}

// plain checks text that is used as typed, where a reference would be a silent mistake.
func (f *Faults) plain(field, text string) {
	if name, ok := strings.CutPrefix(text, HostPrefix); ok && IsVariable(name) {
		f.Addf(field, "cannot hold a reference; pass the value in an env row")
	}
	f.Text(field, text, MaxLiteralBytes)
}

func (f *Faults) address(field, address string) {
	parsed, err := url.Parse(address)
	switch {
	case len(address) > MaxLiteralBytes || !IsText(address):
		f.Text(field, address, MaxLiteralBytes)
	case strings.ContainsAny(address, " \t\r\n"):
		f.Addf(field, "cannot hold spaces or line breaks")
	case err == nil && !IsPrintableASCII(parsed.Host):
		f.Addf(field, "must have a host name in ASCII; write an international one in its xn-- form")
	case err != nil || Origin(address) == "":
		f.Addf(field, "must be an http or https URL, such as https://mcp.example.com/mcp")
	case parsed.User != nil:
		f.Addf(field, "cannot hold a user name or password; use a header")
	}
}

func (f *Faults) bearer(path, reference string, headers []Row) {
	if reference == "" {
		return
	}
	f.hostReference(path+"bearerTokenEnv", reference)
	if slices.ContainsFunc(headers, func(row Row) bool { return strings.EqualFold(row.Name, "Authorization") }) {
		f.Addf(path+"bearerTokenEnv", "sets the Authorization header, and so does a header row; keep one")
	}
}
