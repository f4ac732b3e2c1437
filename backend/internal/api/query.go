package api

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin/binding"

	"loadout/internal/model"
)

// checkURL refuses what no database can hold or no route means, and reads dryRun.
func (r *request) checkURL(who audience) error {
	address := r.Request.URL
	query, err := url.ParseQuery(address.RawQuery)
	text, _ := url.QueryUnescape(address.RawQuery) // ParseQuery meets any error first.
	if err != nil || !model.IsText(text) || !model.IsText(address.Path) {
		return model.Errorf(model.KindMalformed, "malformed", "The URL must be percent-encoded UTF-8, with no NUL character and no bare semicolon in its query.")
	}
	if strings.Contains(address.Path, "//") {
		// An empty name would make a route reach the scope above its own.
		return model.Errorf(model.KindNotFound, "no_route", "A name in the path is empty.")
	}
	if r.Request.Method == http.MethodGet {
		return nil
	}
	// A misspelled dryRun must not turn a trial into a change.
	var faults model.Faults
	for name := range query {
		if name == "dryRun" && who != public {
			if r.options.DryRun, err = strconv.ParseBool(r.Query(name)); err != nil {
				faults.Addf(name, "must be true or false")
			}
		} else if name != "environment" || !strings.HasSuffix(r.FullPath(), "/test") {
			faults.Addf(name, "is not a query parameter of this route")
		}
	}
	return faults.Err()
}

// bindQuery fills a struct from the query, and names each parameter that does not fit.
func (r *request) bindQuery(target any) error {
	var faults model.Faults
	query := r.Request.URL.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if binding.MapFormWithTag(target, url.Values{name: query[name]}, "form") != nil {
			faults.Addf(name, "is not a valid value for this parameter; see /openapi.json")
		}
	}
	return faults.Err()
}

// queried adapts a handler that takes query parameters.
func queried[Query any](handle func(*request, Query) (any, error)) handler {
	return func(r *request) (any, error) {
		var query Query
		if err := r.bindQuery(&query); err != nil {
			return nil, err
		}
		return handle(r, query)
	}
}

// paged adapts the handler of a list.
func paged(handle func(*request, model.PageQuery) (any, error)) handler {
	return queried(func(r *request, page model.PageQuery) (any, error) {
		if err := page.Validate().Err(); err != nil {
			return nil, err
		}
		return handle(r, page)
	})
}

// filtered adapts the handler of a list that has filters of its own.
func filtered[Filter any](handle func(*request, Filter, model.PageQuery) (any, error)) handler {
	return paged(func(r *request, page model.PageQuery) (any, error) {
		var filter Filter
		if err := r.bindQuery(&filter); err != nil {
			return nil, err
		}
		return handle(r, filter, page)
	})
}
