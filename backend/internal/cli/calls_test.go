package cli

import (
	"bufio"
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/store"
)

// startCalling points the commands at a server with a task, which may call only the tool "echo".
func startCalling(t *testing.T) (*gatewaytest.Loadout, *gatewaytest.Task) {
	signedOut(t)
	loadout := gatewaytest.Start(t)
	t.Setenv("LOADOUT_URL", loadout.URL)
	t.Setenv("LOADOUT_TOKEN", loadout.Admin.Token)
	spec := model.ServerSpec{Definition: model.Definition{URL: gatewaytest.Serve(t, gatewaytest.NewShowcase().Stateless(true))}}
	spec.Tools = []model.ToolRule{{Name: "echo"}}
	return loadout, loadout.Launch(spec)
}

func readCSV(t require.TestingT, text string) [][]string {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	return rows
}

func TestCallsAreFilteredAndCounted(t *testing.T) {
	loadout, task := startCalling(t)
	developer := loadout.Developer()
	theirs := loadout.LaunchAs(developer)
	session := task.Connect(nil)
	for _, tool := range []string{"echo", "wipe", "echo"} {
		session.Call(tool)
	}
	theirs.Connect(nil).Call("echo")
	task.AssertCalls("echo ok", "wipe refused", "echo ok")
	theirs.AssertCalls("echo ok")
	loadout.Admin.Must(http.StatusCreated, "POST /projects", model.ProjectSpec{Name: "other"})
	count := func(flags string) int {
		return len(decode[model.Page[model.Call]](t, runLine(t, 0, "calls --json "+flags)).Items)
	}

	for flags, want := range map[string]int{
		"--since 7d": 4, "--until 1h": 0, "--limit 3": 3, "-p other": 0, "-e absent": 0, "--server docs": 4,
		"--tool wipe": 1, "--outcome ok,failed": 3, "--user admin@example.com": 3, "--task " + theirs.ID: 1,
	} {
		assert.Equal(t, want, count(flags), flags)
	}
	assert.Regexp(t, `admin@example.com +\w+/default +docs +wipe +refused +tool_not_allowed +\d+ms +`+task.ID, runLine(t, 0, "calls").stdout)
	assert.Regexp(t, `^USER.*\nadmin\S+ +docs +echo +2 +0 .*\nadmin\S+ +docs +wipe +1 +1 .*\n\S+ +docs +echo +1 +0 .*\n$`, runLine(t, 0, "calls --summary").stdout)
	assert.Len(t, readCSV(t, runLine(t, 0, "calls --summary --csv").stdout), 4)
	assert.Len(t, readCSV(t, runLine(t, 0, "calls --csv --tool absent").stdout), 1)
	assert.Contains(t, runLine(t, exitFailed, "calls --outcome bad").stderr, "outcome: must be")
	for _, flags := range []string{"-p ohter", "-p ohter --csv", "-p ohter --summary", "-p ohter --follow", "--server ohter"} {
		assert.Contains(t, runLine(t, exitFailed, "calls "+flags).stderr, `"ohter" that you can see`, flags)
	}
	runLine(t, exitUsage, "calls --follow --until 1h")

	t.Setenv("LOADOUT_PROJECT", "other")
	assert.Equal(t, []int{0, 4, 1}, []int{count(""), count("--all-projects"), count("--task " + theirs.ID)})
	t.Setenv("LOADOUT_TOKEN", developer.Token)
	assert.Equal(t, 1, count("--all-projects"))
}

func TestAToolsNameStaysText(t *testing.T) {
	_, task := startCalling(t)
	cells := map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "\t=1": `\t=1`, "\r=1": `\r=1`, "\x20=1": "' =1",
		`a,"b"`: `a,"b"`, "a\n=1": `a\n=1`, "a;=1": "a;'=1", "\x1b[2J": `\x1b[2J`, "a-b=c": "a-b=c", "007": "'007", "TRUE": "'TRUE",
	}
	var logged, want, got []string
	for name, cell := range cells {
		// The official client would copy the name to a header, which cannot hold all of these.
		body, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": map[string]any{"name": name}})
		require.NoError(t, err)
		reply, err := (&http.Client{Transport: task}).Post(task.URL, "application/json", strings.NewReader(string(body)))
		require.NoError(t, err)
		require.NoError(t, reply.Body.Close())
		logged, want = append(logged, name+" refused"), append(want, cell)
	}
	task.AssertCalls(logged...)

	rows := readCSV(t, runLine(t, 0, "calls --csv").stdout)
	for _, row := range rows[1:] {
		got = append(got, row[6])
	}
	assert.Equal(t, "tool", rows[0][6])
	assert.ElementsMatch(t, want, got)
	for _, line := range []string{"calls", "calls --csv", "calls --summary", "calls --summary --csv"} {
		output := runLine(t, 0, line).stdout
		assert.Equal(t, 1+len(cells), strings.Count(output, "\n"), line)
		assert.False(t, strings.ContainsAny(output, "\x1b\r\t"), line)
	}
}

func TestNoCellIsAFormulaWhateverTheSeparator(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringOf(rapid.RuneFrom([]rune("=+-@;,\"' \t\r\n\u00a0a"))).Draw(t, "name")
		var text strings.Builder
		require.NoError(t, callSheet.stream(&text)([]model.Call{{Tool: name}}))
		rows := readCSV(t, text.String())
		require.Len(t, rows, 2)
		for _, cell := range append(rows[1], strings.Split(text.String(), ";")...) {
			start := strings.TrimLeftFunc(cell, func(r rune) bool { return r == '"' || unicode.IsSpace(r) })
			assert.NotRegexp(t, `^[-=+@]`, start)
		}
	})
}

func TestCSVHasEveryPage(t *testing.T) {
	loadout, task := startCalling(t)
	calls := make([]store.LoggedCall, 2*model.MaxPageSize+1)
	for i := range calls {
		calls[i].Call = model.Call{
			TaskID: task.ID, Time: model.Now().Add(-time.Duration(i) * time.Second), Server: "docs", Tool: "echo", Outcome: model.CallOK,
		}
	}
	require.NoError(t, loadout.Core().Store.LogCalls(t.Context(), store.NewCallRows(calls)))

	var times []string
	for _, row := range readCSV(t, runLine(t, 0, "calls --csv").stdout)[1:] {
		times = append(times, row[0])
	}
	assert.Len(t, times, len(calls))
	assert.IsDecreasing(t, times)
	assert.Len(t, readCSV(t, runLine(t, 0, "calls --csv --limit 1001").stdout), 1+1001)
	assert.Contains(t, runLine(t, 0, "calls").stderr, "the newest 50")
}

func TestFollowingPrintsEachCallOnceAndOutlastsARestart(t *testing.T) {
	loadout, task := startCalling(t)
	session := task.Connect(nil)
	session.Call("first")
	session.Call("second")
	task.AssertCalls("first refused", "second refused")
	follow := func(flags ...string) (next func() string) {
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		reader, writer := io.Pipe()
		root := newRoot()
		root.SetContext(ctx)
		root.SetOut(writer)
		root.SetErr(writer)
		go func() {
			defer writer.Close()
			execute(root, append([]string{"calls", "--follow", "--outcome", "refused"}, flags...))
		}()
		t.Cleanup(func() {
			stop()
			_, _ = io.Copy(io.Discard, reader)
		})
		lines := bufio.NewScanner(reader)
		return func() string {
			require.True(t, lines.Scan())
			return lines.Text()
		}
	}
	table, lines := follow(), follow("--json")
	expect := func(tool string) {
		assert.Regexp(t, ` docs +`+tool+` +refused `, table())
		assert.Equal(t, tool, decode[model.Call](t, printed{stdout: lines()}).Tool)
	}

	assert.Regexp(t, `^TIME +USER`, table())
	expect("first")
	expect("second")
	session.Call("echo")
	session.Call("third")
	expect("third")

	loadout.Stop()
	assert.Contains(t, table(), "still following")
	assert.Contains(t, lines(), "still following")
	require.NoError(t, loadout.Run())
	task.Connect(nil).Call("fourth")
	expect("fourth")
}

func TestTheAuditLogsCSVHasEveryEventAndNoFormula(t *testing.T) {
	server := startShop(t)
	for range 51 {
		server.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude, Label: "a;=1+1"})
	}
	rows := readCSV(t, runLine(t, 0, "audit --action task.launch --csv").stdout)
	require.Len(t, rows, 52)
	assert.Equal(t, []string{"shop", "default", "admin@example.com", "task.launch"}, rows[1][1:5])
	assert.Contains(t, rows[1][7], "a;'=1+1")
	assert.Contains(t, runLine(t, 0, "tasks list --json").stderr, "These are the newest 50")
}
