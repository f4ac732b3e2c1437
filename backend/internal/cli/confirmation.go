package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync"

	"loadout/internal/client"
	"loadout/internal/model"
)

// savedConfirmation lets the commands of the next minutes manage. The server's clock ends it.
type savedConfirmation struct {
	LoginID string `json:"loginId"`
	Token   string `json:"token"`
}

// confirmation returns the token of the login's saved confirmation, or "".
func (l savedLogin) confirmation() string {
	var saved savedConfirmation
	if load(confirmationFile, &saved) != nil || saved.LoginID != l.TokenID {
		return ""
	}
	return saved.Token
}

// keep saves a confirmation, unless an agent that could read it may be running.
func (l savedLogin) keep(confirmation *model.Token, out printer) error {
	unlock, err := lockOutAgents()
	if errors.Is(err, errAgentsRun) {
		out.linef("An agent is running here, so no confirmation is saved: each command that manages asks for its own.")
		return nil
	} else if err != nil {
		out.linef("An agent could be running here unseen, so no confirmation is saved: %v", err)
		return nil
	}
	defer unlock()
	return save(confirmationFile, savedConfirmation{LoginID: l.TokenID, Token: confirmation.Token})
}

// confirmableLogin is the saved login as a client's credential. It gets a confirmation when a request needs one.
type confirmableLogin struct {
	prompt prompter

	mu           sync.Mutex
	login        savedLogin
	api          *client.Client
	confirmation string
	// hasAsked keeps one command from asking twice.
	hasAsked bool
}

// withLogin returns a client that acts as the saved login, which must be of its server.
func withLogin(api *client.Client, login savedLogin, prompt prompter) *client.Client {
	return api.WithRenewable(&confirmableLogin{
		login: login, api: api.WithToken(login.Token), prompt: prompt, confirmation: login.confirmation(),
	})
}

func (c *confirmableLogin) Token() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return cmp.Or(c.confirmation, c.login.Token)
}

func (c *confirmableLogin) Renew(ctx context.Context, refused string, problem *model.Problem) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case problem.Status == http.StatusUnauthorized && refused == c.login.Token:
		return c.reload(problem)
	case problem.Status == http.StatusUnauthorized:
		if c.confirmation == refused {
			c.confirmation = ""
		}
		if c.login.confirmation() == refused {
			_ = forget(confirmationFile) // It opens nothing. Left there, it costs each command a request.
		}
		return nil
	case problem.Code != model.ConfirmationRequired || refused != c.login.Token:
		return problem
	case c.confirmation != "":
		return nil // Another request has got one meanwhile.
	case os.Getenv("LOADOUT_TASK_ID") != "":
		problem.Detail = "an agent's commands cannot manage Loadout: its user can run this in a terminal of their own"
		return problem
	case c.hasAsked || !c.prompt.isWatched():
		return problem
	}
	c.hasAsked = true
	return c.confirm(ctx)
}

// reload takes the login that has replaced the refused one, as when someone logs in again while their agent runs.
func (c *confirmableLogin) reload(refusal error) error {
	saved, err := loadLogin()
	if err != nil || saved.URL != c.login.URL || saved.Token == c.login.Token {
		return refusal
	}
	c.login, c.api = saved, c.api.WithToken(saved.Token)
	return nil
}

func (c *confirmableLogin) confirm(ctx context.Context) error {
	link, err := c.api.RequestConfirmation(ctx)
	if err != nil {
		return fmt.Errorf("ask for a confirmation: %w", err)
	}
	out := printer{c.prompt.out}
	out.linef("This needs a confirmation, which lasts %.0f minutes.", model.ConfirmationTTL.Minutes())
	tokens, err := awaitApproval(ctx, c.api, link, out, false)
	if err != nil {
		return err
	}
	c.confirmation = tokens.Confirmation.Token
	return c.login.keep(tokens.Confirmation, out)
}
