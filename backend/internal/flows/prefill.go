package flows

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"loadout/internal/credential"
	"loadout/internal/model"
)

var notInVariable = regexp.MustCompile(`[^A-Z0-9_]`)

// Prefill makes a template of a platform server. Every literal becomes a host reference, so that
// a package that is shared carries none of this installation's values.
func Prefill(server model.ServerSpec) (model.ServerSpec, error) {
	server.Definition = server.Clone()
	server.Agents, server.Tools = slices.Clone(server.Agents), slices.Clone(server.Tools)
	// Whether this installation has switched the server on says nothing about the package.
	server.Enabled = nil

	taken := map[string]bool{}
	for _, name := range server.HostVariables() {
		taken[name] = true
	}
	for field, row := range server.Rows() {
		// An empty literal gives nothing away, and as a reference it could never be ready.
		if _, isReference := row.HostVariable(); isReference || row.Value == "" && row.Secret == "" {
			continue
		}
		stem := variableFor(field.List, row.Name)
		name := stem
		for n := 2; taken[name]; n++ {
			name = stem + "_" + strconv.Itoa(n)
		}
		taken[name] = true
		row.Value, row.Secret = model.HostPrefix+name, ""
	}

	var faults model.Faults
	for _, literal := range credential.Literals(&server.Definition) {
		faults.Addf(literal.Field, "%s looks like a credential, which a package must not carry; "+
			"move it to a header or env row of %s first", literal.Name, server.Name)
	}
	if err := faults.Err(); err != nil {
		return model.ServerSpec{}, err
	}
	return server, nil
}

func variableFor(list model.RowList, slot string) string {
	const maxStemBytes = 200
	name := slot[:min(len(slot), maxStemBytes)]
	if list == model.EnvRows {
		return name
	}
	name = notInVariable.ReplaceAllString(strings.ToUpper(name), "_")
	// A header called Path must not send the host's PATH.
	if !model.IsVariable(name) || model.IsSteeringVariable(name) {
		return "MCP_" + name
	}
	return name
}
