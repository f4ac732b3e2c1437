package cli

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"loadout/internal/client"
	"loadout/internal/model"
)

// toolUse counts one user's calls of one tool.
type toolUse struct {
	User     string    `json:"user"`
	Server   string    `json:"server"`
	Tool     string    `json:"tool"`
	Calls    int       `json:"calls"`
	Errors   int       `json:"errors"`
	LastCall time.Time `json:"lastCall"`
}

func (u *toolUse) cells(tool, lastCall string) []string {
	return []string{u.User, u.Server, tool, strconv.Itoa(u.Calls), strconv.Itoa(u.Errors), lastCall}
}

var toolUseTable = listing[toolUse]{
	none:   callTable.none,
	header: "USER SERVER TOOL CALLS ERRORS LAST",
	row:    func(u *toolUse) []string { return u.cells(u.Tool, localTime(u.LastCall)) },
}

var toolUseSheet = sheet[toolUse]{
	header: "user server tool calls errors lastCall",
	row:    func(u *toolUse) []string { return u.cells(sheetName(u.Tool), u.LastCall.UTC().Format(sheetTime)) },
}

func (s *callSearch) summarize(cmd *cobra.Command, api *client.Client) error {
	uses, indexes := []toolUse{}, map[toolUse]int{}
	_, err := api.EachCallPage(cmd.Context(), s.filter, int(s.limit), func(calls []model.Call) error {
		for _, call := range calls {
			key := toolUse{User: call.User, Server: call.Server, Tool: call.Tool}
			if _, ok := indexes[key]; !ok {
				indexes[key], uses = len(uses), append(uses, key)
			}
			uses[indexes[key]].add(call)
		}
		return nil
	})
	if err != nil {
		return err
	}
	slices.SortStableFunc(uses, func(a, b toolUse) int {
		return cmp.Or(cmp.Compare(a.User, b.User), cmp.Compare(b.Calls, a.Calls))
	})
	if s.csv {
		return toolUseSheet.stream(cmd.OutOrStdout())(uses)
	}
	return toolUseTable.show(cmd, uses)
}

func (u *toolUse) add(call model.Call) {
	u.Calls++
	if call.Outcome.IsError() {
		u.Errors++
	}
	if call.Time.After(u.LastCall) {
		u.LastCall = call.Time
	}
}
