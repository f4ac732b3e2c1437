package configfile

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"loadout/internal/model"
)

// Write returns a configuration as YAML, without what is nil, zero or empty text. It names the schema for editors on
// the second line, so that the first says what the file is.
func Write(configuration *model.Configuration, schemaURL string) (string, error) {
	var text strings.Builder
	dumper, err := yaml.NewDumper(&text, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1),
		yaml.WithQuotePreference(yaml.QuoteDouble))
	if err == nil {
		err = dumper.Dump(encode(reflect.ValueOf(configuration)))
	}
	if err == nil {
		err = dumper.Close()
	}
	if err != nil {
		return "", fmt.Errorf("write the configuration: %w", err)
	}
	first, rest, _ := strings.Cut(escapeHidden(text.String()), "\n")
	return first + "\n# yaml-language-server: $schema=" + schemaURL + "\n" + rest, nil
}

func encode(v reflect.Value) *yaml.Node {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return encode(v.Elem())
	case reflect.Float64:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: model.ArgumentText(v.Float())}
	case reflect.String:
		return encodeText(v.String())
	case reflect.Slice:
		return encodeList(v)
	case reflect.Map:
		mapping, keys := &yaml.Node{Kind: yaml.MappingNode}, v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			mapping.Content = append(mapping.Content, encode(key), encode(v.MapIndex(key)))
		}
		return mapping
	case reflect.Struct:
		mapping := &yaml.Node{Kind: yaml.MappingNode}
		for _, f := range fieldsOf(v.Type()) {
			if member := v.FieldByIndex(f.index); !isLeftOut(f.key, member) {
				key := &yaml.Node{Kind: yaml.ScalarNode, Value: f.key}
				mapping.Content = append(mapping.Content, key, encode(member))
			}
		}
		return mapping
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(v.Interface())}
	}
}

func isLeftOut(key string, v reflect.Value) bool {
	if v.Kind() == reflect.Slice || v.Kind() == reflect.Map {
		// A secret with no destinations differs from one whose destinations follow its servers.
		return v.IsNil() || v.Len() == 0 && key != "destinations"
	}
	return v.IsZero()
}

// encodeList keeps a short list of texts on one line. A longer one gets a line for each, which suits a review.
func encodeList(v reflect.Value) *yaml.Node {
	const maxInlineBytes = 60
	list, width := &yaml.Node{Kind: yaml.SequenceNode}, 0
	for i := range v.Len() {
		item := encode(v.Index(i))
		list.Content, width = append(list.Content, item), width+len(item.Value)+len(", ")
		if item.Style == yaml.LiteralStyle || strings.ContainsAny(item.Value, ":,[]{}?") {
			width += maxInlineBytes // In brackets it would need quotes.
		}
	}
	if v.Type().Elem().Kind() != reflect.Struct && width <= maxInlineBytes {
		list.Style = yaml.FlowStyle
	}
	return list
}

// notText matches what some version of YAML reads as a boolean, a number, a time or a merge.
var notText = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|<<|=|[-+]?[0-9.][0-9a-fox_.:+-]*)$`)

func encodeText(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	switch {
	case strings.ContainsFunc(text, isHidden) || notText.MatchString(text):
		node.Style = yaml.DoubleQuotedStyle
	case strings.HasPrefix(text, "-----BEGIN"):
		node.Style = yaml.LiteralStyle
	case strings.Contains(text, "\n"):
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

func isHidden(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }

// escapeHidden spells out what the emitter lets through but a reviewer would not see, such as a change of the text's
// direction. encodeText has put all of that in double quotes.
func escapeHidden(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if isHidden(r) {
			escaped.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
