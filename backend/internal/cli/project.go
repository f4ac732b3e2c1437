package cli

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"loadout/internal/model"
)

const projectVariable = "LOADOUT_PROJECT"

// projectFlag is --project, which LOADOUT_PROJECT or else the nearest loadout.yaml stands in for.
type projectFlag struct {
	name *string
	// missing is the complaint of a command that cannot do without a project.
	missing string
	// exceptions each tell of a command line for which nothing stands in.
	exceptions []func() bool
	// source is the variable or the file that stood in.
	source string
	// unsaid is set while the user has not been told of the source.
	unsaid bool
}

func (f *projectFlag) String() string { return *f.name }
func (f *projectFlag) Type() string   { return "string" }

func (f *projectFlag) Set(name string) error {
	*f.name = name
	return nil
}

// projectFlagOf returns nil for a command that has none.
func projectFlagOf(cmd *cobra.Command) *projectFlag {
	if flag := cmd.Flags().Lookup("project"); flag != nil {
		project, _ := flag.Value.(*projectFlag)
		return project
	}
	return nil
}

// settleProject runs before every command. An empty --project means none, wherever the command is run.
func settleProject(cmd *cobra.Command) error {
	f := projectFlagOf(cmd)
	if f == nil || slices.ContainsFunc(f.exceptions, func(applies func() bool) bool { return applies() }) {
		return nil
	}
	if !cmd.Flags().Changed("project") {
		if err := f.find(stderr(cmd)); err != nil {
			return err
		}
	}
	if f.missing != "" && *f.name == "" {
		return usagef("%s", f.missing)
	}
	return nil
}

func (f *projectFlag) find(out printer) (err error) {
	if name := os.Getenv(projectVariable); name != "" {
		if !model.IsName(name) {
			return usagef("%s must be a project's name, of letters, digits, '-' or '_'", projectVariable)
		}
		*f.name, f.source, f.unsaid = name, projectVariable, true
		return nil
	}
	file := nearestProjectFile()
	switch {
	case file == nil:
		return nil
	case file.isForeign && !file.isHere:
		out.sayf("ignoring %s, since it or its folder belongs to another user", file.path)
		return nil
	}
	if *f.name, err = file.project(); err != nil {
		return fmt.Errorf("%w\nCorrect the file, or name the project with --project", err)
	}
	f.source, f.unsaid = file.path, true
	// The file may be out of sight, or change what a command means that would also run without a project.
	if !file.isHere || file.isForeign || f.missing == "" {
		f.saySource(out)
	}
	return nil
}

// saySource tells, once, what chose a project that the command line does not name.
func (f *projectFlag) saySource(out printer) {
	if f != nil && f.unsaid {
		f.unsaid = false
		out.sayf("the project is %s, from %s", *f.name, f.source)
	}
}
