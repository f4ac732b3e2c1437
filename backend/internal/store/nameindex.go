package store

import (
	"context"
	"index/suffixarray"
	"slices"
	"sort"
	"strings"

	"gorm.io/gorm"

	"loadout/internal/model"
)

// nameIndex finds text in the names of all users, teams, roles and projects. The two databases share no
// index for a search within a text, so a list asks here which names it need look at. It may hold some that are gone.
type nameIndex struct {
	text    *suffixarray.Index
	entries []indexedName
}

type indexedName struct {
	// column is the one in which a grant has the name.
	column, name string
	// end is where the entry's part of the text ends.
	end int
}

// fewMatches is as many names or grants as a search looks up by their keys. If more match, a page soon fills anyway.
const fewMatches = 500

func loadNameIndex(ctx context.Context, r Reader) (*nameIndex, error) {
	var (
		index               nameIndex
		text                []byte
		column, name, alias string
	)
	add := func() {
		text = append(text, model.FoldLetters(name+" "+alias+" ")...)
		index.entries = append(index.entries, indexedName{column, name, len(text)})
	}
	for _, role := range model.BuiltInRoles {
		column, name = "role", role.Name
		add()
	}
	err := each("read all names", r.query(ctx).Raw(`SELECT 'user_email', email, name FROM users
		UNION ALL SELECT 'team', name, '' FROM teams
		UNION ALL SELECT 'role', name, '' FROM roles
		UNION ALL SELECT 'project', name, '' FROM projects`), add, &column, &name, &alias)
	index.text = suffixarray.New(text)
	return &index, err
}

func (index *nameIndex) weight() int {
	const bytesPerLetter, bytesPerEntry = 6, 64
	return bytesPerLetter*len(index.text.Bytes()) + bytesPerEntry*len(index.entries)
}

// namesFor returns, by their column in grants, the names of which a row must have one to match a search.
// It returns nil if that would not narrow it down.
func (r Reader) namesFor(ctx context.Context, search string) (map[string][]string, error) {
	// A search can span the fields of a row, but no word of it can.
	word := slices.MaxFunc(strings.Split(search, " "), func(a, b string) int { return len(a) - len(b) })
	if word == "" {
		return nil, nil
	}
	index, err := r.store.names.Get(ctx, r, struct{}{}, loadNameIndex, namesTopic)
	if err != nil {
		return nil, err
	}
	offsets := index.text.Lookup([]byte(model.FoldLetters(word)), fewMatches+1)
	if len(offsets) > fewMatches {
		return nil, nil
	}
	names := map[string][]string{}
	for _, offset := range offsets {
		at := sort.Search(len(index.entries), func(i int) bool { return index.entries[i].end > offset })
		entry := index.entries[at]
		names[entry.column] = append(names[entry.column], entry.name)
	}
	return names, nil
}

// whereNamed narrows a query of users or projects to those that may match a search. key is the column that has their
// name, and inGrants the one that has it in a grant.
func (r Reader) whereNamed(db *gorm.DB, key, inGrants, search string) (*gorm.DB, error) {
	names, err := r.namesFor(db.Statement.Context, search)
	if names == nil {
		return db, err
	}
	return db.Where(key+" IN ?", names[inGrants]), nil
}

// whereGrantsNamed narrows a query of grants to those that may match a search.
func (r Reader) whereGrantsNamed(db *gorm.DB, search string) (*gorm.DB, error) {
	names, err := r.namesFor(db.Statement.Context, search)
	if names == nil {
		return db, err
	}
	var ids []string
	for column, values := range names {
		// The order keeps PostgreSQL to the column's index.
		having := r.query(db.Statement.Context).Table("grants").Where(column+" IN ?", values).Order(column)
		more, err := scan[string]("find grants by name", having.Select("id").Limit(fewMatches+1))
		if ids = append(ids, more...); err != nil || len(ids) > fewMatches {
			return db, err
		}
	}
	return db.Where("id IN ?", ids), nil
}
