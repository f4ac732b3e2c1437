package api

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/gin-gonic/gin"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/tasks"
)

// request is one call of the API.
type request struct {
	*gin.Context
	ctx     context.Context
	options access.Request
	// caller is nil on a public route, and when a task's token was sent.
	caller    *access.Caller
	taskToken string
}

// handler returns the reply's body, or nil for none.
type handler func(*request) (any, error)

// audience is the set of credentials that a route takes.
type audience int

const (
	public audience = 0
	users  audience = 1 << iota
	taskTokens
	// launchers are users whom the launch itself checks against the latest changes, as it stores the task.
	launchers
)

const sessionCookie = "loadout_session"

// serve adapts a handler to Gin. status is that of a successful reply.
func (a *api) serve(who audience, status int, handle handler) gin.HandlerFunc {
	return func(c *gin.Context) {
		began := time.Now()
		r := &request{Context: c, ctx: c.Request.Context(), options: access.Request{ID: rand.Text(), IfMatch: c.GetHeader("If-Match")}}
		body, err := a.run(r, who, handle)
		if err == nil {
			err = r.reply(status, body)
		}
		if err != nil {
			r.replyProblem(err)
		}
		a.logRequest(r, time.Since(began), err)
	}
}

func (a *api) run(r *request, who audience, handle handler) (body any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if a.sameOrigin.Check(r.Request) != nil {
		return nil, model.Errorf(model.KindForbidden, "cross_origin", "A page on another origin may not make changes. If this is Loadout's own address, set LOADOUT_PUBLIC_URL to it.")
	}
	if err := r.checkURL(who); err != nil {
		return nil, err
	}
	if err := a.authenticate(r, who); err != nil {
		return nil, err
	}
	return handle(r)
}

func (a *api) authenticate(r *request, who audience) (err error) {
	if who == public {
		return nil
	}
	secret := r.credential()
	if who&taskTokens != 0 && tasks.IsToken(secret) {
		r.taskToken = secret
		return nil
	}
	if who == launchers {
		r.caller, err = a.Access.Recall(r.ctx, secret, r.options)
		return err
	}
	if r.caller, err = a.Access.Authenticate(r.ctx, secret, r.options); err == nil && who&users == 0 {
		return model.Errorf(model.KindForbidden, "task_token_required", "This takes the token that the task's launch returned, not a user's credential.")
	}
	return err
}

// credential returns the bearer token or, if no Authorization header was sent, the cookie.
func (r *request) credential() string {
	header := r.GetHeader("Authorization")
	if header == "" {
		secret, _ := r.Cookie(sessionCookie)
		return secret
	}
	secret, _ := access.BearerToken(header)
	return secret
}

// logRequest never logs a query or a body. Successes are in the audit log, so here they are only for debugging.
func (a *api) logRequest(r *request, took time.Duration, err error) {
	level := slog.LevelDebug
	if r.Writer.Status() >= http.StatusInternalServerError {
		level = slog.LevelError
	} else if err != nil {
		level = slog.LevelInfo
	}
	if !a.Log.Enabled(r.ctx, level) {
		return
	}
	attributes := []any{"requestId", r.options.ID, "method", r.Request.Method, "route", r.FullPath(), "status", r.Writer.Status(), "took", took}
	if r.caller != nil {
		attributes = append(attributes, "user", r.caller.User.Email)
	}
	if level == slog.LevelError {
		attributes = append(attributes, "error", err)
	} else if err != nil {
		attributes = append(attributes, "code", problemOf(err).Code)
	}
	a.Log.Log(r.ctx, level, "request", attributes...)
}

func (r *request) project() string { return r.Param("project") }

func (r *request) place() model.Place {
	return model.Place{Project: r.project(), Environment: r.Param("environment")}
}

// home returns the collection of servers that the path names.
func (r *request) home() model.Home {
	home := model.Home{Project: r.project(), Environment: r.Param("environment"), Package: r.Param("package"), Version: r.Param("version")}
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
