package model

import (
	"cmp"
)

// The sizes of a page.
const (
	DefaultPageSize = 100
	MaxPageSize     = 1000
	// MaxPageBytes is the memory past which a page of large items ends early.
	MaxPageBytes = 8 << 20
)

// PageQuery asks for one page of a list.
type PageQuery struct {
	// Limit is the most items to return: 100 by default, 1,000 at most. A page of large items has fewer.
	Limit int `form:"limit" json:"limit" validate:"optional"`
	// Cursor is the nextCursor of the page before.
	Cursor string `form:"cursor" json:"cursor" validate:"optional"`
	// Q keeps the items whose name or label contains this text, whatever its case.
	Q string `form:"q" json:"q" validate:"optional"`
}

// Size returns how many items the page may hold.
func (q PageQuery) Size() int { return cmp.Or(q.Limit, DefaultPageSize) }

// Validate lists what is wrong with the query.
func (q PageQuery) Validate() Faults {
	var faults Faults
	if q.Limit < 0 || q.Limit > MaxPageSize {
		faults.Addf("limit", "must be from 1 to %d", MaxPageSize)
	}
	faults.Text("cursor", q.Cursor, MaxDescriptionBytes)
	faults.Text("q", q.Q, MaxLabelBytes)
	return faults
}

// Page is one page of a list.
type Page[T any] struct {
	Items []T `json:"items"`
	// NextCursor fetches the next page. It is absent only on the last. A page before that may be short, or empty.
	NextCursor string `json:"nextCursor,omitempty"`
	// Unknown lists the filters whose value names nothing that you can see. Only an empty first page has it.
	Unknown []FieldError `json:"unknown,omitempty"`
}

// IsVoid reports whether the page, which answers a query, shows that the whole list is empty.
func (p Page[T]) IsVoid(query PageQuery) bool {
	return len(p.Items) == 0 && p.NextCursor == "" && query.Cursor == ""
}

// Fitting returns how many of the items fit in MaxPageBytes, which is at least one, and whether that is all of them.
func (p Page[T]) Fitting() (count int, all bool) {
	size := 0
	for i := range p.Items {
		if size += SizeOf(&p.Items[i]); size > MaxPageBytes && i > 0 {
			return i, false
		}
	}
	return len(p.Items), true
}

// PageOf makes a page from the ordered items that follow the cursor. One item more than fits signals another page.
func PageOf[T any](items []T, query PageQuery, cursor func(T) string) Page[T] {
	if len(items) <= query.Size() {
		return Page[T]{Items: items}
	}
	items = items[:query.Size()]
	return Page[T]{Items: items, NextCursor: cursor(items[len(items)-1])}
}

// MapPage converts the items of a page.
func MapPage[T, U any](page Page[T], convert func(T) U) Page[U] {
	items := make([]U, len(page.Items))
	for i, item := range page.Items {
		items[i] = convert(item)
	}
	return Page[U]{Items: items, NextCursor: page.NextCursor}
}
