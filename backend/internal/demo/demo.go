// Package demo runs a throwaway installation that has something real on every screen and needs no network.
// It fills the installation through the HTTP API, as any client would, and brings its own MCP servers.
// Only its past month goes straight to the store.
package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"

	"loadout/internal/model"
	"loadout/internal/server"
)

// Run serves the demo until ctx ends, and then removes all its data.
// Once everything is in place, it writes how to sign in to out.
func Run(ctx context.Context, environ []string, out, logs io.Writer) (err error) {
	dir, err := os.MkdirTemp("", "loadout-demo-")
	if err != nil {
		return fmt.Errorf("make the demo's data folder: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	settings, err := loadSettings(environ, dir)
	if err != nil {
		return err
	}
	passwordHint := "the value of LOADOUT_ADMIN_PASSWORD"
	if settings.AdminEmail == "" {
		settings.AdminEmail, settings.AdminPassword = "admin@example.com", strings.ToLower(rand.Text())
		passwordHint = settings.AdminPassword
	}
	upstreams, err := startUpstreams(ctx)
	if err != nil {
		return err
	}
	defer upstreams.Close()
	listening, err := server.Listen(ctx, settings, logs)
	if err != nil {
		return err
	}

	serving, stop := context.WithCancel(ctx)
	defer stop()
	seeded := make(chan error, 1)
	go func() {
		admin := model.Login{Email: settings.AdminEmail, Password: settings.AdminPassword}
		err := seed(serving, listening, admin, upstreams)
		switch {
		case serving.Err() != nil:
			err = nil // It was interrupted.
		case err != nil:
			err = fmt.Errorf("fill the demo: %w", err)
			stop()
		default:
			fmt.Fprintf(out, welcome, listening.URL(), settings.AdminEmail, passwordHint, developer, viewer)
		}
		seeded <- err
	}()
	err = listening.Serve(serving)
	stop()
	return errors.Join(err, <-seeded)
}

const welcome = `
The demo is ready at %s

  Email     %s
  Password  %s

The same password signs in %s and %s.
Everything is deleted when you stop it with Ctrl-C.
`

// allowedSettings are the prefixes of the only settings that the demo reads,
// so that it cannot touch a real installation's data.
var allowedSettings = []string{"LOADOUT_LISTEN=", "LOADOUT_ADMIN_", "LOADOUT_LOG_", "LOADOUT_STDIO_TESTS="}

func loadSettings(environ []string, dir string) (server.Settings, error) {
	variables := []string{"LOADOUT_DATA_DIR=" + dir, "LOADOUT_LOG_LEVEL=warn"}
	for _, variable := range environ {
		if slices.ContainsFunc(allowedSettings, func(start string) bool { return strings.HasPrefix(variable, start) }) {
			variables = append(variables, variable)
		}
	}
	settings, err := server.LoadSettings(variables)
	if err != nil {
		return settings, err
	}
	host, _, _ := net.SplitHostPort(settings.Listen) // It was validated.
	if address, _ := netip.ParseAddr(host); !address.IsLoopback() && host != "localhost" {
		return settings, errors.New("the demo is for this machine only: " +
			"LOADOUT_LISTEN must be a loopback address, such as 127.0.0.1:8080")
	}
	return settings, nil
}
