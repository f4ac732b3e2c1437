package flows

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"loadout/internal/model"
	"loadout/internal/yamltree"
)

// The keys of an entry that MAIster has and a server has not.
const (
	scopeKey       = "scope"
	recommendedKey = "recommendedPlatformServerId"
)

var (
	requirementKeys = []string{"id", "description", "env", scopeKey, recommendedKey}
	templateKeys    = []string{
		"transport", "command", "args", "cwd", "url", "headers", "bearerTokenEnv", "variables", "tls", "oauth",
		"delivery", "enabled", "agents", "startupTimeoutSeconds", "toolTimeoutSeconds", "tools", "deniedTools",
	}
	entryKeys = slices.Concat(requirementKeys, templateKeys)
	// refusedKeys mean something elsewhere, so calling them unknown would not help.
	refusedKeys = map[string]string{
		"projects": "belongs to a platform server; a template is offered to the projects that attach its package",
		"distribution": "Loadout installs no packages, so the command would be missing or unreviewed; " +
			"remove this, and start an exact version with npx",
	}
)

// mcps reads the manifest's requirements and templates into it.
func (r *reader) mcps(list value, manifest *model.Manifest) {
	seen := map[string]value{}
	for _, entry := range r.list(list, model.MaxRefs) {
		id := entry
		if entry.is(yaml.MappingNode) {
			id = entry.get("id")
		}
		r.entryKeys(entry)
		ref := r.ref(id)
		r.unique(seen, model.Fold(ref), id)
		r.scope(entry, ref)
		recommended := r.recommended(entry.get(recommendedKey))
		if isTemplate(entry.node) {
			manifest.Templates = append(manifest.Templates, r.template(ref, entry))
			continue
		}
		r.requirement(entry)
		manifest.Requirements = append(manifest.Requirements, ref)
		if recommended != "" {
			hint := model.Recommendation{Ref: ref, Server: recommended}
			manifest.Recommendations = append(manifest.Recommendations, hint)
		}
	}
}

func isTemplate(entry *yaml.Node) bool { return !yamltree.IsNull(yamltree.Lookup(entry, "transport")) }

func (r *reader) entryKeys(entry value) {
	for key := range yamltree.Entries(entry.node) {
		if fault, refused := refusedKeys[yamltree.Text(key)]; refused {
			r.faultf(entry.child(yamltree.Text(key), key), "%s", fault)
		} else {
			r.knownKey(entry, key, entryKeys)
		}
	}
}

// requirement refuses a template that lacks its transport, whose other keys would be lost in silence.
func (r *reader) requirement(entry value) {
	for _, key := range templateKeys {
		if field := entry.get(key); field.isSet() {
			r.faultf(field,
				"belongs to a template; add transport: http, sse or stdio, or remove it to leave a requirement")
			return
		}
	}
	newTemplateReader(r, entry).checkUnusedEnv()
}

func (r *reader) recommended(field value) string {
	if !field.isSet() {
		return ""
	}
	return refOf(r.id(field))
}

// scope checks whom MAIster would offer an entry to. A requirement binds only its own package's flows here too.
func (r *reader) scope(entry value, ref string) {
	field := entry.get(scopeKey)
	switch scope := r.text(field); {
	case scope != "" && scope != "package" && scope != "project":
		r.faultf(field, "must be package or project")
	case scope == "package" && isTemplate(entry.node):
		r.warnf(field, model.WarnLeftOut,
			"A ref means one server in a whole project, so whatever asks for %s there may get this template.", ref)
	}
}

// hasUnusedEnv reports whether an entry is a remote template with env, which MAIster accepts and sends nowhere.
func hasUnusedEnv(file string, entry *yaml.Node) bool {
	return file == otherManifestFile && !yamltree.IsNull(yamltree.Lookup(entry, "env")) &&
		isTemplate(entry) && yamltree.Text(yamltree.Lookup(entry, "transport")) != string(model.Stdio)
}

// replaceEntry returns an entry that reads as a template, and keeps what the old one has for the orchestrator.
func (e *editor) replaceEntry(old *yaml.Node, spec model.ServerSpec) *yaml.Node {
	if name := e.nameOf(old); name.ref != name.folded {
		spec.Name = name.written
	}
	entry := encodeTemplate(spec, old)
	kept := []string{scopeKey, recommendedKey}
	if spec.Transport != model.Stdio && hasUnusedEnv(e.manifest.file, old) {
		kept = append(kept, "env")
	}
	for _, key := range kept {
		if child := yamltree.Lookup(old, key); child != nil {
			entry = withKey(entry, key, child)
		}
	}
	return assign(old, entry)
}
