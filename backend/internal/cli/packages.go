package cli

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

func packageCommand() *cobra.Command {
	return commandGroup("package", "Publish packages of flows, and attach them to projects",
		listPackagesCommand(), checkPackageCommand(), pushCommand(), attachCommand(), detachCommand())
}

func listPackagesCommand() *cobra.Command {
	table := listing[model.Package]{
		none: `No packages. "loadout package push" publishes one.`, header: "NAME VERSIONS DESCRIPTION",
		row: func(p *model.Package) []string {
			return []string{p.Name, shorten(model.Join(p.Versions)), shorten(p.Description)}
		},
	}
	return table.command("List the published packages", "  loadout package list",
		func(ctx context.Context, api *client.Client) ([]model.Package, error) {
			return client.Packages(api).List(ctx)
		})
}

func checkPackageCommand() *cobra.Command {
	var place model.Place
	cmd := &cobra.Command{
		Use:   "check DIR",
		Short: "Show how a folder's refs would resolve in a project, before it is published",
		Long: `Show what "loadout check" would say of a package's refs if it were published and attached. Nothing is
stored. The exit status is 1 if a required ref would be unavailable.`,
		Example: "  loadout package check ./review -p shop",
		Args:    onePath,
		RunE: withAPI(func(cmd *cobra.Command, args []string, api *client.Client) error {
			files, err := readPackage(args[0], stderr(cmd))
			if err != nil {
				return err
			}
			preview, err := api.PreviewPackage(cmd.Context(), place, files)
			if err != nil {
				return err
			}
			return showLedger(cmd, place, preview.Refs)
		}),
	}
	placeFlags(cmd, &place)
	requireProject(cmd)
	return withJSON(cmd)
}

func pushCommand() *cobra.Command {
	var dryRun bool
	push := &cobra.Command{
		Use:   "push DIR",
		Short: "Publish a folder as a version of a package",
		Long: `Publish the folder that holds package.yaml. A version never changes once it is published.

Anyone with a grant can read a package, so hidden files such as .env and .git are left out. So are
node_modules, links and files that are not text.`,
		Example: `  loadout package push ./review --dry-run
  loadout package push ./review`,
		Args: onePath,
		RunE: withAPI(func(cmd *cobra.Command, args []string, api *client.Client) error {
			files, err := readPackage(args[0], stderr(cmd))
			if err != nil {
				return err
			}
			version, err := api.PublishPackage(cmd.Context(), model.PackageFiles{Files: files}, dryRun)
			if err != nil {
				return err
			}
			return show(cmd, version, func(out printer) {
				verb := "Published"
				if dryRun {
					verb = "Would publish"
				}
				out.linef("%s %s %s (files: %d, flows: %d, templates: %d).",
					verb, version.Name, version.Version, len(files), len(version.Flows), len(version.Templates))
				out.warnings(version.Warnings)
			})
		}),
	}
	push.Flags().BoolVar(&dryRun, "dry-run", false, "check the package, and publish nothing")
	return withJSON(push)
}

func readPackage(dir string, notes printer) (map[string]string, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("name the folder that holds package.yaml: %w", err)
	}
	defer root.Close()

	files, size := map[string]string{}, 0
	return files, fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		ignored := name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules")
		switch {
		case ignored && entry.IsDir():
			return fs.SkipDir
		case err != nil || ignored || entry.IsDir():
			return err
		case !entry.Type().IsRegular():
			notes.sayf("left out %s, which is not a regular file", name)
			return nil
		}
		file, err := root.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		text, err := readText(file, model.MaxPackageBytes)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", name, err)
		case !model.IsText(text):
			notes.sayf("left out %s, which is not UTF-8 text", name)
			return nil
		}
		if files[name], size = text, size+len(text); size > model.MaxPackageBytes {
			return fmt.Errorf("the files in %s pass the limit of %d MiB for a package", dir, model.MaxPackageBytes>>20)
		}
		return nil
	})
}
