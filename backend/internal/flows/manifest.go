package flows

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"loadout/internal/model"
)

// A version is one segment of a URL's path, so it needs no escaping and is never "." or "..".
var versionPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._+-]{0,63}$`)

// Read reads and validates a package. With any fault, the manifest is empty.
func Read(files map[string]string) (model.Manifest, []model.Warning, model.Faults) {
	r := reader{files: files, renamed: map[string]bool{}}
	var manifest model.Manifest
	if r.checkFiles() {
		if doc := r.openManifest(); doc != nil {
			manifest = r.manifest(doc.value())
		}
	}
	if len(r.faults) > 0 {
		return model.Manifest{}, r.warnings, r.faults
	}
	return manifest, r.warnings, nil
}

func (r *reader) manifest(root value) model.Manifest {
	r.schemaVersion(root)
	r.misspeltMCPs(root)
	manifest := model.Manifest{
		Name:        r.id(root.get("name")),
		Version:     r.version(root.get("version")),
		Description: r.limitedText(root.get("description"), model.MaxDescriptionBytes),
	}
	r.mcps(root.get("mcps"), &manifest)
	manifest.Flows = r.flows(root, manifest.Requirements)
	return manifest
}

func (r *reader) schemaVersion(root value) {
	if field := root.get("schemaVersion"); field.isSet() && field.node.Value != "1" {
		r.faultf(field, "must be 1, the only one that this Loadout reads")
	}
}

func (r *reader) version(field value) string {
	if !field.isSet() {
		_, digits, _ := strings.Cut(Digest(r.files), ":")
		return digits[:model.DigestVersionLength]
	}
	r.check(field, func(f *model.Faults) { checkVersion(f, field.path, field.node.Value) })
	return field.node.Value
}

func checkVersion(faults *model.Faults, field, version string) {
	if !versionPattern.MatchString(version) {
		faults.Addf(field, "must be 1 to 64 letters, digits, '.', '+', '-' or '_', starting with a letter or digit")
	}
}

func (r *reader) flows(root value, requirements []string) []model.Flow {
	var flows []model.Flow
	ids := map[string]value{}
	taken := map[string]bool{root.file: true}
	for _, entry := range r.list(root.get("flows"), maxFlows) {
		if !entry.is(yaml.MappingNode) {
			r.faultf(entry, "must have an id and a path, such as {id: pr, path: flows/pr}")
			continue
		}
		r.misplacedMCPs(entry, "in the flow's own file")
		id := r.id(entry.get("id"))
		r.unique(ids, model.Fold(id), entry.get("id"))
		file := r.flowPath(entry)
		if file == "" {
			continue
		}
		// An edit to one flow must not change another.
		if taken[file] {
			r.faultf(entry.get("path"), "%s is already in use; each flow needs a file of its own", file)
			continue
		}
		taken[file] = true
		if doc := r.open(file); doc != nil {
			flows = append(flows, r.flow(id, doc.value(), requirements))
		}
	}
	return flows
}
