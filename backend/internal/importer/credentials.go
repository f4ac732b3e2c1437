package importer

import (
	"cmp"
	"regexp"
	"strings"

	"loadout/internal/model"
)

var (
	schemePattern = regexp.MustCompile(`(?i)^(bearer|basic|token) +`)
	// keyNamePattern and tokenPattern find credentials that the model's warning, which goes by a few words, would miss.
	keyNamePattern = regexp.MustCompile(`(?i)[_-](key|pass|pwd)$`)
	tokenPattern   = regexp.MustCompile(`^(?:(?i:bearer) +\S{8}|(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_live_|xox[abp]-)[\w-]{16}|eyJ[\w-]+\.eyJ)|://[^/:@\s]*:[^/@\s]+@`)
	// examplePattern matches what instructions print in the place of a value.
	examplePattern = regexp.MustCompile(`(?i)^(?:<[\w -]+>|your[_ -][\w -]+)$`)
)

// reviewCredentials flags each literal that looks like a credential, and offers those in rows as stored secrets.
func (d *draft) reviewCredentials(secrets *namer) {
	named := map[string]bool{}
	for _, literal := range d.Server.LiteralCredentials() {
		named[literal.Field] = len(d.placeholders(literal.Value)) == 0 || !d.pending[literal.Field] || named[literal.Field]
	}
	flag := func(field, text string) {
		if named[field] || !d.pending[field] && tokenPattern.MatchString(text) {
			d.notef(field, noteCredential, "This looks like a credential, and anyone who can see the server can read it. Only an env or header row can hold a secret: move it to one.")
		} else if examplePattern.MatchString(text) {
			d.notef(field, notePlaceholder, "This looks like an example. Replace it with the real value.")
		}
	}
	flag("url", d.Server.URL)
	for i, arg := range d.Server.Args {
		flag(model.Index("args", i), arg)
	}
	for at, row := range d.Server.Rows() {
		if field := at.String() + ".value"; row.IsLiteral() && !d.pending[field] {
			d.reviewLiteral(field, at.List, *row, secrets)
		}
	}
}

func (d *draft) reviewLiteral(field string, list model.RowList, row model.Row, secrets *namer) {
	prefix := ""
	if list == model.HeaderRows {
		prefix = schemePattern.FindString(row.Value)
	}
	switch text := row.Value[len(prefix):]; {
	case strings.TrimSpace(text) == "":
	case examplePattern.MatchString(text):
		d.notef(field, notePlaceholder, "The value of %.80s looks like an example. Replace it with the real one, a host variable or a stored secret.", row.Name)
	case model.IsCredentialName(row.Name) || keyNamePattern.MatchString(row.Name) || tokenPattern.MatchString(row.Value):
		secret := secrets.distinct(cmp.Or(model.Fold(slug(secretStem(d.Server.Name, row.Name), "_")), "secret"))
		d.Credentials = append(d.Credentials, model.ImportedCredential{List: list, Slot: row.Name, Secret: secret, Prefix: prefix})
		d.notef(field, noteCredential, "%.80s looks like a credential, and anyone who can see the server can read it. Keep it as the stored secret %s.", row.Name, secret)
	}
}

// secretStem avoids github_github_token.
func secretStem(server, slot string) string {
	if strings.HasPrefix(model.Fold(slot), model.Fold(server)+"_") {
		return slot
	}
	return server + "_" + slot
}
