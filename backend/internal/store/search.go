package store

import (
	"regexp"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"loadout/internal/model"
)

var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// contains returns the condition that an expression holds a text, whatever its case. The pattern spells out each
// letter's cases, since SQLite knows only those of A to Z, and so does PostgreSQL in some locales.
func (db *database) contains(expression, text string) clause.Expr {
	var pattern strings.Builder
	for _, r := range text {
		cases := model.Cases(r)
		switch {
		case db.postgres:
			quoted := mapped(cases, func(r rune) string { return regexp.QuoteMeta(string(r)) })
			pattern.WriteString("(?:" + strings.Join(quoted, "|") + ")")
		case len(cases) > 1 || strings.ContainsRune("*?[", r):
			pattern.WriteString("[" + string(cases) + "]")
		default:
			pattern.WriteRune(r)
		}
	}
	if db.postgres {
		return gorm.Expr("("+expression+") ~ ?", pattern.String())
	}
	return gorm.Expr("("+expression+") GLOB ?", "*"+pattern.String()+"*")
}
