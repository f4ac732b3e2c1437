package importer

import (
	"cmp"
	"slices"
	"strings"

	"loadout/internal/credential"
	"loadout/internal/model"
)

// extraction is a server without the values that do not belong in a definition: credentials, examples, and the
// variables that are each person's own. Their rows are left for Plan to fill in.
type extraction struct {
	spec   model.ServerSpec
	values []*extracted

	prompts []model.ImportPrompt
	// hidden holds the IDs of the rows that are said to be credentials.
	hidden []string
	keeps  func(model.ImportValue) bool
	// spans holds the credentials of each field, as the server came.
	spans map[string][]credential.Span
	// script is the field of the argument that is code, if one is.
	script string
	// names is nil until rowNames has made it.
	names *namer
}

// extracted is one such value.
type extracted struct {
	model.ImportValue
	// row is where a reference takes its place, under the name slot.
	row  model.RowField
	slot string
	// text is the credential, if the source is a literal.
	text        string
	description string
	// variable is the one whose default it is, and joined the one that it stands beside in a row.
	variable, joined string
	// obstacle, if set, says why no reference can take its place.
	obstacle string
}

// extract takes the values out of a copy of a server, but for those that are to be kept.
// The preview and the save both use it, so a server is judged as it is at that moment, however it was edited.
func extract(entry *model.ImportEntry, keeps func(model.ImportValue) bool) *extraction {
	spec := entry.Server
	spec.Definition = spec.Clone()
	spec.Normalize()
	e := &extraction{spec: spec, prompts: entry.Prompts, hidden: entry.Hide, keeps: keeps}
	e.fromClientSecret()
	if max(len(spec.Env), len(spec.Headers), len(spec.Variables)) > model.MaxRows || len(spec.Args) > model.MaxArgs {
		return e // It will be refused, and need not be searched first.
	}
	e.script = model.Index("args", model.ScriptArg(spec.Command, spec.Args))
	e.spans = credential.Spans(&e.spec.Definition)
	for at, row := range e.spec.Rows() {
		if at.List != model.ClientSecretRow {
			e.fromRow(at, row)
		}
	}
	e.fromBearerToken()
	e.fromOAuthParams()
	e.fromTexts()
	return e
}

// take records a value, and reports whether the definition is to change for it.
func (e *extraction) take(value extracted) bool {
	value.ID = value.Field
	if value.obstacle == "" {
		value.ID = value.row.List.ValueID(value.slot)
	}
	value.Kept = value.Kept || e.keeps(value.ImportValue)
	e.values = append(e.values, &value)
	return !value.Kept && value.obstacle == ""
}

// cannotTake records the credential of a field in which no reference can stand.
func (e *extraction) cannotTake(field, name, obstacle string) {
	e.take(extracted{
		ImportValue: model.ImportValue{Field: field, Name: name, Source: model.FromLiteral}, obstacle: obstacle,
	})
}

func (e *extraction) fromRow(at model.RowField, row *model.Row) {
	value := extracted{
		ImportValue: model.ImportValue{Field: at.String() + ".value", Name: row.Name, Optional: row.MayBeUnset()},
		row:         at, slot: row.Name,
	}
	variable, isHost := row.HostVariable()
	switch affix := e.affixWithCredential(at, row); {
	case row.Value != "" && slices.Contains(e.hidden, at.List.ValueID(row.Name)):
		e.fromHidden(value, row)
	case affix != "" && isHost:
		value.Field, value.Source, value.joined = affix, model.FromLiteral, variable
		e.fromJoined(value, row)
	case affix != "":
		e.cannotTake(affix, row.Name, "a row holds one reference; put the whole value in the secret")
	case row.IsLiteral():
		e.fromLiteral(value, row)
	case row.Default != "" && !isExample(row.Default) &&
		max(credential.Detect(row.Name, row.Default), credential.Detect(variable, row.Default)) == credential.Likely:
		// A shared value is a secret's default, and is kept out of sight.
		value.Field, value.Source = at.String()+".default", model.FromLiteral
		value.text, value.variable = row.Default, variable
		if value.Optional = false; !isHost {
			e.cannotTake(value.Field, row.Name, "a default is no secret; make it the secret's shared value instead")
		} else if e.take(value) {
			row.Default = ""
		}
	case isHost && e.isPersonal(at.List, *row):
		if isExample(row.Default) {
			value.Optional = false
		}
		if e.take(e.asVariable(value, variable)) && isExample(row.Default) {
			row.Default = ""
		}
	case isHost && e.promptFor(variable) != nil:
		value.Kept = true // No host has it yet, so the user must be told to set it.
		e.take(e.asVariable(value, variable))
	}
}

// fromHidden takes a value as it is, even if it looks like an example or a host reference.
func (e *extraction) fromHidden(value extracted, row *model.Row) {
	scheme := schemeIn(value.row.List, row)
	value.Source, value.text = model.FromLiteral, row.Value[len(scheme):]
	if e.take(value) {
		*row = model.Row{Name: row.Name, Prefix: scheme}
	}
}

// schemeIn returns the start of a header's value that is no part of its credential.
func schemeIn(list model.RowList, row *model.Row) string {
	if list != model.HeaderRows {
		return ""
	}
	return credential.SchemeOf(row.Value)
}

// affixWithCredential returns the field of a row's prefix or suffix if that holds a credential, or else "".
func (e *extraction) affixWithCredential(at model.RowField, row *model.Row) string {
	for _, affix := range []model.Pair{{Name: ".prefix", Value: row.Prefix}, {Name: ".suffix", Value: row.Suffix}} {
		if affix.Value == "" {
			continue
		}
		if field := at.String() + affix.Name; slices.ContainsFunc(e.partsOf(field, affix.Value), part.isLiteral) {
			return field
		}
	}
	return ""
}

// fromJoined takes the whole of a row such as postgres://app:pw@${HOST}, which would need two references.
// Only the variable's default can complete it.
func (e *extraction) fromJoined(value extracted, row *model.Row) {
	if row.Default != "" && !isExample(row.Default) {
		value.text, value.Optional = row.Prefix+row.Default+row.Suffix, false
	} else {
		value.description = "It is the whole value of " + row.Name
	}
	if e.take(value) {
		*row = model.Row{Name: row.Name, Optional: value.Optional}
	}
}

// unfilled matches the placeholders of other clients that are still text.
var unfilled = lazyRegexp(`\$\{[^{}]*\}+|\{(?:env|file):[^{}]*\}`)

func (e *extraction) fromLiteral(value extracted, row *model.Row) {
	scheme := schemeIn(value.row.List, row)
	text := row.Value[len(scheme):]
	reference := model.Row{Name: row.Name, Prefix: scheme}
	parts := e.partsOf(value.Field, row.Value)
	hasCredential := slices.ContainsFunc(parts, part.isLiteral)
	isSuspect := hasCredential || credential.Detect(row.Name, row.Value) != credential.Unlikely
	switch {
	case strings.TrimSpace(text) == "":
		return
	case isSuspect && isExample(text):
		value.Source = model.FromExample
	case len(parts) == 1 && !hasCredential:
		value.Source = model.FromExample
		reference.Prefix, reference.Suffix = row.Value[:parts[0].Start], row.Value[parts[0].End:]
	case len(parts) > 1 && !hasCredential:
		value.Source, value.description = model.FromExample, "It looks like "+text
	case !isSuspect:
		return
	case !hasCredential && isOnlyPlaceholders(text):
		value.Source, value.description = model.FromExample, "The file had "+text
	default:
		value.Source, value.text = model.FromLiteral, text
	}
	if e.take(value) {
		*row = reference
	}
}

// isPersonal reports whether a host reference reads what is each person's own, rather than a fact of their machine.
func (e *extraction) isPersonal(list model.RowList, row model.Row) bool {
	variable, _ := row.HostVariable()
	switch {
	case !model.IsVariable(variable), variable == model.WorkspaceVariable, model.IsSteeringVariable(variable),
		!e.takesSecret(list, row.Name):
		return false
	case e.spec.Delivery == model.ViaGateway: // It would be read from Loadout's own environment.
		return true
	default:
		return e.promptFor(variable) != nil || credential.IsSuggestedBy(row)
	}
}

// takesSecret is false for a row that decides what runs, since trust covers only a secret's name.
// Nor does a folder, which a secret could not make absolute.
func (e *extraction) takesSecret(list model.RowList, slot string) bool {
	if list == model.VariableRows {
		return !model.HasPlaceholder(e.spec.Cwd, model.Row{Name: slot}) && !e.spec.ChoosesProgram(slot)
	}
	return list != model.EnvRows || !model.IsSteeringVariable(slot)
}

func (e *extraction) promptFor(variable string) *model.ImportPrompt {
	at := slices.IndexFunc(e.prompts, func(prompt model.ImportPrompt) bool { return prompt.Variable == variable })
	if at < 0 {
		return nil
	}
	return &e.prompts[at]
}

func (e *extraction) asVariable(value extracted, variable string) extracted {
	value.Name, value.Source = variable, model.FromVariable
	value.description = cmp.Or(e.promptFor(variable), &model.ImportPrompt{}).Description
	return value
}

func (e *extraction) fromBearerToken() {
	row := model.Row{Name: "Authorization", Value: e.spec.BearerTokenEnv, Prefix: "Bearer "}
	variable, isHost := row.HostVariable()
	if !isHost || !e.isPersonal(model.HeaderRows, row) {
		return
	}
	value := extracted{ImportValue: model.ImportValue{Field: "bearerTokenEnv"}}
	if e.takeIntoRow(e.asVariable(value, variable), model.HeaderRows, row) {
		e.spec.BearerTokenEnv = ""
	}
}

// takeIntoRow is take for a value that needs a new row.
func (e *extraction) takeIntoRow(value extracted, list model.RowList, row model.Row) bool {
	rows := e.spec.List(list)
	value.row, value.slot = model.RowField{List: list, Index: len(*rows)}, row.Name
	taken := e.take(value)
	if taken {
		*rows = append(*rows, row)
	}
	return taken
}
