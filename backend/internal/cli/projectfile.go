package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"go.yaml.in/yaml/v4"

	"loadout/internal/model"
)

// projectFileName is the file that ties a folder, and those below it, to a project.
const projectFileName = model.ConfigurationFileName

// projectFile may have come with a clone of anyone's repository, so nothing but a project's name is read from it.
type projectFile struct {
	path string
	// isHere says that it is in the working folder, and not above.
	isHere bool
	// isForeign says that another user, other than root, could have put it there.
	isForeign bool
}

// nearestProjectFile looks in the working folder and then upwards. It returns nil if there is none.
func nearestProjectFile() *projectFile {
	start, err := os.Getwd()
	if err != nil {
		return nil // A folder that has been deleted has no files.
	}
	for dir := start; ; dir = filepath.Dir(dir) {
		path := filepath.Join(dir, projectFileName)
		if file, err := os.Lstat(path); err == nil {
			folder, err := os.Stat(dir)
			return &projectFile{path, dir == start, err != nil || isForeign(folder) || isForeign(file)}
		}
		if dir == filepath.Dir(dir) {
			return nil
		}
	}
}

var userID = os.Getuid()

func isForeign(info fs.FileInfo) bool {
	owner := int(info.Sys().(*syscall.Stat_t).Uid)
	return owner != 0 && owner != userID
}

// project returns the name that the file gives.
func (f *projectFile) project() (string, error) {
	text, err := readRegularFile(f.path, model.MaxConfigurationBytes)
	if err != nil {
		return "", err
	}
	name, err := projectIn(text)
	if err != nil {
		return "", fmt.Errorf("%s: %w", f.path, err)
	}
	return name, nil
}

// readRegularFile is for a file that nobody named: it may be a link to a pipe or a device, which would never end.
func readRegularFile(path string, limit int) (string, error) {
	if info, err := os.Stat(path); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := readText(file, limit)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// projectIn reads nodes, so that no alias is expanded, and a name such as 007 or "no" stays as it is written.
func projectIn(text string) (string, error) {
	// An export starts with its project, and parsing a long one would slow down every command.
	const long = 16 << 10
	if first, _, hasMore := strings.Cut(text, "\n"); hasMore && len(text) > long {
		if name, err := projectIn(first); err == nil {
			return name, nil
		}
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return "", err
	}
	var name *yaml.Node
	if len(document.Content) > 0 && document.Content[0].Kind == yaml.MappingNode {
		for pair := document.Content[0].Content; len(pair) > 0; pair = pair[2:] {
			if pair[0].Value != "project" {
				continue
			}
			if name != nil {
				return "", fmt.Errorf("line %d: project is given twice", pair[0].Line)
			}
			name = pair[1]
		}
	}
	switch {
	case text == "": // A shell's > empties it before "loadout export" starts.
		return "", errors.New("it is empty. To fill it: loadout export -p NAME -o " + projectFileName)
	case name == nil:
		return "", errors.New(`it has no line "project: NAME"`)
	case name.Kind != yaml.ScalarNode || name.ShortTag() == "!!null" || !model.IsName(name.Value):
		return "", fmt.Errorf("line %d: project must be a name of letters, digits, '-' or '_'", name.Line)
	}
	return name.Value, nil
}

// writeProjectFile writes the file in the working folder, unless anything has that name.
func writeProjectFile(project string) error {
	content, err := yaml.Marshal(map[string]string{"project": project})
	if err != nil {
		return err
	}
	file, err := os.OpenFile(projectFileName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(projectFileName))
	}
	return nil
}
