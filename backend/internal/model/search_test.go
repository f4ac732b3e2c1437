package model_test

import (
	"slices"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"

	"loadout/internal/model"
)

func TestTheDatabaseAndMemoryTakeTheSameCharactersForOne(t *testing.T) {
	for r := range rune(0x20000) {
		if unicode.Is(unicode.Cs, r) {
			continue
		}
		cases := model.Cases(r)
		if !slices.Contains(cases, r) || !slices.Contains(cases, unicode.ToUpper(r)) || !slices.Contains(cases, unicode.ToLower(r)) {
			t.Fatalf("%U has only %U", r, cases)
		}
		for _, other := range cases {
			if !(model.PageQuery{Q: string(r)}).Matcher()(string(other)) {
				t.Fatalf("%U does not match %U", r, other)
			}
		}
	}
	assert.Equal(t, []rune{'%'}, model.Cases('%'))
	assert.False(t, model.PageQuery{Q: "é"}.Matcher()("e"))
}
