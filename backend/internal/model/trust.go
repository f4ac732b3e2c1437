package model

import "strings"

// DescribeTrust says what trusting the server allows.
func (s *Server) DescribeTrust() string {
	var sentences []string
	say := func(applies bool, sentence string) {
		if applies {
			sentences = append(sentences, sentence)
		}
	}
	say(s.IsHosted(), "Trust lets Loadout run this command on a worker, for tasks and tests, with the secrets and "+
		"host variables that it names. Anyone who can launch can set their own values of those secrets, "+
		"and the sandbox does not confine the network.")
	say(s.Transport == Stdio && !s.IsHosted(),
		"Trust lets this command run in tasks, unconfined. A connection test runs it on a worker.")
	say(s.Transport != Stdio,
		"Trust lets this server receive the host variables that it names, and be reached on a private address.")
	say(s.hasOwnCA(), "Whoever holds the key of its private CA can pass for it, and get its credentials.")
	say(s.AsksForOthersToken(),
		"Its OAuth tokens are not tied to its own address, so whoever runs it could use them elsewhere.")
	say(s.hasOwnIssuer(), "Its issuer may then be at a private address, need not say that it has PKCE, "+
		"and may have the client's secret sent on.")
	offeredTo := "every project that does not opt out"
	if len(s.Projects) > 0 {
		offeredTo = FirstFew(s.Projects, 8) + " only"
	}
	say(s.Scope == PlatformScope, "Once enabled it is offered, with its credentials, to "+offeredTo+".")
	return strings.Join(sentences, " ")
}

// TrustMatters reports whether trust gives the server more than private addresses.
func (s *Server) TrustMatters() bool { return s.NeedsTrust || s.hasOwnCA() || s.hasOwnIssuer() }

func (d *Definition) hasOwnCA() bool     { return d.TLS != nil && d.TLS.CA != "" }
func (d *Definition) hasOwnIssuer() bool { return d.OAuth != nil && d.OAuth.Issuer != "" }
