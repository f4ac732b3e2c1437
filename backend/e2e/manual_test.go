//go:build e2e

package e2e

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func readManual(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(servertest.Root(t), page))
	require.NoError(t, err)
	return string(text)
}

func fencedBlocks(t *testing.T, page, language string) (blocks []string) {
	t.Helper()
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(readManual(t, "docs/"+page), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func isRun(block string) bool { return !strings.HasPrefix(block, "# Not run by the tests: ") }

// shellBlocks returns the blocks of a page that are to be run.
func shellBlocks(t *testing.T, page string) []string {
	t.Helper()
	blocks := slices.DeleteFunc(fencedBlocks(t, page, "sh"), func(block string) bool { return !isRun(block) })
	require.NotEmpty(t, blocks)
	return blocks
}

// runBy has, for each page with shell blocks, the test that runs them.
var runBy = map[string]func(*testing.T){
	"../README.md":        TestTheQuickStartWorksAsWritten,
	"quick-start.md":      TestTheQuickStartWorksAsWritten,
	"gateway.md":          TestTheQuickStartWorksAsWritten,
	"cli.md":              TestTheCommandLinePageWorksAsWritten,
	"agents.md":           TestTheAgentsPageWorksAsWritten,
	"editors.md":          TestTheEditorsAndOAuthPagesWorkAsWritten,
	"oauth.md":            TestTheEditorsAndOAuthPagesWorkAsWritten,
	"orchestrators.md":    TestTheOrchestratorsPageWorksAsWritten,
	"ci.md":               TestTheGitHubWorkflowWorksAsWritten,
	"operations.md":       TestTheOperationsPageWorksAsWritten,
	"api.md":              TestTheAPIPageWorksAsWritten,
	"secrets.md":          TestSecretsAndGroupsWorkAsWritten,
	"single-sign-on.md":   TestSecretsAndGroupsWorkAsWritten,
	"hosting.md":          TestTheDatabaseAndItsLeakWorkAsWritten,
	"connection-tests.md": TestTheDatabaseAndItsLeakWorkAsWritten,
	"access.md":           TestTheDatabaseAndItsLeakWorkAsWritten,
	"tool-rules.md":       TestTheDatabaseAndItsLeakWorkAsWritten,
	"activity.md":         TestTheDatabaseAndItsLeakWorkAsWritten,
	"leaks.md":            TestTheDatabaseAndItsLeakWorkAsWritten,
	"health.md":           TestTheDatabaseAndItsLeakWorkAsWritten,
	"concepts.md":         TestThePagesOnConfigurationPrintWhatTheyShow,
	"git.md":              TestThePagesOnConfigurationPrintWhatTheyShow,
	"import.md":           TestThePagesOnConfigurationPrintWhatTheyShow,
	"import-formats.md":   TestThePagesOnConfigurationPrintWhatTheyShow,
	"values.md":           TestThePagesOnConfigurationPrintWhatTheyShow,
	"sharing.md":          TestThePagesOnConfigurationPrintWhatTheyShow,
	"packages.md":         TestThePagesOnConfigurationPrintWhatTheyShow,
	"package-files.md":    TestThePagesOnConfigurationPrintWhatTheyShow,
	"effects.md":          TestThePagesOnConfigurationPrintWhatTheyShow,
	"reasons.md":          TestThePagesOnConfigurationPrintWhatTheyShow,
}

func TestEachShellBlockIsRunOrSaysThatItIsNot(t *testing.T) {
	pages, err := fs.Glob(os.DirFS(filepath.Join(servertest.Root(t), "docs")), "*.md")
	require.NoError(t, err)
	for _, page := range append(pages, "../README.md") {
		assert.NotRegexp(t, "```(bash|shell|zsh|console)", readManual(t, "docs/"+page), "%s must label commands sh", page)
		hasBlocks := slices.ContainsFunc(fencedBlocks(t, page, "sh"), isRun)
		assert.Equal(t, hasBlocks, runBy[page] != nil, page)
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, err := fs.Glob(os.DirFS(servertest.Root(t)), "docs/*.md")
	require.NoError(t, err)
	readme := readManual(t, "README.md")
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, page := range append(pages, "README.md") {
		assert.True(t, page == "README.md" || strings.Contains(readme, "("+page+")"), "the README does not list %s", page)
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(readManual(t, page), -1) {
			target := readManual(t, filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page))))
			anchors := []string{""}
			for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(target, -1) {
				anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
			}
			assert.Contains(t, anchors, link[2], "%s links to %s", page, link[0])
		}
	}
}

func TestTheManualNamesWhatExists(t *testing.T) {
	var tests []string
	require.NoError(t, filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, "_test.go") {
			tests = append(tests, regexp.MustCompile(`func Test\w+`).FindAllString(readManual(t, filepath.Join("backend", "e2e", path)), -1)...)
		}
		return err
	}))
	for _, name := range regexp.MustCompile("`(Test\\w+)`").FindAllStringSubmatch(readManual(t, "docs/security.md"), -1) {
		assert.Contains(t, tests, "func "+name[1])
	}

	codes := regexp.MustCompile(`(?:ReasonCode|Warn\w+) += "(\w+)"`)
	for _, code := range codes.FindAllStringSubmatch(readManual(t, "backend/internal/model/resolution.go")+readManual(t, "backend/internal/model/errors.go"), -1) {
		assert.Contains(t, readManual(t, "docs/reasons.md"), "`"+code[1]+"`")
	}
	for _, permission := range model.Permissions {
		assert.Contains(t, readManual(t, "docs/access.md"), "`"+string(permission)+"`")
	}
}
