package model

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// ToolRule allows one tool, or all whose names start alike.
type ToolRule struct {
	// Name may end in *, unless there is a digest.
	Name string `json:"name" example:"search_issues"`
	// Digest, from a connection test, pins the tool's description, schemas, annotations and _meta.
	Digest string `json:"digest,omitempty"`
	// Arguments lists, for some top-level arguments, the values that a call must choose from: texts, which may end
	// in *, whole numbers, true and false.
	Arguments map[string][]any `json:"arguments,omitempty"`
}

// IsPattern reports whether the rule is for all tools that start with its name, less the star.
func (r ToolRule) IsPattern() bool { return r.Digest == "" && strings.HasSuffix(r.Name, "*") }

// ToolPin holds a tool to a digest.
type ToolPin struct{ Name, Digest string }

// ToolRules is one layer of rules: a server's, a binding's or a launch's.
type ToolRules struct {
	// Tools, unless empty, is an allow-list. A call must satisfy every rule that matches its tool.
	Tools []ToolRule `json:"tools,omitempty"`
	// DeniedTools are never offered. A name may end in *.
	DeniedTools []string `json:"deniedTools,omitempty" example:"delete_*"`
}

// IsEmpty reports whether the layer allows everything.
func (r ToolRules) IsEmpty() bool { return len(r.Tools)+len(r.DeniedTools) == 0 }

// Bytes returns about the least that the layer takes as JSON.
func (r ToolRules) Bytes() (size int) {
	for _, rule := range r.Tools {
		size += len(`{"name":""}`) + len(rule.Name) + len(rule.Digest)
		for name, values := range rule.Arguments {
			size += len(name)
			for _, value := range values {
				text, _ := value.(string)
				size += len(text) + len(`0,`)
			}
		}
	}
	for _, pattern := range r.DeniedTools {
		size += len(pattern)
	}
	return size
}

// maxWholeNumber is the largest that every JSON parser reads exactly.
const maxWholeNumber = 1<<53 - 1

// ArgumentValue reads a value that was typed without quotes: as true, false or a whole number if it is spelt as JSON
// spells one, and otherwise as text.
func ArgumentValue(text string) any {
	if text == "true" || text == "false" {
		return text == "true"
	}
	number, _ := strconv.ParseInt(text, 10, 64)
	if strconv.FormatInt(number, 10) == text && math.Abs(float64(number)) <= maxWholeNumber {
		return float64(number)
	}
	return text
}

// ArgumentText is the reverse of ArgumentValue.
func ArgumentText(value any) string {
	switch value := value.(type) {
	case bool:
		return strconv.FormatBool(value)
	case float64:
		return strconv.FormatInt(int64(value), 10)
	}
	text, _ := value.(string)
	return text
}

// toolRules checks a layer whose fields are under a prefix.
func (f *Faults) toolRules(prefix string, layer ToolRules) {
	if f.Count(prefix+"tools", len(layer.Tools), MaxTools) {
		seen, patternValues := make(map[string]bool, len(layer.Tools)), 0
		for i, tool := range layer.Tools {
			field := Index(prefix+"tools", i)
			f.Text(field+".name", tool.Name, MaxLabelBytes)
			if tool.Name == "" || seen[tool.Name] {
				f.Addf(field+".name", "must name a tool, once")
			}
			seen[tool.Name] = true
			if tool.Digest != "" && !pinPattern.MatchString(tool.Digest) {
				f.Addf(field+".digest", "must be a tool's digest from a connection test")
			}
			f.arguments(field+".arguments", tool.Arguments)
			for _, values := range tool.Arguments {
				if tool.IsPattern() {
					patternValues += len(values)
				}
			}
		}
		// These count once more for each tool that they cover.
		if patternValues > MaxPatternValues {
			f.Addf(prefix+"tools", "the rules whose names end in * list %d values; the limit is %d",
				patternValues, MaxPatternValues)
		}
	}
	if f.Count(prefix+"deniedTools", len(layer.DeniedTools), MaxTools) {
		for i, pattern := range layer.DeniedTools {
			field := Index(prefix+"deniedTools", i)
			f.Text(field, pattern, MaxLabelBytes)
			if pattern == "" || strings.Contains(strings.TrimSuffix(pattern, "*"), "*") {
				f.Addf(field, "must be a tool's name, or the start of one and then *")
			}
		}
	}
}

func (f *Faults) arguments(field string, arguments map[string][]any) {
	if len(arguments) == 0 || !f.Count(field, len(arguments), MaxRuleArguments) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if name == "" || len(name) > MaxLabelBytes || !IsText(name) {
			f.Addf(field, "each argument needs a name, of at most %d bytes of text", MaxLabelBytes)
			continue
		}
		field, values := field+"."+name, arguments[name]
		if len(values) == 0 {
			f.Addf(field, "must list at least one value; to forbid the tool, deny it")
		}
		if f.Count(field, len(values), MaxArgumentValues) {
			for i, value := range values {
				f.argumentValue(Index(field, i), value)
			}
		}
	}
}

func (f *Faults) argumentValue(field string, value any) {
	switch value := value.(type) {
	case bool:
	case string:
		f.Text(field, value, MaxPathBytes)
	default:
		if number, ok := value.(float64); !ok || number != math.Trunc(number) || math.Abs(number) > maxWholeNumber {
			f.Addf(field, "must be text, a whole number, true or false")
		}
	}
}

// Enforceable checks that a layer, whose fields are under a prefix, is for a server that the gateway stands before.
func (f *Faults) Enforceable(prefix string, layer ToolRules, delivery Delivery) {
	if delivery != Direct {
		return
	}
	if len(layer.Tools) > 0 {
		f.Addf(prefix+"tools", "only the gateway can enforce an allow-list, and this server is delivered directly")
	}
	if len(layer.DeniedTools) > 0 {
		f.Addf(prefix+"deniedTools", "only the gateway can deny tools, and this server is delivered directly")
	}
}

func (f *Faults) limits(limits map[string]ToolRules) {
	if len(limits) == 0 || !f.Count("limits", len(limits), MaxRefs) {
		return
	}
	seen := make(map[string]bool, len(limits))
	for _, ref := range slices.Sorted(maps.Keys(limits)) {
		switch field := "limits." + ref; {
		case !IsName(ref):
			f.Name("limits", ref)
		case seen[Fold(ref)]:
			f.Addf(field, "is given twice, in different letter case")
		case limits[ref].IsEmpty():
			f.Addf(field, `would limit nothing; give it tools, or deniedTools, where "*" denies all`)
		default:
			f.toolRules(field+".", limits[ref])
		}
		seen[Fold(ref)] = true
	}
}

// RulesTrial asks what some layers of rules make of some tools.
type RulesTrial struct {
	// Layers are at most three: a server's, a binding's and a launch's.
	Layers []ToolRules `json:"layers"`
	Tools  []TriedTool `json:"tools"`
}

// TriedTool is a tool as its server lists it.
type TriedTool struct {
	Name string `json:"name" example:"create_pull_request"`
	// InputSchema says which arguments the tool takes. Without it, the tool is assumed to take those of the rules.
	InputSchema json.RawMessage `json:"inputSchema,omitempty" swaggertype:"object"`
	// Digest and OlderDigests are those of a connection test. Without them, the tool's pins are assumed to hold.
	Digest       *string  `json:"digest,omitempty"`
	OlderDigests []string `json:"olderDigests,omitempty"`
}

// Matches reports whether a pin holds for the tool. None does for an empty digest: that tool can be read in two ways.
func (t TriedTool) Matches(pin string) bool {
	return t.Digest == nil || pin == *t.Digest || slices.Contains(t.OlderDigests, pin)
}

// Validate lists what is wrong with the request.
func (t *RulesTrial) Validate() Faults {
	const maxLayers = 3
	var faults Faults
	faults.Count("tools", len(t.Tools), MaxTools)
	if faults.Count("layers", len(t.Layers), maxLayers) {
		for i, layer := range t.Layers {
			faults.toolRules(Index("layers", i)+".", layer)
		}
	}
	return faults
}

// ToolVerdict is what rules make of one tool.
type ToolVerdict struct {
	Name    string `json:"name" example:"create_pull_request"`
	Allowed bool   `json:"allowed"`
	// Reason says why it is not, as the rest of a sentence that starts with the tool.
	Reason string `json:"reason,omitempty" example:"is among its denied tools"`
	// Pinned says that some layer pins the tool, and Changed that such a pin no longer holds.
	Pinned  bool `json:"pinned,omitempty"`
	Changed bool `json:"changed,omitempty"`
	// Arguments has the values that all the layers together allow.
	Arguments map[string][]any `json:"arguments,omitempty"`
}
