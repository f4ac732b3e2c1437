package rules

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

func layersOf(t testing.TB, texts ...string) (layers []model.ToolRules) {
	for _, text := range texts {
		var layer model.ToolRules
		require.NoError(t, json.Unmarshal([]byte(text), &layer))
		layers = append(layers, layer)
	}
	return layers
}

// judge returns the code of a call's refusal, or "".
func judge(p *Policy, name, arguments string) string {
	tool, refusal := p.Tool(name)
	if refusal == nil {
		_, refusal = tool.Check([]byte(arguments))
	}
	if refusal == nil {
		return ""
	}
	return refusal.Code
}

func TestNames(t *testing.T) {
	policy := Compile(layersOf(t, `{
		"tools": [{"name": "get_*"}, {"name": "get_me", "digest": "a"}, {"name": "star*", "digest": "b"}, {"name": "a*b"}],
		"deniedTools": ["get_secret*", "get_key"]}`)...)
	for _, name := range []string{"get_", "get_issue", "get_me", "get_keys", "star*", "a*b"} {
		assert.Empty(t, judge(policy, name, ""), name)
	}
	for _, name := range []string{
		"", "get", "GET_issue", " get_issue", "stars", "axb", "get_../delete", "get_%2e%2e",
		"get_secret", "get_SECRETS", "get_key ", "get_\u212Aey", "get_key\x00x", "get_ME", "get_me\n",
	} {
		assert.Equal(t, ToolNotAllowed, judge(policy, name, ""), "%q", name)
	}
	pinned, _ := policy.Tool("get_me")
	assert.Equal(t, []string{"a"}, pinned.Pins)
	assert.Empty(t, judge(Compile(), "", "anything"))
}

func TestArguments(t *testing.T) {
	policy := Compile(layersOf(t, `{"tools": [
		{"name": "*"},
		{"name": "push*", "arguments": {"repo_name": ["shop", "7"]}},
		{"name": "push_branch", "arguments": {"head": ["agent/*", "../up/*", "v1.*"]}},
		{"name": "close", "arguments": {"issue": [42], "force": [false]}}]}`)...)
	for _, call := range [][2]string{
		{"read", `{"repo_name": "other"}`},
		{"push", `{"repo_name": "shop", "other": {"repo_name": "x"}, "a": 1, "a": 2}`},
		{"push", ` { "r\u0065po_name" : "\u0073hop" } `},
		{"close", `{"issue": 42, "force": false}`},
	} {
		assert.Empty(t, judge(policy, call[0], call[1]), call)
	}
	for _, arguments := range []string{
		``, `null`, `{}`, `["shop"]`, `"{\"repo_name\":\"shop\"}"`, `{"x": {"repo_name": "shop"}}`,
		`{"repo_name": "Shop"}`, `{"repo_name": "shop "}`, `{"repo_name": "shop\u0000"}`, `{"repo_name": "shop/../x"}`,
		`{"repo_name": ["shop"]}`, `{"repo_name": {"a": "shop"}}`, `{"repo_name": null}`, `{"repo_name": 7}`,
		`{"repo_name": "shop", "repo_name": "shop"}`, `{"repo_name": "x", "repo_name": "shop"}`, `{"Repo_Name": "shop"}`,
	} {
		assert.Equal(t, ArgumentNotAllowed, judge(policy, "push", arguments), arguments)
	}
	for _, spelling := range []string{
		"REPO_NAME", "repoName", "repo-name", " repo_name", "repo_name[]", `repo_name\u0000x`, "ｒepo_name", `repo_name\ud800`,
	} {
		assert.Equal(t, ArgumentNotAllowed, judge(policy, "push", `{"repo_name": "shop", "`+spelling+`": "x"}`), spelling)
	}
	for _, name := range []string{"PUSH", " push", "Push_all"} {
		assert.Equal(t, ArgumentNotAllowed, judge(policy, name, `{"repo_name": "x"}`), name)
	}
	for _, issue := range []string{`"42"`, "42.0", "4.2e1", "43", "true"} {
		assert.Equal(t, ArgumentNotAllowed, judge(policy, "close", `{"force": false, "issue": `+issue+`}`), issue)
	}

	push := func(head string) string {
		return judge(policy, "push_branch", `{"repo_name": "shop", "head": "`+head+`"}`)
	}
	for _, head := range []string{"agent/", "agent/a.b", "agent/100%", "agent/ü%20x", "../up/x", "v1.2"} {
		assert.Empty(t, push(head), head)
	}
	for _, head := range []string{
		"agent", "main", "agent/..", "agent/../main", `agent/..\\main`, "agent/%2e%2E/main", "agent/.%252e", "agent/．．/",
		"agent/‥/", `agent/.\t./`, `agent/.\u200b./`, "agent/%2525252525252e.", `agent/\ud800`, "../up/../x", "v1../x",
		"agent/" + strings.Repeat("x", maxMatchedBytes+1),
	} {
		assert.Equal(t, ArgumentNotAllowed, push(head), head)
	}
}

func TestARefusalSaysWhatIsAllowedAndNotWhatWasSent(t *testing.T) {
	tool, _ := Compile(layersOf(t,
		`{"tools": [{"name": "*", "arguments": {"head": ["main", "dev", "agent/*"]}}]}`,
		`{"tools": [{"name": "*", "arguments": {"head": ["m*", "agent/7/*"]}}]}`)...).Tool("push")
	_, refusal := tool.Check([]byte(`{"head": "private"}`))
	assert.Equal(t, `was given a value that is not allowed: in this task, its argument "head" must be "main" or `+
		`text that starts with "agent/7/" and has no ".."`, refusal.Why)
}

//nolint:testifylint // The order of members and the digits of numbers count.
func TestDescribe(t *testing.T) {
	tool, _ := Compile(layersOf(t, `{"tools": [{"name": "*", "arguments": {
		"repo": ["7", 7], "issue": ["7", 7], "head": ["agent/*"], "state": ["open", "gone"]}}]}`)...).Tool("a")
	assert.Equal(t, `{"name":"a","inputSchema":{"type":"object","properties":{"z":{"maximum":18446744073709551615},`+
		`"repo":{"type":"string","enum":["7"]},"issue":{"type":"integer","enum":[7]},"state":{"enum":["open"]},`+
		`"head":{"description":"The branch.\n\nIt must be text that starts with \"agent/\" and has no \"..\"."}},`+
		`"required":["z","repo","head","issue","state"]},"future":1}`,
		string(tool.Describe([]byte(`{"name":"a","inputSchema":{"type":"object","properties":{"z":{"maximum":18446744073709551615},`+
			`"repo":{"type":"string","default":"x"},"issue":{"type":"integer"},"state":{"enum":["open",{},"closed"]},`+
			`"head":{"description":"The branch."}},"required":["z","repo"]},"future":1}`))))
}

func TestOnlyToolsAreOfferedWhereAllAreLimited(t *testing.T) {
	const limited = `"arguments": {"repo": ["shop"]}`
	for tools, isOffered := range map[string]bool{
		`{"name": "a"}`: true,
		`{"name": "a"}, {"name": "b", ` + limited + `}`:                           true,
		`{"name": "get_*", ` + limited + `}, {"name": "get_a"}, {"name": "drop"}`: false,
		`{"name": "b", ` + limited + `}`:                                          false,
		`{"name": "a"}, {"name": "*", ` + limited + `}`:                           false,
	} {
		policy := Compile(layersOf(t, `{"tools": [`+tools+`]}`, `{"tools": [{"name": "*"}], "deniedTools": ["drop"]}`)...)
		for method := range strings.FieldsSeq("resources/read resources/list prompts/get completion/complete tasks/list Tools/Call x") {
			assert.Equal(t, isOffered, policy.AllowsMethod(method), "%s under %s", method, tools)
		}
		assert.True(t, policy.AllowsMethod("notifications/cancelled"))
	}
}

func TestBind(t *testing.T) {
	server := &model.ServerSpec{Tools: []model.ToolRule{{Name: "a", Digest: "server's"}, {Name: "b"}, {Name: "c"}}}
	both, rest, faults := Bind(server, layersOf(t, `{"tools": [{"name": "a"}, {"name": "b", "digest": "binding's"}, {"name": "wider"}]}`)[0])
	assert.Equal(t, []model.ToolRule{{Name: "a", Digest: "server's"}, {Name: "b", Digest: "binding's"}}, both.Tools)
	assert.Nil(t, rest)
	assert.Empty(t, faults)

	for binding, fits := range map[string]bool{`[{"name": "wider"}]`: false, `[{"name": "w*"}]`: false, `[{"name": "a*"}]`: true} {
		_, _, faults = Bind(server, layersOf(t, `{"tools": `+binding+`}`)[0])
		assert.Equal(t, fits, len(faults) == 0, binding)
	}
	server = &model.ServerSpec{Definition: model.Definition{Delivery: model.Direct}}
	_, _, faults = Bind(server, model.ToolRules{DeniedTools: []string{"a"}})
	assert.Len(t, faults, 1)
}
