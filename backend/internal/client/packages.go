package client

import (
	"context"
	"net/http"

	"loadout/internal/model"
)

// Packages returns the published packages.
func Packages(c *Client) Collection[model.Package, model.PackageFiles] {
	return Collection[model.Package, model.PackageFiles]{client: c, path: "/packages"}
}

// PreviewPackage resolves the refs of a package's files in an environment, and stores nothing.
func (c *Client) PreviewPackage(
	ctx context.Context, place model.Place, files map[string]string,
) (*model.PackagePreview, error) {
	request := model.PackagePreviewRequest{
		PackageFiles: model.PackageFiles{Files: files}, Environment: place.Environment,
	}
	path := route("projects", place.Project, "package-preview")
	return call[model.PackagePreview](ctx, c, http.MethodPost, path, request)
}
