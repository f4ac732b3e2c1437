package model

// Warnings is what saving an unfinished form would warn of.
type Warnings struct {
	Warnings []Warning `json:"warnings"`
	// TrustMeans says what trusting a server would allow, where that is more than private addresses.
	TrustMeans string `json:"trustMeans,omitempty"`
}

// SizeFaults lists the limits on size that a definition is past, and nothing else that is wrong with it.
// path is what precedes its fields in the request.
func (d *Definition) SizeFaults(path string) Faults {
	var faults Faults
	faults.length(path+"command", d.Command, MaxLiteralBytes)
	faults.length(path+"cwd", d.Cwd, MaxLiteralBytes)
	faults.length(path+"url", d.URL, MaxLiteralBytes)
	faults.length(path+"bearerTokenEnv", d.BearerTokenEnv, MaxLiteralBytes)
	faults.Count(path+"args", len(d.Args), MaxArgs)
	faults.Count(path+string(EnvRows), len(d.Env), MaxRows)
	faults.Count(path+string(HeaderRows), len(d.Headers), MaxRows)
	faults.Count(path+string(VariableRows), len(d.Variables), MaxRows)
	if len(faults) > 0 {
		return faults
	}
	for i, arg := range d.Args {
		faults.length(Index(path+"args", i), arg, MaxLiteralBytes)
	}
	for field, row := range d.Rows() {
		at := path + field.String()
		faults.length(at+".name", row.Name, MaxLiteralBytes)
		faults.length(at+".value", row.Value, MaxLiteralBytes)
		faults.length(at+".default", row.Default, MaxLiteralBytes)
		faults.length(at+".secret", row.Secret, MaxNameBytes)
	}
	return faults
}

func (f *Faults) length(field, text string, maxBytes int) {
	if len(text) > maxBytes {
		f.Text(field, text, maxBytes)
	}
}
