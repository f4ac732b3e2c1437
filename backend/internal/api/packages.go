package api

import (
	"loadout/internal/model"
)

// @ID listPackages
// @Summary List packages
// @Description With their versions.
// @Tags Packages
// @Param page query model.PageQuery false "-"
// @Success 200 {object} model.Page[model.Package]
// @Router /packages [get]
func (a *api) listPackages(r *request, page model.PageQuery) (model.Page[*model.Package], error) {
	return a.Catalog.Packages(r.ctx, r.caller, page)
}

// @ID publishPackage
// @Summary Publish a package
// @Description Stores a folder as an immutable version. Faults come with file, line and column. Publishing the same files again changes nothing. Takes packages:manage.
// @Tags Packages
// @Param body body model.PackageFiles true "-"
// @Success 201 {object} model.PackageVersion
// @Failure 409 {object} model.Problem "version_exists with other contents, or duplicate"
// @Router /packages [post]
func (a *api) publishPackage(r changeRequest, body *model.PackageFiles) (*model.PackageVersion, error) {
	return a.Catalog.Publish(r.ctx, r.change, body.Files)
}

// @ID getPackage
// @Summary Get a package
// @Description With its versions, newest first.
// @Tags Packages
// @Success 200 {object} model.Package
// @Router /packages/{package} [get]
func (a *api) getPackage(r *request) (*model.Package, error) {
	return a.Catalog.Package(r.ctx, r.caller, r.Param("package"))
}

// @ID deletePackage
// @Summary Delete a package
// @Description Deletes every version. Takes packages:manage.
// @Tags Packages
// @Success 204
// @Failure 409 {object} model.Problem "in_use: a project has it attached"
// @Router /packages/{package} [delete]
func (a *api) deletePackage(r changeRequest) error {
	return a.Catalog.DeletePackage(r.ctx, r.change, r.Param("package"), "")
}

// @ID getPackageVersion
// @Summary Get a version
// @Description Its requirements, templates and flows.
// @Tags Packages
// @Success 200 {object} model.PackageVersion
// @Router /packages/{package}/versions/{version} [get]
func (a *api) getPackageVersion(r *request) (*model.PackageVersion, error) {
	return a.Catalog.PackageVersion(r.ctx, r.caller, r.Param("package"), r.Param("version"))
}

// @ID deletePackageVersion
// @Summary Delete a version
// @Description Takes packages:manage.
// @Tags Packages
// @Success 204
// @Failure 409 {object} model.Problem "in_use: a project has it attached"
// @Router /packages/{package}/versions/{version} [delete]
func (a *api) deletePackageVersion(r changeRequest) error {
	return a.Catalog.DeletePackage(r.ctx, r.change, r.Param("package"), r.Param("version"))
}

// @ID getPackageFiles
// @Summary Get a version's files
// @Description Exactly as they were published.
// @Tags Packages
// @Success 200 {object} model.PackageFiles
// @Router /packages/{package}/versions/{version}/files [get]
func (a *api) getPackageFiles(r *request) (model.PackageFiles, error) {
	return a.Catalog.PackageFiles(r.ctx, r.caller, r.Param("package"), r.Param("version"))
}

// @ID draftPackage
// @Summary Edit and check a package's files
// @Description Applies edits that keep comments and other keys, and checks the result. It stores nothing.
// @Tags Packages
// @Param body body model.DraftRequest true "-"
// @Success 200 {object} model.Draft
// @x-dry-run false
// @Router /package-drafts [post]
func (a *api) draftPackage(r *request, body *model.DraftRequest) (model.Draft, error) {
	return a.Catalog.Draft(r.ctx, r.caller, *body)
}

// @ID previewPackage
// @Summary Preview a package in a project
// @Description How each ref in the files would resolve if they were published and attached. It stores nothing.
// @Tags Packages
// @Param body body model.PackagePreviewRequest true "-"
// @Success 200 {object} model.PackagePreview
// @x-dry-run false
// @Router /projects/{project}/package-preview [post]
func (a *api) previewPackage(r *request, body *model.PackagePreviewRequest) (model.PackagePreview, error) {
	return a.Projects.PreviewPackage(r.ctx, r.caller, r.project(), *body)
}

// @ID listAttachments
// @Summary List a project's packages
// @Description With their flows.
// @Tags Packages
// @Param page query model.PageQuery false "-"
// @Success 200 {object} model.Page[model.Attachment]
// @Router /projects/{project}/packages [get]
func (a *api) listAttachments(r *request, page model.PageQuery) (model.Page[*model.Attachment], error) {
	return a.Projects.Attachments(r.ctx, r.caller, r.project(), page)
}

// @ID getAttachment
// @Summary Get an attached package
// @Description Its version and flows.
// @Tags Packages
// @Success 200 {object} model.Attachment
// @Router /projects/{project}/packages/{name} [get]
func (a *api) getAttachment(r *request) (*model.Attachment, error) {
	return a.Projects.Attachment(r.ctx, r.caller, r.project(), r.Param("name"))
}

// @ID attachPackage
// @Summary Attach or upgrade a package
// @Description Also enables and disables its flows. Takes projects:admin.
// @Tags Packages
// @Param body body model.AttachmentSpec true "-"
// @Success 200 {object} model.Attachment
// @Router /projects/{project}/packages/{name} [put]
func (a *api) attachPackage(r changeRequest, body *model.Attachment) (*model.Attachment, error) {
	return a.Projects.Attach(r.ctx, r.change, r.project(), r.Param("name"), body.AttachmentSpec)
}

// @ID detachPackage
// @Summary Detach a package
// @Description Bindings to its templates become misconfigured. Takes projects:admin.
// @Tags Packages
// @Success 204
// @Router /projects/{project}/packages/{name} [delete]
func (a *api) detachPackage(r changeRequest) error {
	return a.Projects.Detach(r.ctx, r.change, r.project(), r.Param("name"))
}
