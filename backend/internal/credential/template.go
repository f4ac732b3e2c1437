package credential

import (
	"path"
	"slices"
	"sort"
	"strings"

	"loadout/internal/model"
)

// Template is the texts of a definition in which variables stand.
type Template struct {
	URL  string
	Args []string
	Cwd  string
}

// Variable is a row of a definition's variables, and what it stands for.
type Variable struct {
	Row model.Row
	Filled
}

// maxFilledBytes bounds what the variables of one server add, since one value may stand in many places.
const maxFilledBytes = 1 << 20

// Fill puts each variable in its placeholders. A value is never searched for more of them.
// It fails with a *ValueError if one would make an argument a flag, or a path climb.
func (t Template) Fill(variables []Variable) (filled Template, err error) {
	if len(variables) == 0 {
		return t, nil
	}
	f := filler{variables: variables}
	for _, variable := range variables {
		f.rows = append(f.rows, variable.Row)
	}
	t = t.Without(f.leftOut())
	for _, arg := range t.Args {
		text, err := f.argument(arg)
		if err != nil {
			return Template{}, err
		}
		filled.Args = append(filled.Args, text)
	}
	if filled.Cwd, err = f.folder(t.Cwd); err != nil {
		return Template{}, err
	}
	if filled.URL, err = f.address(t.URL); err != nil {
		return Template{}, err
	}
	return filled, nil
}

// Without leaves out each argument and query parameter, and the cwd, in which one of the variables stands.
func (t Template) Without(variables []model.Row) Template {
	if len(variables) == 0 {
		return t
	}
	usesOne := func(text string) bool { return model.HasPlaceholder(text, variables...) }
	t.Args = slices.DeleteFunc(slices.Clone(t.Args), usesOne)
	if usesOne(t.Cwd) {
		t.Cwd = ""
	}
	if address := model.SplitURL(t.URL); usesOne(address.Query) {
		query := strings.Join(slices.DeleteFunc(strings.Split(address.Query[1:], "&"), usesOne), "&")
		t.URL = address.Origin + address.Path + strings.TrimSuffix("?"+query, "?") + address.Fragment
	}
	return t
}

// filler fills in the texts of one template.
type filler struct {
	variables []Variable
	rows      []model.Row
	added     int
}

func (f *filler) leftOut() (rows []model.Row) {
	for _, variable := range f.variables {
		if variable.LeftOut {
			rows = append(rows, variable.Row)
		}
	}
	return rows
}

// replace rewrites a text, with literal for the parts between placeholders and value for each placeholder.
func (f *filler) replace(text string, literal func(string) string, value func(*Variable) string) string {
	var out strings.Builder
	done := 0
	for found := range model.Placeholders(text, f.rows) {
		out.WriteString(literal(text[done:found.Start]))
		out.WriteString(value(f.variable(found)))
		done = found.End
	}
	return out.String() + literal(text[done:])
}

func (f *filler) variable(found model.Placeholder) *Variable {
	return &f.variables[model.IndexOfRow(f.rows, found.Name)]
}

func asTyped(text string) string { return text }

// A check compares a text as it is filled in with the same text holding plain words, and says what values did to it.
type check func(plain, filled string) (problem string)

// checked fills in a text with the values as they are.
func (f *filler) checked(text string, checks ...check) (string, error) {
	var used []*Variable
	for found := range model.Placeholders(text, f.rows) {
		used = append(used, f.variable(found))
		if f.added += len(f.variable(found).Text); f.added > maxFilledBytes {
			const problem = "would add more than 1 MiB to the server's definition"
			return "", &ValueError{Row: f.variable(found).Row, Problem: problem, Misplaced: true}
		}
	}
	if used == nil {
		return text, nil
	}
	// filledUpTo gives the first few of the variables their values.
	filledUpTo := func(count int) string {
		return f.replace(text, asTyped, func(variable *Variable) string {
			if count--; count < 0 {
				return "x"
			}
			return variable.Text
		})
	}
	plain, filled := filledUpTo(0), filledUpTo(len(used))
	for _, check := range checks {
		if problem := check(plain, filled); problem != "" {
			blamed := sort.Search(len(used)-1, func(i int) bool { return check(plain, filledUpTo(i+1)) != "" })
			return "", &ValueError{Row: used[blamed].Row, Problem: problem, Misplaced: true}
		}
	}
	return filled, nil
}

func (f *filler) argument(text string) (string, error) { return f.checked(text, becomesFlag, climbs) }

// folder lets only a host reference, such as env:HOME, take a relative cwd out of the task's folder.
// In a task the rows are bare, since the launch has judged them.
func (f *filler) folder(text string) (string, error) {
	filled, err := f.checked(text, climbs)
	if err != nil || path.IsAbs(text) || !path.IsAbs(filled) {
		return filled, err
	}
	for found := range model.Placeholders(text, f.rows) {
		variable := f.variable(found)
		if _, readsHost := variable.Row.HostVariable(); !readsHost && variable.Row != (model.Row{Name: found.Name}) {
			const problem = "would make cwd an absolute path, outside the task's folder"
			return "", &ValueError{Row: variable.Row, Problem: problem, Misplaced: true}
		}
		if variable.Text != "" {
			break
		}
	}
	return filled, nil
}

// address percent-encodes each value, so that it stays within its segment or parameter.
func (f *filler) address(text string) (string, error) {
	parts := model.SplitURL(text)
	for segment := range strings.SplitSeq(parts.Path, "/") {
		if _, err := f.checked(segment, climbs, vanishes); err != nil {
			return "", err
		}
	}
	if _, err := f.checked(parts.Query); err != nil {
		return "", err
	}
	encoded := func(variable *Variable) string { return percentEncoded(variable.Text) }
	filledPath, filledQuery := f.replace(parts.Path, asPath, encoded), f.replace(parts.Query, asTyped, encoded)
	return parts.Origin + filledPath + filledQuery + parts.Fragment, nil
}
