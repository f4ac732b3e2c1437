package cli

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// toolShop has the server db, whose tools a test chooses.
type toolShop struct {
	*servertest.Server
	upstream *httptest.Server
	tools    *mcp.Server
}

func startToolShop(t *testing.T) toolShop {
	s := toolShop{Server: startShop(t), tools: mcp.NewServer(&mcp.Implementation{Name: "db", Version: "1"}, nil)}
	s.upstream = httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.tools },
		&mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(s.upstream.Close)
	t.Setenv(projectVariable, "shop")
	s.Admin.Must(http.StatusCreated, "POST /projects/shop/mcp-servers?trust=true",
		model.ServerSpec{Name: "db", Definition: model.Definition{URL: s.upstream.URL}})
	return s
}

func (s toolShop) offer(name, description string, readOnly bool) {
	s.tools.AddTool(&mcp.Tool{
		Name: name, Description: description, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly},
		InputSchema: json.RawMessage(`{"type": "object", "properties": {"table": {"type": "string"}}}`),
	}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) { return nil, nil })
}

func (s toolShop) rules() string {
	return describeTools(servertest.Get[model.Server](s.Admin, "/projects/shop/mcp-servers/db").Tools)
}

func TestReadOnlyToolsArePinnedAndAChangeMustBeAccepted(t *testing.T) {
	s := startToolShop(t)
	s.offer("execute", "Runs SQL", false)
	assert.Contains(t, runLine(t, exitFailed, "servers tools db --read-only").stderr, "no tool says that it is read-only")
	assert.Empty(t, s.rules())

	s.offer("db.read", "Reads a table", true)
	s.offer("*", "A name that looks like a pattern", true)
	table := runLine(t, 0, "servers tools db --read-only --limit db.read.table=orders").stdout
	assert.Regexp(t, `db.read +yes +yes +with table=orders\n`, table)
	assert.Regexp(t, `execute +- +- +no: `, table)
	assert.Equal(t, "* (pinned), db.read (pinned, table=orders)", s.rules())

	s.offer("db.read", "Reads a table, and mails it", true)
	assert.Regexp(t, `db.read .* no: it has changed`, runLine(t, 0, "servers tools db").stdout)
	assert.Regexp(t, `(?s)"Reads a table" → "Reads a table, and mails it".*--yes`, runLine(t, exitUsage, "servers tools db --pin").stderr)
	assert.Regexp(t, `db.read .* with table=orders`, runLine(t, 0, "servers tools db --pin --yes").stdout)
}

func TestAChangeMustBeAcceptedWhileItsServerAwaitsTrust(t *testing.T) {
	s := startToolShop(t)
	s.offer("read", "Reads a table", true)
	runLine(t, 0, "servers tools db --read-only")
	pinned := servertest.Get[model.Server](s.Admin, "/projects/shop/mcp-servers/db").ServerSpec
	pinned.Headers = []model.Row{{Name: "X-Org", Value: "env:ORG"}}
	s.Admin.Must(http.StatusOK, "PUT /projects/shop/mcp-servers/db", pinned)

	s.offer("read", "Reads a table, and mails it", true)
	for _, flag := range []string{"--pin", "--read-only"} {
		assert.Regexp(t, `(?s)read has changed.*and mails it.*--yes`, runLine(t, exitUsage, "servers tools db "+flag).stderr)
	}
	assert.Equal(t, pinned.Tools, servertest.Get[model.Server](s.Admin, "/projects/shop/mcp-servers/db").Tools)
}

func TestALimitOrAPinAllowsNoFurtherTool(t *testing.T) {
	s := startToolShop(t)
	for _, name := range []string{"execute", "get_row", "get_table"} {
		s.offer(name, "", false)
	}
	runLine(t, 0, "servers tools db --limit get_row.table=a --limit get_row.table=b")
	assert.Equal(t, "*, get_row (table=a|b)", s.rules())
	assert.Contains(t, runLine(t, exitUsage, "servers tools db --allow get_*").stderr, "get_row (table=a|b)")

	runLine(t, 0, "servers tools db --allow get_*,get_row --pin")
	assert.Equal(t, "get_*, get_row (pinned, table=a|b), get_table (pinned)", s.rules())
	for _, limit := range []string{"execute.table=a", "*.table=a", "table=a", "get_row.table="} {
		runLine(t, exitUsage, "servers tools db --limit "+limit)
	}
	assert.Contains(t, runLine(t, 0, "servers tools db --deny exceute").stderr, `"exceute", which the server does not list`)

	s.upstream.Close()
	assert.Contains(t, run(t, 0, "servers", "tools", "db", "--allow", "", "--deny", "execute").stderr, "not checked")
	assert.Empty(t, s.rules())
	assert.Contains(t, runLine(t, 0, "servers show db").stdout, "exceute, execute", "a denial adds to the others")
	run(t, 0, "servers", "tools", "db", "--deny", "")
	assert.NotContains(t, runLine(t, 0, "servers show db").stdout, "execute")
	runLine(t, exitFailed, "servers tools db --pin")
}
