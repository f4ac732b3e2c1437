package importer

import (
	"strings"

	"loadout/internal/credential"
	"loadout/internal/model"
)

// reviewCredentials notes the credentials and the examples that saving would take out of the server.
func (d *draft) reviewCredentials(secrets *namer) {
	entry := &model.ImportEntry{Server: d.Server, Prompts: d.Prompts}
	found := extract(entry, func(model.ImportValue) bool { return true })
	for _, value := range found.values {
		switch value.Source {
		case model.FromExample:
			if !d.pending[value.Field] {
				d.notef(value.Field, notePlaceholder,
					"%.80s looks like an example. Unless it is replaced, it becomes a secret that waits for its value.",
					value.Name)
			}
		case model.FromLiteral:
			d.notef(value.Field, noteCredential,
				"%.80s looks like a credential, so it is not saved as it is typed.", value.Name)
			d.offer(value, secrets)
		case model.FromVariable:
		}
	}
}

// offer lists a credential that is the whole of a row, for programs that save each server by themselves.
func (d *draft) offer(value *extracted, secrets *namer) {
	isOffered := value.row.List == model.HeaderRows || value.row.List == model.EnvRows
	if !isOffered || value.Field != value.row.String()+".value" || d.pending[value.Field] {
		return
	}
	offer := model.ImportedCredential{
		List: value.row.List, Slot: value.slot, Secret: secrets.distinct(secretStem(d.Server.Name, value.slot)),
	}
	if offer.List == model.HeaderRows {
		offer.Prefix = credential.SchemeOf(d.Server.Headers[value.row.Index].Value)
	}
	d.Credentials = append(d.Credentials, offer)
}

var longPlaceholder = lazyRegexp(`\$\{(?:env:)?([\w-]{20,})\}`)

// unwrapCredentials is for a token that was pasted over the name in ${NAME}. As a name, it would be saved in clear.
func unwrapCredentials(text string) string {
	if !strings.Contains(text, "${") {
		return text
	}
	return longPlaceholder().ReplaceAllStringFunc(text, func(placeholder string) string {
		name := longPlaceholder().FindStringSubmatch(placeholder)[1]
		if credential.Detect("", name) == credential.Likely {
			return name
		}
		return placeholder
	})
}
