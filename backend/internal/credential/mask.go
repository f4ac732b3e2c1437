package credential

import "loadout/internal/model"

// Mask returns a copy of a definition without its literal credentials, for records that outlive it.
func Mask(d model.Definition) model.Definition {
	byField := map[string][]string{}
	for _, literal := range Literals(&d) {
		byField[literal.Field] = append(byField[literal.Field], literal.Value)
	}
	mask := func(field, text string) string { return hiding(byField[field]).Replace(text) }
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

// MaskSpec masks the spec of a server or a binding. Any other value has no literals, and is returned as it is.
func MaskSpec(spec any) any {
	switch spec := spec.(type) {
	case *model.ServerSpec:
		return MaskSpec(*spec)
	case *model.BindingSpec:
		return MaskSpec(*spec)
	case model.ServerSpec:
		spec.Definition = Mask(spec.Definition)
		return spec
	case model.BindingSpec:
		rows := Mask(*spec.Overlay.Definition())
		spec.Overlay = &model.Overlay{Env: rows.Env, Headers: rows.Headers, BearerTokenEnv: rows.BearerTokenEnv}
		return spec
	default:
		return spec
	}
}
