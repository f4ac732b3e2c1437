package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"loadout/internal/server"
)

func adminCommand() *cobra.Command {
	cmd := commandGroup("admin", "Reset a password, rotate the key or take a backup",
		resetPasswordCommand(), rotateKeyCommand(), backupCommand())
	cmd.Long = `Reset a password, rotate the key or take a backup.

These commands open the database themselves, so run them with the server's own LOADOUT_* settings.
The server may go on serving meanwhile.`
	return cmd
}

// withServerSettings adapts a command that takes the server's settings.
func withServerSettings(run func(cmd *cobra.Command, settings server.Settings, args []string) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		settings, err := server.LoadSettings(os.Environ())
		if err != nil {
			return err
		}
		return run(cmd, settings, args)
	}
}

func resetPasswordCommand() *cobra.Command {
	return withJSON(&cobra.Command{
		Use:   "reset-password EMAIL",
		Short: "Give a person a new password, and end their sign-ins",
		Long: "Give a person a new password, and end their sign-ins. " +
			"It asks for the password, or reads one line of standard input.",
		Example: `  loadout admin reset-password admin@example.com
  loadout admin reset-password admin@example.com < password.txt`,
		Args: cobra.ExactArgs(1),
		RunE: withServerSettings(func(cmd *cobra.Command, settings server.Settings, args []string) error {
			password, err := askNewPassword(newPrompter(cmd))
			if err != nil {
				return err
			}
			if err := server.ResetPassword(cmd.Context(), settings, args[0], password); err != nil {
				return err
			}
			return show(cmd, map[string]string{"email": args[0]}, func(out printer) {
				out.linef("%s has a new password, and is signed out everywhere. Their API tokens still work.", args[0])
			})
		}),
	})
}

func askNewPassword(prompt prompter) (string, error) {
	password, err := prompt.askSecret("New password:")
	if err != nil || prompt.terminal == nil {
		return password, err
	}
	again, err := prompt.askSecret("Once more:")
	if err == nil && again != password {
		err = errors.New("the two passwords differ")
	}
	return password, err
}

func rotateKeyCommand() *cobra.Command {
	return withJSON(&cobra.Command{
		Use:   "rotate-key",
		Short: "Encrypt every secret with a new key",
		Long: `Encrypt every secret with a new key. If it is interrupted, run it again.

With the generated key file there is nothing else to do. With LOADOUT_ENCRYPTION_KEYS:
  1. Restart every server with OLD,NEW. A lone server can skip this step.
  2. Restart every server with NEW,OLD.
  3. Run this with NEW,OLD.
  4. Take OLD out of the setting, and keep it as long as the backups that need it.`,
		Args: cobra.NoArgs,
		RunE: withServerSettings(func(cmd *cobra.Command, settings server.Settings, _ []string) error {
			rotation, err := server.RotateKey(cmd.Context(), settings)
			if err != nil {
				return err
			}
			return show(cmd, rotation, func(out printer) { out.rotation(rotation) })
		}),
	})
}

func (p printer) rotation(rotation server.Rotation) {
	p.linef("Encrypted %d value(s) anew. Key %s now opens everything.", rotation.Values, rotation.KeyID)
	if rotation.Damaged > 0 {
		p.linef("%d value(s) were already damaged. "+
			"The ledger shows them as secret_unusable: save them again.", rotation.Damaged)
	}
	for _, path := range rotation.RetiredFiles {
		p.linef("Back up the key file again. The old key is in %s: older backups need it.", path)
	}
	if len(rotation.RetiredFiles) == 0 {
		p.linef("That is the first key in LOADOUT_ENCRYPTION_KEYS. Only older backups need any other.")
	}
}

func backupCommand() *cobra.Command {
	return withJSON(&cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the SQLite database to a new file",
		Long: "Copy the SQLite database, as of one moment, to a new file. " +
			"The copy holds no encryption key. For PostgreSQL, use pg_dump.",
		Example: `  loadout admin backup "loadout-$(date +%F).db"`,
		Args:    cobra.ExactArgs(1),
		RunE: withServerSettings(func(cmd *cobra.Command, settings server.Settings, args []string) error {
			if err := server.Backup(cmd.Context(), settings, args[0]); err != nil {
				return err
			}
			return show(cmd, map[string]string{"file": args[0]}, func(out printer) {
				out.linef("Wrote %s. Restoring it takes the encryption key, which it does not hold.", args[0])
			})
		}),
	})
}
