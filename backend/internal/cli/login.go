package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

func loginCommand() *cobra.Command {
	var email string
	var withToken bool
	cmd := &cobra.Command{
		Use:   "login [URL]",
		Short: "Sign in to a server, and remember it",
		Long: `Sign in, and save an API token in a file that only you can read.

With a password, login creates a token that lasts 90 days. If you use single sign-on, create a token in
the dashboard and pass --with-token. Passwords and tokens are read from standard input, never from a flag.`,
		Example: `  loadout login https://loadout.example.com
  loadout login https://loadout.example.com --with-token < token.txt`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			previous, _ := loadLogin() // A damaged file is about to be replaced.
			api, err := client.New(cmp.Or(append(args, os.Getenv("LOADOUT_URL"), previous.URL, defaultURL)...), "")
			if err != nil {
				return usageError{err}
			}
			token := &model.Token{}
			if withToken {
				token.Token, err = newPrompter(cmd).askSecret("API token for " + api.URL() + ":")
			} else {
				token, err = signIn(cmd, api, email)
			}
			if err != nil {
				return err
			}
			me, err := api.WithToken(token.Token).Me(cmd.Context())
			if err != nil {
				return rewordRefusal(err, http.StatusUnauthorized, "that API token is wrong, expired or revoked")
			}
			login := savedLogin{URL: api.URL(), Token: strings.TrimSpace(token.Token), TokenID: token.ID}
			if err := login.save(); err != nil {
				return err
			}
			if previous.Token != login.Token {
				_ = previous.revoke(cmd.Context()) // Its only copy is gone. If its server is too, it expires.
			}
			return show(cmd, me, func(out printer) { out.linef("Signed in to %s as %s.", api.URL(), me.Email) })
		},
	}
	cmd.Flags().StringVar(&email, "email", "", "sign in as this user, without asking")
	cmd.Flags().BoolVar(&withToken, "with-token", false, "read an API token instead of a password")
	cmd.MarkFlagsMutuallyExclusive("email", "with-token")
	return withJSON(cmd)
}

func signIn(cmd *cobra.Command, api *client.Client, email string) (*model.Token, error) {
	var err error
	prompt, login := newPrompter(cmd), model.Login{Email: email}
	if login.Email == "" {
		if login.Email, err = prompt.ask("Email:"); err != nil {
			return nil, err
		}
	}
	if login.Password, err = prompt.askSecret("Password for " + api.URL() + ":"); err != nil {
		return nil, err
	}
	host, _ := os.Hostname() // The name only helps to tell tokens apart.
	return api.TokenByPassword(cmd.Context(), login, model.TokenSpec{Name: "loadout login on " + host})
}

func logoutCommand() *cobra.Command {
	return withJSON(&cobra.Command{
		Use:   "logout",
		Short: "Forget the saved login, and revoke the token that it created",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			login, _ := loadLogin() // A damaged file is removed all the same.
			file, err := loginFile()
			if err != nil {
				return err
			}
			if err := os.RemoveAll(file); err != nil {
				return fmt.Errorf("forget the saved login: %w", err)
			}
			if err := login.revoke(cmd.Context()); err != nil {
				return fmt.Errorf("the login is forgotten, but delete its token in the dashboard: %w", err)
			}
			return show(cmd, map[string]string{"url": login.URL}, func(out printer) { out.linef("Signed out.") })
		},
	})
}
