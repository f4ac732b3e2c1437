package configfile

import (
	"reflect"
	"slices"

	"loadout/internal/model"
)

// choices holds the values of the types that have only a few.
var choices = map[reflect.Type]any{
	reflect.TypeFor[model.Agent]():      model.Agents,
	reflect.TypeFor[model.Transport]():  []model.Transport{model.HTTP, model.SSE, model.Stdio},
	reflect.TypeFor[model.Delivery]():   []model.Delivery{model.ViaGateway, model.Direct},
	reflect.TypeFor[model.Scope]():      []model.Scope{model.ProjectScope, model.PlatformScope, model.PackageScope},
	reflect.TypeFor[model.SecretType](): []model.SecretType{model.ValueSecret, model.FileSecret},
	reflect.TypeFor[model.Purpose]():    []model.Purpose{model.ForTasks, model.ForBuild},
	reflect.TypeFor[model.OAuthAccount](): []model.OAuthAccount{
		model.PersonalAccount, model.SharedAccount, model.ClientAccount,
	},
}

// requiredKeys are needed in every mapping that may have them.
var requiredKeys = []string{"name", "ref", "version", "scope", "agent"}

type object = map[string]any

// Schema returns the JSON Schema with which an editor checks a file. Draft 7 is the newest that they all know.
func Schema() map[string]any {
	schema := schemaOf(reflect.TypeFor[model.Configuration]())
	schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", "Loadout configuration"
	schema["patternProperties"] = object{"^" + extensionPrefix: object{}}
	schema["properties"].(object)["platform"] = object{"enum": []bool{true}}
	schema["oneOf"] = []object{kindOfFile("project", false), kindOfFile("platform", true)}
	return schema
}

// kindOfFile requires a key, and forbids those that only the other kind of file has.
func kindOfFile(key string, isPlatform bool) object {
	var forbidden []object
	for _, f := range fieldsOf(reflect.TypeFor[model.Configuration]()) {
		if !mayHave(isPlatform, f.key) {
			forbidden = append(forbidden, object{"required": []string{f.key}})
		}
	}
	return object{"required": []string{key}, "not": object{"anyOf": forbidden}}
}

func schemaOf(t reflect.Type) object {
	if values, ok := choices[t]; ok {
		return object{"enum": values}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.Bool:
		return object{"type": "boolean"}
	case reflect.Int:
		return object{"type": "integer"}
	case reflect.Slice:
		return object{"type": "array", "items": schemaOf(t.Elem())}
	case reflect.Map:
		return object{"type": "object", "additionalProperties": schemaOf(t.Elem())}
	case reflect.Struct:
		properties, required := object{}, []string{}
		for _, f := range fieldsOf(t) {
			if properties[f.key] = schemaOf(f.typ); slices.Contains(requiredKeys, f.key) {
				required = append(required, f.key)
			}
		}
		schema := object{
			"type": "object", "properties": properties, "required": required, "additionalProperties": false,
		}
		if t == toolRuleType {
			schema["type"] = []string{"object", "string"}
		}
		return schema
	default:
		return object{"type": []string{"string", "number", "boolean"}} // Any scalar is read as it was typed.
	}
}
