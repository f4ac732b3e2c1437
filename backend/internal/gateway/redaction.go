package gateway

import (
	"net/http"
	"slices"
	"strings"
	"sync"

	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/wire"
)

// redaction is what a server must not repeat.
type redaction struct {
	conn *model.Connection
	// redactor hides the sensitive values, but for long access tokens, which would need a new one at each refresh.
	// It is a function because a redactor is costly to build, and most replies need none.
	redactor func() *strings.Replacer
	// long are the credentials that are hidden in every message, and not only in errors.
	long credential.Long
}

func newRedaction(conn *model.Connection) *redaction {
	return &redaction{conn, redactorOf(conn), credential.LongOf(conn.Credentials)}
}

func redactorOf(conn *model.Connection) func() *strings.Replacer {
	return sync.OnceValue(func() *strings.Replacer { return credential.Redactor(conn) })
}

// with returns a redaction that also hides some tokens.
func (r redaction) with(tokens []string) *redaction {
	r.long = r.long.With(tokens)
	if short := slices.DeleteFunc(slices.Clone(tokens), credential.IsLong); len(short) > 0 {
		r.conn = &model.Connection{URL: r.conn.URL, Sensitive: append(short, r.conn.Sensitive...)}
		r.redactor = redactorOf(r.conn)
	}
	return &r
}

// hides reports whether a text holds a sensitive value.
func (r *redaction) hides(text string) bool {
	return r.redactor().Replace(text) != text || r.long.In([]byte(text))
}

// text hides every sensitive value in a text that is not a message.
func (r *redaction) text(text string) string {
	return string(r.long.Hide([]byte(r.redactor().Replace(text))))
}

// definition hides every sensitive value in a tool's.
func (r *redaction) definition(tool []byte) []byte {
	return r.long.Hide(wire.Redact(tool, r.redactor()))
}

// catchUp comes before each event of a stream that no answer will end. It tells of requests that went through any
// replica, perhaps with a token that this one has not heard of yet.
func (c *call) catchUp() {
	bearer := c.route.credentials.expiring()
	if bearer == nil {
		return
	}
	if c.request.Method == http.MethodGet || slices.ContainsFunc(c.pending, wire.Request.IsSubscription) {
		bearer.source.CatchUp(c.ctx)
	}
}

// redaction is not kept by the call, since tokens change while a stream is open.
func (c *call) redaction() *redaction { return c.route.credentials.redaction(c.auth.token) }
