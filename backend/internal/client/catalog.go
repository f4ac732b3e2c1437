package client

import (
	"context"
	"net/http"

	"loadout/internal/model"
)

// CreateServer adds a server to the platform's catalog, a project or an environment. A dry run only checks it.
func (c *Client) CreateServer(
	ctx context.Context, home model.Home, spec model.ServerSpec, dryRun bool,
) (*model.Server, error) {
	return call[model.Server](ctx, c, http.MethodPost, serversRoute(home)+dryRunQuery(dryRun), spec)
}

// TestServer has the server test the connection of a saved definition.
func (c *Client) TestServer(ctx context.Context, home model.Home, name string) (*model.TestResult, error) {
	return call[model.TestResult](ctx, c, http.MethodPost, serversRoute(home)+route(name, "test"), nil)
}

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

func serversRoute(home model.Home) string {
	switch home.Scope {
	case model.EnvironmentScope:
		return environmentRoute(home.Place()) + "/mcp-servers"
	case model.ProjectScope:
		return route("projects", home.Project, "mcp-servers")
	default:
		return "/mcp-servers"
	}
}

func dryRunQuery(dryRun bool) string {
	if dryRun {
		return "?dryRun=true"
	}
	return ""
}
