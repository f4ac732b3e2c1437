package sso

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"regexp"
	"sync/atomic"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

const invalidGrant = "invalid_grant"

// tokenError is an error reply of the token endpoint. The rest of such a reply may quote a token or the client secret.
type tokenError struct {
	status int
	code   string
}

func (e *tokenError) Error() string {
	return fmt.Sprintf("the token endpoint answered %d %q", e.status, e.code)
}

var errorCode = regexp.MustCompile(`^[a-z_]{1,40}$`)

// asTokenError returns nil unless err is an error reply.
func asTokenError(err error) *tokenError {
	reply, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return nil
	}
	return &tokenError{reply.Response.StatusCode, errorCode.FindString(reply.ErrorCode)}
}

// isOutage reports whether the reply is the provider's trouble, or a proxy's.
func (e *tokenError) isOutage() bool {
	return e.status >= http.StatusInternalServerError || e.status == http.StatusTooManyRequests ||
		e.code == "server_error" || e.code == "temporarily_unavailable"
}

// refusalCode returns the code with which a working provider, having accepted the client, refused a request, or "".
func refusalCode(err error) string {
	reply, ok := errors.AsType[*tokenError](err)
	if !ok || reply.isOutage() || reply.code == "invalid_client" || reply.code == "unauthorized_client" ||
		reply.status == http.StatusUnauthorized && reply.code != invalidGrant {
		return ""
	}
	return reply.code
}

// grant sends one request to the token endpoint.
type grant func(context.Context, *oauth2.Config) (*oauth2.Token, error)

// requestTokens finds out by trial where the provider wants the client secret. So would oauth2, but it tries again
// after any failure, which uses a refresh token twice and reports only the second answer.
func (p *Provider) requestTokens(ctx context.Context, send grant) (reply *oauth2.Token, err error) {
	provider, err := p.discover(ctx)
	if err != nil {
		return nil, err
	}
	styles := []oauth2.AuthStyle{oauth2.AuthStyleInHeader, oauth2.AuthStyleInParams}
	if known := provider.authStyle.Load(); known != nil {
		styles = []oauth2.AuthStyle{*known}
	}
	client := provider.oauth
	for _, style := range styles {
		client.Endpoint.AuthStyle = style
		if reply, err = p.requestOnce(ctx, &client, send); err == nil {
			provider.authStyle.Store(&style)
		}
		if refusal, ok := errors.AsType[*tokenError](err); !ok || refusal.isOutage() || refusal.code == invalidGrant {
			break
		}
	}
	p.lastReplyLost.Store(errors.Is(err, ErrReplyLost))
	return reply, err
}

func (p *Provider) requestOnce(ctx context.Context, client *oauth2.Config, send grant) (*oauth2.Token, error) {
	var sent atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { sent.Store(true) }})
	reply, err := send(oidc.ClientContext(ctx, p.client), client)
	switch refusal := asTokenError(err); {
	case err == nil:
		return reply, nil
	case refusal != nil && refusal.status == http.StatusGatewayTimeout:
		return nil, fmt.Errorf("%w: %w", ErrReplyLost, refusal)
	case refusal != nil:
		return nil, refusal
	case sent.Load():
		return nil, fmt.Errorf("%w: %w", ErrReplyLost, err)
	default:
		return nil, fmt.Errorf("reach the token endpoint: %w", err)
	}
}

// probe redeems a made-up code, and returns how that failed.
func (p *Provider) probe(ctx context.Context) error {
	_, err := p.requestTokens(ctx, func(ctx context.Context, client *oauth2.Config) (*oauth2.Token, error) {
		return client.Exchange(ctx, rand.Text(), oauth2.VerifierOption(oauth2.GenerateVerifier()))
	})
	return err
}

// Ready fails unless people could sign in now: the provider is up, and accepts Loadout as its client.
func (p *Provider) Ready(ctx context.Context) error {
	if err := p.probe(ctx); refusalCode(err) == "" {
		return err
	}
	return nil
}
