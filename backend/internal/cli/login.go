package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

const loginHelp = `Approve this terminal in your browser, and save its login in a file that only you can read.

Your agents can read that file too. So the login can only view, launch and look after your own tasks and values.
Managing needs a confirmation, which lasts 15 minutes, or until you start an agent. Logging in is one, and a
command that needs another asks for it.

Passwords and tokens are read from standard input, never from a flag. If an email and a password are piped in,
a line each, they are used.`

type loginOptions struct {
	email                     string
	withToken, web, noBrowser bool
}

func loginCommand() *cobra.Command {
	var options loginOptions
	cmd := &cobra.Command{
		Use:   "login [URL]",
		Short: "Log in to a server, and remember it",
		Long:  loginHelp,
		Example: `  loadout login https://loadout.example.com
  loadout login --email dev@example.com
  loadout login https://loadout.example.com --with-token < token.txt`,
		Args: cobra.MaximumNArgs(1),
		RunE: options.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&options.email, "email", "", "log in as this user, with a password")
	flags.BoolVar(&options.withToken, "with-token", false, "log in with an API token, which is not saved")
	flags.BoolVar(&options.web, "web", false, "use the browser, whatever standard input holds")
	flags.BoolVar(&options.noBrowser, "no-browser", false, "only print the link to approve, as over SSH")
	cmd.MarkFlagsMutuallyExclusive("email", "with-token", "web")
	cmd.MarkFlagsMutuallyExclusive("email", "with-token", "no-browser")
	return withJSON(cmd)
}

func (o *loginOptions) run(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	previous, _ := loadLogin() // A damaged file is about to be replaced.
	api, err := client.New(cmp.Or(append(args, os.Getenv("LOADOUT_URL"), previous.URL, defaultURL)...), "")
	if err != nil {
		return usageError{err}
	}
	tokens, err := o.logIn(ctx, api, newPrompter(cmd))
	if err != nil {
		return err
	}
	me, err := api.WithToken(tokens.Confirmation.Token).Me(ctx)
	if err != nil {
		return err
	}
	login := savedLogin{URL: api.URL(), Token: tokens.Login.Token, TokenID: tokens.Login.ID}
	if err := login.save(); err != nil {
		return err
	}
	_ = previous.revoke(ctx) // Its only copy is gone. If its server is too, it expires.
	if err := login.keep(tokens.Confirmation, stderr(cmd)); err != nil {
		return err
	}
	return show(cmd, me, func(out printer) { out.linef("Signed in to %s as %s.", api.URL(), me.Email) })
}

func (o *loginOptions) logIn(ctx context.Context, api *client.Client, prompt prompter) (*model.LoginTokens, error) {
	switch {
	case o.withToken:
		token, err := prompt.askSecret("API token for " + api.URL() + ":")
		if err != nil {
			return nil, err
		}
		tokens, err := api.WithToken(token).CreateLogin(ctx, thisTerminal())
		return tokens, rewordRefusal(err, http.StatusUnauthorized, "that API token is wrong, expired or revoked")
	case o.email != "" || !o.web && !o.noBrowser && prompt.isPiped():
		return logInByPassword(ctx, api, prompt, o.email)
	}
	link, err := api.RequestLogin(ctx, thisTerminal())
	if err != nil {
		return nil, err
	}
	return awaitApproval(ctx, api, link, printer{prompt.out}, o.noBrowser)
}

func thisTerminal() model.Terminal {
	host, _ := os.Hostname() // The name only helps to tell logins apart.
	return model.TerminalOn(host)
}

func logInByPassword(
	ctx context.Context, api *client.Client, prompt prompter, email string,
) (_ *model.LoginTokens, err error) {
	login := model.Login{Email: email}
	if login.Email == "" {
		if login.Email, err = prompt.ask("Email:"); err != nil {
			return nil, err
		}
	}
	if login.Password, err = prompt.askSecret("Password for " + api.URL() + ":"); err != nil {
		return nil, err
	}
	return api.LoginByPassword(ctx, login, thisTerminal())
}

// awaitApproval sends the user to a link, and returns the tokens once they have approved.
func awaitApproval(
	ctx context.Context, api *client.Client, link *model.LoginLink, out printer, noBrowser bool,
) (*model.LoginTokens, error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	out.linef("Approve this terminal in your browser. The page must show the code %s.", link.Code)
	out.sendTo(link.URL, noBrowser)
	tokens, err := awaitPerson(ctx,
		func() (*model.LoginTokens, error) { return api.ClaimLogin(ctx, link) },
		func(tokens *model.LoginTokens) bool { return tokens.Status == model.LoginPending })
	switch {
	case ctx.Err() != nil:
		return nil, exitError{exitInterrupted, errors.New("stopped waiting")}
	case err != nil || tokens.Status == model.LoginApproved:
		return tokens, err
	case tokens.Status == model.LoginRefused:
		return nil, exitError{exitDenied, errors.New("this terminal was refused in the browser")}
	default:
		return nil, exitError{exitDenied, errors.New("the link has expired, so run the command again")}
	}
}

func logoutCommand() *cobra.Command {
	return withJSON(&cobra.Command{
		Use:   "logout",
		Short: "Forget the saved login, and revoke it",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			login, _ := loadLogin() // A damaged file is removed all the same.
			if err := errors.Join(forget(confirmationFile), forget(loginFile)); err != nil {
				return fmt.Errorf("forget the saved login: %w", err)
			}
			if err := login.revoke(cmd.Context()); err != nil {
				return fmt.Errorf("the login is forgotten, but not revoked: %w\nOnce you have logged in again, run: %s",
					err, model.Command("tokens revoke", login.TokenID))
			}
			return show(cmd, map[string]string{"url": login.URL}, func(out printer) { out.linef("Signed out.") })
		},
	})
}
