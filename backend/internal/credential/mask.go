package credential

import (
	"slices"
	"strings"

	"loadout/internal/model"
)

// replaced stands for a literal credential that has taken the place of another, so that the two do not look alike.
const replaced = "[redacted, changed]"

// Mask returns a copy of a definition without its literal credentials, for records that outlive it.
func Mask(d model.Definition) model.Definition { return maskAfter(d, nil) }

// maskAfter is Mask for a definition whose earlier version had some literals.
func maskAfter(d model.Definition, earlier []Literal) model.Definition {
	// A row is known by its name, since rows move.
	placeOf := func(literal Literal) string {
		if list, _, _ := strings.Cut(literal.Field, "["); strings.HasSuffix(literal.Field, ".value") {
			return list + " " + literal.Name
		}
		return literal.Field
	}
	held := map[string][]string{}
	for _, literal := range earlier {
		held[placeOf(literal)] = append(held[placeOf(literal)], literal.Value)
	}
	byField, changed := map[string][]string{}, map[string]bool{}
	for _, literal := range Literals(&d) {
		byField[literal.Field] = append(byField[literal.Field], literal.Value)
		if old := held[placeOf(literal)]; old != nil && !slices.Contains(old, literal.Value) {
			changed[literal.Field] = true
		}
	}
	mask := func(field, text string) string {
		if text = hiding(byField[field]).Replace(text); changed[field] {
			return strings.ReplaceAll(text, Redacted, replaced)
		}
		return text
	}
	d = d.Clone()
	d.URL = mask("url", d.URL)
	for i, arg := range d.Args {
		d.Args[i] = mask(model.Index("args", i), arg)
	}
	for field, row := range d.Rows() {
		row.Value = mask(field.String()+".value", row.Value)
	}
	return d
}

// MaskApproval masks an approval, which may be nil. It is shown beside a later definition, and the edit
// that led there may have been made to take a credential out.
func MaskApproval(approval *model.Approval) *model.Approval {
	if approval == nil {
		return nil
	}
	masked := *approval
	masked.Definition = Mask(approval.Definition)
	return &masked
}

// MaskSpecs masks two versions of the spec of a server or a binding, either of which may be nil.
// Any other value has no literals, and is returned as it is.
func MaskSpecs(before, after any) (maskedBefore, maskedAfter any) {
	var earlier []Literal
	before = maskSpec(before, func(d model.Definition) model.Definition {
		earlier = Literals(&d)
		return Mask(d)
	})
	return before, maskSpec(after, func(d model.Definition) model.Definition { return maskAfter(d, earlier) })
}

func maskSpec(spec any, mask func(model.Definition) model.Definition) any {
	switch spec := spec.(type) {
	case *model.ServerSpec:
		return maskSpec(*spec, mask)
	case *model.BindingSpec:
		return maskSpec(*spec, mask)
	case model.ServerSpec:
		spec.Definition = mask(spec.Definition)
		return spec
	case model.BindingSpec:
		rows := mask(*spec.Overlay.Definition())
		spec.Overlay = &model.Overlay{Env: rows.Env, Headers: rows.Headers, BearerTokenEnv: rows.BearerTokenEnv}
		return spec
	default:
		return spec
	}
}
