package api

import (
	"context"
	"net/url"

	"github.com/gin-gonic/gin"

	"loadout/internal/access"
	"loadout/internal/budget"
	"loadout/internal/inbound"
	"loadout/internal/model"
)

// request is one call of the API.
type request struct {
	*gin.Context
	ctx     context.Context
	options access.Request
	route   *route
	gate    *access.Service
	api     *api
	// query is nil if the URL has none.
	query url.Values
	// caller is nil on a public route, and when a task's token or an ended exchanged one was sent.
	caller                   *access.Caller
	taskToken, endedExchange string
	// effects are those of the change that the request made, if it has any.
	effects *model.Effects
	// body points to what the route's body was decoded into.
	body any

	conn *inbound.Conn
	// bodyLoan is nil unless the body is large, and account on a public route.
	bodyLoan *budget.Loan
	account  *budget.Account
	// pageSize, unless 0, is how many items of a list turned out to fit in a page.
	pageSize int
}

func (r *request) project() string { return r.Param("project") }

func (r *request) place() model.Place {
	return model.Place{Project: r.project(), Environment: r.Param("environment")}
}

// home returns the collection of servers that the path names.
func (r *request) home() model.Home {
	home := model.Home{
		Project:     r.project(),
		Environment: r.Param("environment"),
		Package:     r.Param("package"),
		Version:     r.Param("version"),
	}
	switch {
	case home.Environment != "":
		home.Scope = model.EnvironmentScope
	case home.Project != "":
		home.Scope = model.ProjectScope
	case home.Package != "":
		home.Scope = model.PackageScope
	default:
		home.Scope = model.PlatformScope
	}
	return home
}
