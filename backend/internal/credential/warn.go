package credential

import (
	"fmt"
	"slices"

	"loadout/internal/model"
)

// Warnings returns the advice that follows from the definition alone.
func Warnings(d *model.Definition) []model.Warning {
	const (
		readable = "%s looks like a credential, and anyone who can see this server can read it. " +
			"Use a reference instead."
		unspaced = "The prefix is used exactly as typed, with no space after it. You probably want %q."
	)
	var warnings []model.Warning
	for _, literal := range Literals(d) {
		warnings = append(warnings, model.Warning{
			Field: literal.Field, Code: model.WarnLiteralCredential, Message: fmt.Sprintf(readable, literal.Name),
		})
	}
	for field, row := range d.Rows() {
		if slices.Contains(schemes, model.Fold(row.Prefix)) {
			warnings = append(warnings, model.Warning{
				Field:   field.String() + ".prefix",
				Code:    model.WarnPrefixSpacing,
				Message: fmt.Sprintf(unspaced, row.Prefix+" "),
			})
		}
	}
	return warnings
}
