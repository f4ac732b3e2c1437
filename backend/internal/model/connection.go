package model

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// Pair is a header or variable with its value filled in.
type Pair struct {
	Name  string
	Value string
}

// Connection is a definition with every reference filled in: what it takes to reach a server.
// It holds credentials, so it is never stored, logged or encoded.
type Connection struct {
	Transport Transport
	URL       string
	Headers   []Pair
	Command   string
	Args      []string
	Env       []Pair
	// Trusted connections may reach loopback and private addresses.
	Trusted bool
	Timeout time.Duration
	// Sensitive lists the values to redact from anything that the server says.
	Sensitive []string
}

// Values finds what references stand for.
type Values struct {
	// Host reads a variable of the execution host.
	Host func(name string) string
	// Secrets maps the names of stored secrets to their values.
	Secrets map[string]string
}

// ValueError says that a reference has no usable value. It never quotes the value.
type ValueError struct {
	Row     Row
	Problem string
}

func (e *ValueError) Error() string {
	if name, ok := e.Row.HostVariable(); ok {
		return fmt.Sprintf("the variable %s %s", name, e.Problem)
	}
	return fmt.Sprintf("the secret %s %s", e.Row.Secret, e.Problem)
}

// Fill returns a row's final text, and the part of it that came from a reference.
// The connection test, the gateway and direct delivery all use it, so a server sees the same bytes from each.
func (v Values) Fill(list RowList, row Row) (text, referenced string, err error) {
	if row.IsLiteral() {
		return row.Value, "", nil
	}
	if name, ok := row.HostVariable(); ok {
		referenced = v.Host(name)
	} else {
		referenced = v.Secrets[row.Secret]
	}
	if list == HeaderRows {
		referenced = strings.TrimSpace(referenced) // Pasted tokens end in a newline.
	}
	switch {
	case referenced == "":
		return "", "", &ValueError{row, "is unset or empty"}
	case list == HeaderRows && !IsPrintableASCII(referenced):
		return "", "", &ValueError{row, "holds a line break or another character that a header cannot carry"}
	}
	return row.Prefix + referenced + row.Suffix, referenced, nil
}

// Connect fills in the definition's references. It fails with a *ValueError rather than send an empty value.
func (d *Definition) Connect(values Values) (Connection, error) {
	conn := Connection{Transport: d.Transport, URL: d.URL, Command: d.Command, Args: d.Args, Timeout: DefaultStartupTimeout}
	for _, literal := range d.LiteralCredentials() {
		conn.Sensitive = append(conn.Sensitive, literal.Value)
	}
	fill := func(list RowList, rows []Row) ([]Pair, error) {
		pairs := make([]Pair, len(rows))
		for i, row := range rows {
			text, referenced, err := values.Fill(list, row)
			if err != nil {
				return nil, err
			}
			pairs[i] = Pair{row.Name, text}
			if referenced != "" {
				conn.Sensitive = append(conn.Sensitive, referenced)
			}
		}
		return pairs, nil
	}
	var err error
	if conn.Headers, err = fill(HeaderRows, d.SentHeaders()); err != nil {
		return Connection{}, err
	}
	if conn.Env, err = fill(EnvRows, d.Env); err != nil {
		return Connection{}, err
	}
	return conn, nil
}

// Values returns what the server's references stand for, given the values of secret versions by their IDs.
func (s *ResolvedServer) Values(getenv func(string) string, versions map[string]string) Values {
	values := Values{Host: getenv, Secrets: make(map[string]string, len(s.Secrets))}
	for _, pin := range s.Secrets {
		values.Secrets[pin.Name] = versions[pin.VersionID]
	}
	return values
}

// Connect fills in the server's references, and carries over its trust and timeout.
func (s *ResolvedServer) Connect(values Values) (Connection, error) {
	conn, err := s.Definition.Connect(values)
	conn.Trusted = s.Trust != nil
	conn.Timeout = cmp.Or(time.Duration(s.StartupTimeoutSeconds)*time.Second, conn.Timeout)
	return conn, err
}
