//go:build e2e

package e2e

import (
	"bytes"
	"compress/gzip"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

// transcript returns all that server-everything says behind a command, by topic. ref is "" where nothing is renamed.
func (d *desk) transcript(ref string, command ...string) (topics jsonObject) {
	d.t.Helper()
	d.runScript(&topics, "bridge-transcript.mjs", append([]string{ref}, command...)...)
	return topics
}

func TestTheReferenceServerSaysTheSameThroughTheBridge(t *testing.T) {
	t.Parallel()
	_, h := newHostingProject(t)
	direct := directCommand(nodeBin(t, "mcp-server-everything"))
	want := newDesk(t).transcript("", direct.Command)
	// Two transcripts of failures would be equal too.
	for topic, text := range map[string]string{
		"questions": "Any idea?", "changed roots": "file:///second", "progress seven": `"progress":3`,
		"task's result": "tides (historical)", "sampling as a task": "COMPLETED", "elicitation as a task": "COMPLETED",
		"logs": "Received Subscribe", "prompt's completion": "Frank", "template": "Resource 41", "large": "true",
	} {
		require.Contains(t, jsonText(want[topic]), text, topic)
	}

	compare := func(name, ref string, servers map[string]model.Definition, args ...string) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			project := newExecProject(t, h.Server)
			for name, definition := range servers {
				project.server(name, definition)
			}
			project.offer(model.Refs{Required: project.refs})
			got := project.desk().transcript(ref, project.bridge(args...)...)
			for _, topic := range slices.Sorted(maps.Keys(want)) {
				if topic != "handshake" || ref == "" {
					assert.Equal(t, want[topic], got[topic], topic)
				}
			}
		})
	}
	for name, definition := range map[string]model.Definition{
		"direct": direct, "hosted": h.reference("everything"), "http": {URL: startEverything(t, "streamableHttp")},
	} {
		servers := map[string]model.Definition{"everything": definition}
		compare(name+" joined", "everything", servers)
		compare(name+" single", "", servers, "everything")
	}
	for _, ref := range []string{"one", "two"} {
		compare("copy "+ref, ref, map[string]model.Definition{"one": direct, "two": direct})
	}
}

func TestTwoCopiesOfAServerKeepTheirOwnToolsAndResources(t *testing.T) {
	t.Parallel()
	project := newExecProject(t, servertest.StartProcess(t))
	// Cutting their tools' names would make them equal.
	long := strings.Repeat("long-", 10)
	for _, ref := range []string{"one", "two", long + "one", long + "two"} {
		definition := directCommand(nodeBin(t, "mcp-server-everything"))
		if strings.HasPrefix(ref, long) {
			definition = shellServer()
		}
		definition.Env = []model.Row{{Name: "COPY", Value: "copy " + ref}}
		project.server(ref, definition)
	}
	project.offer(model.Refs{Required: project.refs})
	e := openEditor(t, project.desk(), project.bridge())
	e.awaitTools("one_get-env", "two_get-env", "-"+statusTool)

	links := map[string]string{}
	for _, ref := range []string{"one", "two"} {
		assert.Contains(t, e.call(ref+"_get-env"), "copy "+ref)
		made, err := e.session.CallTool(t.Context(), &mcp.CallToolParams{
			Name: ref + "_gzip-file-as-resource", Arguments: jsonObject{"name": "same.gz", "data": "data:," + ref},
		})
		require.NoError(t, err)
		links[ref] = made.Content[0].(*mcp.ResourceLink).URI
	}
	assert.NotEqual(t, links["one"], links["two"])
	for ref, uri := range links {
		read, err := e.session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
		require.NoError(t, err)
		assert.Equal(t, uri, read.Contents[0].URI)
		unpacked, err := gzip.NewReader(bytes.NewReader(read.Contents[0].Blob))
		require.NoError(t, err)
		content, err := io.ReadAll(unpacked)
		require.NoError(t, err)
		assert.Equal(t, ref, string(content), uri)
	}

	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		var copies []string
		for _, tool := range e.tools() {
			assert.Regexp(c, `^[A-Za-z0-9_-]{1,50}$`, tool)
			if strings.HasPrefix(tool, "long-") {
				copies = append(copies, toolText(t, e.session, tool, jsonObject{"script": "echo $COPY"}))
			}
		}
		assert.ElementsMatch(c, []string{"copy " + long + "one", "copy " + long + "two"}, copies)
	}, gatewaytest.Patience, 10*gatewaytest.Tick)
}
