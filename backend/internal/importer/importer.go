// Package importer reads the MCP servers out of other tools' configuration files.
//
// It only parses: nothing is stored, run or contacted. A file that cannot be parsed is an error. Past
// that, every server is returned however broken, with a note for whatever was changed, left out or
// would stop it from being saved. Notes name keys and never quote a value that may be a credential.
package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"loadout/internal/editors"
	"loadout/internal/model"
)

const maxServers = 5000

// Reserve gives claim the most bytes of memory that Parse will take, unless the file is past its limit.
func Reserve(content string, claim func(bytes int) error) error {
	// The parsers build a tree of the whole file, and each of these marks can start a value.
	const maxMarks, bytesPerMark, bytesPerByte = 300_000, 200, 8
	marks := 0
	for _, mark := range ",:=.[{\n" {
		marks += strings.Count(content, string(mark))
	}
	if marks > maxMarks {
		return tooLarge("has more than the limit of %d lines and punctuation marks", maxMarks)
	}
	return claim(bytesPerMark*marks + bytesPerByte*len(content))
}

// Parse lists the servers in a file. The filename may be empty; it only helps to tell the format.
func Parse(filename, content string) (model.ImportPreview, error) {
	file := newFile(filename, content)
	documents, err := file.decode()
	if err != nil {
		return model.ImportPreview{}, err
	}
	for _, document := range documents {
		if err := file.findServers(document); err != nil {
			return model.ImportPreview{}, err
		}
	}
	if len(file.drafts) > maxServers {
		return model.ImportPreview{}, tooLarge("lists more than the limit of %d servers", maxServers)
	}
	file.drafts = slices.DeleteFunc(file.drafts, (*draft).isOwnEntry)
	nameServers(file.drafts)
	secrets := newNamer("_")
	servers := make([]model.ImportedServer, len(file.drafts))
	for i, d := range file.drafts {
		d.review(secrets)
		servers[i] = d.ImportedServer
	}
	return model.ImportPreview{Servers: servers}, nil
}

// isOwnEntry reports whether the server is "loadout mcp", which in a project would start itself without end.
func (d *draft) isOwnEntry() bool {
	return append(editors.Command{d.Server.Command}, d.Server.Args...).IsBridge()
}

func tooLarge(format string, args ...any) error {
	return model.Errorf(model.KindTooLarge, "too_large",
		"The file %s. Import a part of it.", fmt.Sprintf(format, args...))
}

// file is the state of one import.
type file struct {
	name, content string
	drafts        []*draft
	// variables holds the host variable that stands in for each value that the source would prompt for.
	variables     map[string]string
	variableNames *namer
	// inputs holds the values that the file declares it would prompt for, by their IDs.
	inputs map[string]input
	// copied counts the bytes that filling in variables has added, and aliased those that YAML's aliases stand for.
	copied, aliased int
	// toolRules counts how often a rule has been tried on a server.
	toolRules int
}

func newFile(name, content string) *file {
	return &file{
		name:          fmt.Sprintf("%.256s", name),
		content:       content,
		variables:     map[string]string{},
		variableNames: newNamer("_"),
		inputs:        map[string]input{},
	}
}

// add starts a server. Its name is made valid and distinct once all are known.
func (f *file) add(sourceName, name string) *draft {
	d := &draft{
		file: f, rows: map[slot]int{}, pending: map[string]bool{},
		inputs: map[string]input{}, prompted: map[string]bool{}, braced: map[string]bool{},
	}
	d.SourceName, d.Server.Name = sourceName, cmp.Or(name, sourceName)
	f.drafts = append(f.drafts, d)
	return d
}

// mayCopy reports whether a variable may be filled in with text, which a file could otherwise multiply without end.
func (f *file) mayCopy(text string) bool {
	f.copied += len(text)
	return f.copied <= model.MaxBodyBytes
}
