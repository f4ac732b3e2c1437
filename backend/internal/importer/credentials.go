package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"loadout/internal/credential"
	"loadout/internal/model"
)

// examplePattern matches what instructions print in the place of a value.
var examplePattern = regexp.MustCompile(`(?i)^(?:<[\w -]+>|your[_ -][\w -]+)$`)

// reviewCredentials flags each literal that looks like a credential, and offers those in rows as stored secrets.
func (d *draft) reviewCredentials(secrets *namer) {
	detected := map[string]bool{}
	isFilledIn := func(value string) bool { return len(d.placeholders(value)) == 0 }
	for _, literal := range credential.Literals(&d.Server.Definition) {
		detected[literal.Field] = !d.pending[literal.Field] || slices.ContainsFunc(literal.Values, isFilledIn)
	}
	d.reviewEmbedded("command", d.Server.Command, detected["command"])
	d.reviewEmbedded("url", d.Server.URL, detected["url"])
	for i, arg := range d.Server.Args {
		field := model.Index("args", i)
		d.reviewEmbedded(field, arg, detected[field])
	}
	for at, row := range d.Server.Rows() {
		switch field := at.String(); {
		case !row.IsLiteral():
			d.reviewEmbedded(field+".prefix", row.Prefix, detected[field+".prefix"])
			d.reviewEmbedded(field+".suffix", row.Suffix, detected[field+".suffix"])
		case d.pending[field+".value"]:
			d.reviewEmbedded(field+".value", row.Value, detected[field+".value"])
		default:
			d.reviewLiteral(field+".value", at.List, *row, secrets)
		}
	}
}

// reviewEmbedded looks at text that cannot simply be swapped for a secret.
func (d *draft) reviewEmbedded(field, text string, isDetected bool) {
	if d.pending[field] {
		text = placeholderPattern.ReplaceAllString(text, "")
	}
	switch {
	case examplePattern.MatchString(text):
		d.notef(field, notePlaceholder, "This looks like an example. Replace it with the real value.")
	case isDetected:
		d.notef(field, noteCredential,
			"This seems to hold a credential, and anyone who can see the server can read it. "+
				"Move it to a stored secret, which an env or header row can name.")
	}
}

func (d *draft) reviewLiteral(field string, list model.RowList, row model.Row, secrets *namer) {
	prefix := ""
	if list == model.HeaderRows {
		prefix = credential.SchemeOf(row.Value)
	}
	switch text := row.Value[len(prefix):]; {
	case strings.TrimSpace(text) == "":
	case examplePattern.MatchString(text):
		d.notef(field, notePlaceholder,
			"The value of %.80s looks like an example. "+
				"Replace it with the real one, a host variable or a stored secret.", row.Name)
	case credential.Detect(row.Name, row.Value) != credential.Unlikely:
		secret := secrets.distinct(cmp.Or(model.Fold(slug(secretStem(d.Server.Name, row.Name), "_")), "secret"))
		d.Credentials = append(d.Credentials, model.ImportedCredential{
			List: list, Slot: row.Name, Secret: secret, Prefix: prefix,
		})
		d.notef(field, noteCredential,
			"%.80s looks like a credential, and anyone who can see the server can read it. "+
				"Keep it as the stored secret %s.", row.Name, secret)
	}
}

// secretStem avoids github_github_token.
func secretStem(server, slot string) string {
	if strings.HasPrefix(model.Fold(slot), model.Fold(server)+"_") {
		return slot
	}
	return server + "_" + slot
}
