package api

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"loadout/internal/access"
	"loadout/internal/inbound"
	"loadout/internal/model"
	"loadout/internal/tasks"
)

const (
	sessionCookie = "loadout_session"
	// maxHostBytes fits any domain name with a port. A task's configuration repeats the host for each server.
	maxHostBytes = 260
)

var (
	errCrossOrigin = model.Errorf(model.KindForbidden, "cross_origin",
		"A page on another origin may not make changes. "+
			"If this is Loadout's own address, set LOADOUT_PUBLIC_URL to it.")
	errTaskTokenRequired = model.Errorf(model.KindForbidden, "task_token_required",
		"This takes the token that the task's launch returned, not a user's credential.")
)

// serve adapts a route to Gin.
func (a *api) serve(rt route) gin.HandlerFunc {
	rt.parameters = parametersOf(rt.query)
	return func(c *gin.Context) {
		began := time.Now()
		r := &request{
			Context: c,
			ctx:     c.Request.Context(),
			options: access.Request{ID: rand.Text()},
			route:   &rt,
			conn:    inbound.From(c.Request.Context()),
			gate:    a.Access,
			api:     a,
		}
		defer r.release()
		err := a.run(r)
		if err != nil && !errors.Is(err, errReplyCut) {
			r.replyProblem(err)
		}
		a.logRequest(r, time.Since(began), err)
	}
}

// run answers a request, or returns why it does not.
func (a *api) run(r *request) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if a.sameOrigin.Check(r.Request) != nil {
		return errCrossOrigin
	}
	if len(r.Request.Host) > maxHostBytes {
		return malformed("The Host header is longer than the limit of %d bytes.", maxHostBytes)
	}
	if err := r.checkURL(); err != nil {
		return err
	}
	if err := a.authenticate(r); err != nil {
		return err
	}
	if err := r.bindBody(); err != nil {
		return err
	}
	if r.options.Idempotency != nil {
		return r.answerOnce()
	}
	return r.answer()
}

func (a *api) authenticate(r *request) (err error) {
	who := r.route.audience
	if who == public {
		return nil
	}
	secret := r.credential()
	if who&taskTokens != 0 && tasks.IsToken(secret) {
		r.taskToken = secret
		return nil
	}
	if who == launchers {
		r.caller, err = a.Access.AuthenticateCached(r.ctx, secret, r.options)
		return err
	}
	r.caller, err = a.Access.Authenticate(r.ctx, secret, r.options)
	if who&endedExchanges != 0 && errors.Is(err, access.ErrBadCredential) &&
		strings.HasPrefix(secret, model.ExchangedToken.Prefix()) {
		r.endedExchange = secret
		return nil
	}
	if err == nil && who&users == 0 {
		return errTaskTokenRequired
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
	attributes := []any{
		"requestId", r.options.ID,
		"method", r.Request.Method,
		"route", r.FullPath(),
		"status", r.Writer.Status(),
		"took", took,
	}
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
