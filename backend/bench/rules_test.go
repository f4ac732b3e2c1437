package bench

import (
	"strings"
	"testing"

	"loadout/bench/echo"
	"loadout/internal/model"
)

// BenchmarkRules calls a tool whose argument a launch limits, beside patterns and denials. Its floor is the same call
// by a task without rules.
func BenchmarkRules(b *testing.B) {
	i := startInstallation(b, "")
	i.addProject("shop", 1, startRole(b, "echo"))
	limits := model.ToolRules{
		Tools: []model.ToolRule{
			{Name: "*", Arguments: map[string][]any{"message": {"hi", "hello", "agent/*"}}},
			{Name: "create*", Arguments: map[string][]any{"head": {"agent/*"}}},
		},
		DeniedTools: []string{"delete*", "close"},
	}
	free := i.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude})
	limited := i.Admin.Launch("shop", model.LaunchRequest{
		Agent: model.Claude, Limits: map[string]model.ToolRules{"server-0": limits},
	})
	for _, size := range []struct{ name, more string }{
		{"small", `"owner":"acme","state":"open","perPage":30,"labels":["bug"],`},
		{"100kB", `"body":"` + strings.Repeat(`some text\n`, 9000) + `",`},
	} {
		body := strings.Replace(toolCall, `"message"`, size.more+`"message"`, 1)
		callAs := func(task model.Task) exchange {
			return mcpExchange(b, i.URL+"/mcp/"+task.ID+"/server-0", task.Token, body).holds(echo.Result)
		}
		b.Run(size.name, func(b *testing.B) { against(b, httpFloor(b, callAs(free)), "req", anyOf(callAs(limited))) })
	}
}
