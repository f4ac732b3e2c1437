package model

import (
	"regexp"
	"time"
)

var packageIDPattern = regexp.MustCompile(`^[\w-](?:[\w.-]{0,62}[\w-])?$`)

// PackageID checks a package's name, or an ID in its files. Unlike other names it may hold dots, as orchestrators' do.
func (f *Faults) PackageID(field, id string) {
	if !packageIDPattern.MatchString(id) {
		f.Addf(field, "must be 1 to %d letters, digits, '.', '-' or '_', and not start or end with '.'", MaxNameBytes)
	}
}

// DigestVersionLength is how many hex digits of a package's digest stand in for a missing version.
const DigestVersionLength = 12

// PackageFiles is a package's folder: file contents by slash-separated path.
type PackageFiles struct {
	Files map[string]string `json:"files"`
}

// Node is one step of a flow.
type Node struct {
	ID   string `json:"id" example:"analyse"`
	Type string `json:"type,omitempty" example:"ai_coding"`
	// Enabled is false for a node that requires nothing.
	Enabled bool `json:"enabled"`
	Refs
	// Transitions maps an outcome to the next node.
	Transitions map[string]string `json:"transitions"`
}

// Flow is what Loadout reads of a flow: its graph, and the refs that it wants.
type Flow struct {
	ID string `json:"id" example:"pr"`
	// Path is the flow's file in the package.
	Path string `json:"path" example:"flows/pr/flow.yaml"`
	Name string `json:"name"`
	// Refs are wanted by the whole flow.
	Refs
	Nodes []Node `json:"nodes"`
}

// Manifest is what Loadout reads of a package's files.
type Manifest struct {
	Name string `json:"name" example:"review"`
	// Version is the package's own, or a digest of its files if it states none.
	Version     string `json:"version" example:"1.0.0"`
	Description string `json:"description"`
	// Requirements are required by every flow of the package.
	Requirements []string `json:"requirements"`
	// Recommendations name the platform servers that would meet some of the requirements.
	Recommendations []Recommendation `json:"recommendations,omitempty"`
	// Templates are servers that the package offers.
	Templates []ServerSpec `json:"templates"`
	Flows     []Flow       `json:"flows"`
}

// Recommendation is a package's hint of what to bind a requirement to. It binds nothing.
type Recommendation struct {
	Ref string `json:"ref" example:"tracker"`
	// Server is the name of a platform server, which this installation may lack.
	Server string `json:"server" example:"github"`
}

// PackageVersion is one immutable version of a package.
type PackageVersion struct {
	Manifest
	// Digest identifies the files.
	Digest      string    `json:"digest"`
	PublishedBy string    `json:"publishedBy"`
	PublishedAt time.Time `json:"publishedAt" format:"date-time"`
	Warnings    []Warning `json:"warnings"`
}

// Package sums up the published versions of a package.
type Package struct {
	Name string `json:"name" example:"review"`
	// Description is that of the newest version.
	Description string `json:"description"`
	// Versions are listed newest first: by their numbers if they are semantic versions, else as they were published.
	Versions []string `json:"versions"`
}

// AttachmentSpec is the editable part of an attachment.
type AttachmentSpec struct {
	// Version is the one that the project uses. Changing it is the upgrade.
	Version string `json:"version" example:"1.0.0"`
	// DisabledFlows is kept by an update that leaves it out.
	DisabledFlows []string `json:"disabledFlows" validate:"optional"`
}

// Attachment is a project's use of one version of a package.
type Attachment struct {
	Name string `json:"name" example:"review"`
	AttachmentSpec
	// Flows lists every flow of that version.
	Flows []string `json:"flows"`
	ChangeReport
	Stamp
}

// EditOp is a kind of Flow Studio edit.
type EditOp string

// The edits that Flow Studio can make.
const (
	SetNode        EditOp = "setNode"
	AddNode        EditOp = "addNode"
	RemoveNode     EditOp = "removeNode"
	AddFlow        EditOp = "addFlow"
	RemoveFlow     EditOp = "removeFlow"
	SetFlowRefs    EditOp = "setFlowRefs"
	SetTemplate    EditOp = "setTemplate"
	AddRequirement EditOp = "addRequirement"
	RemoveMCP      EditOp = "removeMcp"
	SetVersion     EditOp = "setVersion"
)

// PackageEdit is one change to a package's files. It keeps comments, and keys that are not Loadout's.
type PackageEdit struct {
	// Op says what to do. removeNode also removes the transitions that lead to the node. addFlow creates
	// flows/ID/flow.yaml, and removeFlow deletes the flow's own file.
	Op EditOp `json:"op"`
	// Flow is the flow's ID, for setNode, addNode, removeNode, addFlow, removeFlow and setFlowRefs.
	Flow string `json:"flow,omitempty" example:"pr"`
	// Node is the node's ID, for setNode, addNode and removeNode.
	Node string `json:"node,omitempty" example:"analyse"`
	// Type sets the node's type.
	Type string `json:"type,omitempty"`
	// Enabled enables or disables the node.
	Enabled *bool `json:"enabled,omitempty"`
	// Refs replaces the refs of the node, or of the flow.
	Refs *Refs `json:"refs,omitempty"`
	// Transitions replaces the node's transitions.
	Transitions map[string]string `json:"transitions,omitempty"`
	// Template is added, or replaces the entry of its name, for setTemplate.
	Template *ServerSpec `json:"template,omitempty"`
	// FromPlatformServer prefills the template of setTemplate from a platform server,
	// with every literal turned into a reference.
	FromPlatformServer string `json:"fromPlatformServer,omitempty"`
	// Ref is the entry of the package's mcps, for addRequirement and removeMcp.
	Ref string `json:"ref,omitempty"`
	// Version is the new version, for setVersion.
	Version string `json:"version,omitempty"`
}

// DraftRequest asks for edits to a package's files, and for the result to be checked.
type DraftRequest struct {
	Files map[string]string `json:"files"`
	Edits []PackageEdit     `json:"edits,omitempty"`
}

// PackagePreviewRequest asks how a package's refs would fare in a project.
type PackagePreviewRequest struct {
	PackageFiles
	// Environment defaults to "default". Refs are judged for its default agent.
	Environment string `json:"environment" validate:"optional"`
}

// PackagePreview is the ledger of a package's refs, as it would be with the package attached.
type PackagePreview struct {
	// Refs are all that the package names, by name: also its templates, and those of disabled nodes.
	Refs []LedgerEntry `json:"refs"`
}

// Draft is a package that has not been published.
type Draft struct {
	Files map[string]string `json:"files"`
	// Manifest is absent while the files have errors.
	Manifest *Manifest    `json:"manifest,omitempty"`
	Errors   []FieldError `json:"errors"`
	Warnings []Warning    `json:"warnings"`
}
