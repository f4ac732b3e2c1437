package client

import (
	"context"
	"net/http"

	"loadout/internal/model"
)

// PublishPackage stores a version of a package. A dry run only checks it.
func (c *Client) PublishPackage(
	ctx context.Context, files model.PackageFiles, dryRun bool,
) (*model.PackageVersion, error) {
	return call[model.PackageVersion](ctx, c, http.MethodPost, "/packages"+dryRunQuery(dryRun), files)
}

// PreviewImport reads the servers in a client's configuration file. It stores nothing.
func (c *Client) PreviewImport(ctx context.Context, request model.ImportRequest) (*model.ImportPreview, error) {
	return call[model.ImportPreview](ctx, c, http.MethodPost, "/import-previews", request)
}

// Import saves servers with their secrets, all or none. A dry run only checks that it could.
func (c *Client) Import(ctx context.Context, request model.ImportRequest, dryRun bool) (*model.ImportResult, error) {
	return call[model.ImportResult](ctx, c, http.MethodPost, "/imports"+dryRunQuery(dryRun), request)
}

// TestImport has the server test the one remote server of an import. It saves nothing.
func (c *Client) TestImport(ctx context.Context, request model.ImportRequest) (*model.TestResult, error) {
	return call[model.TestResult](ctx, c, http.MethodPost, "/imports/test", request)
}

// TestServer tests a saved server. A project's gets the secrets of an environment, or of the default one.
func (c *Client) TestServer(ctx context.Context, home model.Home, name, environment string) (*model.TestResult, error) {
	query := parameters(map[string]string{"environment": environment})
	return call[model.TestResult](ctx, c, http.MethodPost, serverRoute(home, name)+"/test?"+query.Encode(), nil)
}

func serverRoute(home model.Home, name string) string { return serversRoute(home) + route(name) }

func dryRunQuery(dryRun bool) string {
	if dryRun {
		return "?dryRun=true"
	}
	return ""
}

// Attention returns what needs the caller.
func (c *Client) Attention(ctx context.Context) (*model.Attention, error) {
	return call[model.Attention](ctx, c, http.MethodGet, "/attention", nil)
}
