package credential

import (
	"maps"
	"slices"
	"strings"

	"loadout/internal/model"
)

// Unmask undoes Mask in an edited copy of a masked definition: each text that is still as Mask left it gets its
// original back. It returns the fields that stay masked. The original may be nil.
func Unmask(d, original *model.Definition) (stillMasked []string) {
	texts := slices.DeleteFunc(typedTexts(d), func(t typedText) bool { return !strings.Contains(t.text, Redacted) })
	if len(texts) == 0 {
		return nil
	}
	originals := map[[2]string][]string{}
	if original != nil {
		plain := typedTexts(original)
		for i, masked := range typedTexts(new(Mask(*original))) {
			key := [2]string{masked.place, masked.text}
			originals[key] = append(originals[key], plain[i].text)
		}
	}
	for _, masked := range texts {
		if key := [2]string{masked.place, masked.text}; len(originals[key]) > 0 {
			masked.set(originals[key][0])
			originals[key] = originals[key][1:]
		} else {
			stillMasked = append(stillMasked, masked.field)
		}
	}
	return stillMasked
}

func typedTexts(d *model.Definition) (texts []typedText) {
	add := func(field, place string, text *string) {
		if *text != "" {
			texts = append(texts, typedText{field, place, *text, setter(text)})
		}
	}
	add("command", "command", &d.Command)
	add("url", "url", &d.URL)
	add("cwd", "cwd", &d.Cwd)
	previous := ""
	for i, arg := range d.Args {
		add(model.Index("args", i), "args after "+previous, &d.Args[i])
		previous = arg
	}
	for field, row := range d.Rows() {
		if path, place := field.String(), string(field.List)+" "+row.Name; !field.List.IsSingle() {
			add(path+".value", place+".value", &row.Value)
			add(path+".default", place+".default", &row.Default)
			add(path+".prefix", place+".prefix", &row.Prefix)
			add(path+".suffix", place+".suffix", &row.Suffix)
		}
	}
	if d.OAuth != nil {
		for _, name := range slices.Sorted(maps.Keys(d.OAuth.Params)) {
			set := func(text string) { d.OAuth.Params[name] = text }
			texts = append(texts, typedText{paramPrefix + name, paramPrefix + name, d.OAuth.Params[name], set})
		}
	}
	return texts
}
