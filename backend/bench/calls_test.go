package bench

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

var historyCalls = flag.Int("calls", 10_000_000, "the size of the call log that is searched")

// BenchmarkCallSearch times the first page of each filter, and a month's charts, for people who see more and less.
func BenchmarkCallSearch(b *testing.B) {
	onEachDatabase(b, func(b *testing.B, start func() installation) {
		i, began := start(), time.Now()
		h := logHistory(i, *historyCalls)
		b.Run("storage", func(b *testing.B) {
			report(b, map[string]float64{"bytes/call": i.storedBytes() / float64(h.calls), "logged/s": float64(h.calls) / time.Since(began).Seconds()})
		})
		day := func(n int) string { return h.since.AddDate(0, 0, n).Format(time.RFC3339) }
		month := "since=" + day(0) + "&until=" + day(historyDays)
		require.Equal(b, h.calls, servertest.Get[model.Activity](i.Admin, "/activity?"+month).Total.Calls)

		busiest, quietest := h.users[0], h.users[historyUsers-1]
		names := strings.NewReplacer("BUSY", busiest.Email, "QUIET", quietest.Email, "FIRST", h.firstTask, "IDLE", h.launched[0].ID,
			"MONTH", month, "WEEK", "since="+day(historyDays-7)+"&until="+day(historyDays), "DAY1", day(1), "DAY29", day(29), "DAY31", day(31))
		requests := []string{
			"calls?", "calls?project=project-0", "calls?project=project-19", "calls?project=none",
			"calls?user=BUSY", "calls?user=QUIET", "calls?user=none@example.com",
			// Project 0 lacks server-49, which is common elsewhere.
			"calls?server=server-0", "calls?server=server-49", "calls?server=rare", "calls?server=none",
			"calls?tool=tool-0", "calls?tool=tool-499", "calls?tool=rare", "calls?tool=none",
			"calls?outcome=ok", "calls?outcome=refused", "calls?outcome=cancelled", "calls?outcome=sent", "calls?outcome=error,refused,failed",
			"calls?task=FIRST", "calls?task=IDLE", "calls?since=DAY29", "calls?since=DAY31", "calls?until=DAY1", "calls?until=DAY29",
			"calls?server=server-0&outcome=failed", "calls?tool=tool-0&outcome=failed", "calls?user=QUIET&tool=tool-0&until=DAY29",
			"calls?tool=tool-0&outcome=sent", "calls?server=server-0&tool=tool-0", "calls?server=server-1&tool=tool-0",
			"activity?MONTH&by=server", "activity?MONTH&by=tool", "activity?MONTH&by=user",
			"activity?MONTH&by=user&server=server-0", "activity?MONTH&by=tool&outcome=failed", "activity?WEEK", "activity?",
		}
		viewers := []struct{ name, token string }{
			{"admin", i.Admin.Token},
			{"project", i.Member("project-admin", model.Place{Project: historyProject(0)}).Token},
			{"own", busiest.Token},
		}
		for _, request := range requests {
			b.Run(request, func(b *testing.B) {
				times := map[string]float64{}
				for _, viewer := range viewers {
					read := anyOf(i.exchange("GET /"+names.Replace(request), viewer.token, ""))
					load(b, 1, 0, read)
					times[viewer.name+"-ms"] = ms(load(b, 1, *roundTime/8, read).median)
				}
				report(b, times)
			})
		}
	})
}

// BenchmarkCallLog has 32 tasks call ten servers each at the gateway's full rate, and checks that every call is logged.
func BenchmarkCallLog(b *testing.B) {
	upstream := startRole(b, "upstream")
	floor := httpFloor(b, callExchange(b, startRole(b, "proxy", "BENCH_UPSTREAM="+upstream), "token"))
	onEachDatabase(b, func(b *testing.B, start func() installation) {
		i := start()
		i.addProject("shop", 10, upstream)
		var calls []exchange
		for range 32 {
			task := i.Member("developer", inShop).Launch("shop", model.LaunchRequest{Agent: model.Claude})
			for n := range 10 {
				calls = append(calls, callExchange(b, fmt.Sprint(i.URL, "/mcp/", task.ID, "/server-", n), task.Token))
			}
		}
		sent := against(b, floor, "req", anyOf(calls...))

		load(b, 1, 0, anyOf(newExchange(b, "GET "+i.URL+"/metrics", i.Admin.Token, "").holds("\nloadout_call_log_dropped_total 0\n")))
		i.Restart() // A server writes the rest of its call log as it stops.
		require.Equal(b, sent, servertest.Get[model.Activity](i.Admin, "/activity").Total.Calls, "every call is logged")
	})
}
