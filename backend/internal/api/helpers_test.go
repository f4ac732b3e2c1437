package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

type (
	object = servertest.Object
	client = servertest.Client
)

const (
	shop    = "/projects/shop"
	shopEnv = shop + "/environments/default"
)

var (
	inShop    = model.Place{Project: "shop"}
	inShopEnv = model.Place{Project: "shop", Environment: "default"}
	asClaude  = model.LaunchRequest{Agent: model.Claude}
)

// startShop starts an installation that has the project shop.
func startShop(t testing.TB, env ...string) (*servertest.Server, *client) {
	t.Helper()
	s := servertest.Start(t, env...)
	s.Admin.Must(http.StatusCreated, "POST /projects", object{"name": "shop"})
	return s, s.Admin
}

func withSecret(name, url, secret string) object {
	return object{"name": name, "url": url, "headers": []object{{"name": "Authorization", "secret": secret, "prefix": "Bearer "}}}
}

func problem(reply *servertest.Reply) model.Problem { return servertest.As[model.Problem](reply) }

func badFields(reply *servertest.Reply) []string {
	var fields []string
	for _, fault := range problem(reply).Errors {
		fields = append(fields, fault.Field)
	}
	return fields
}

func codes(reasons []model.Reason) []model.ReasonCode {
	var list []model.ReasonCode
	for _, reason := range reasons {
		list = append(list, reason.Code)
	}
	return list
}

func warningCodes(warnings []model.Warning) []string {
	var list []string
	for _, warning := range warnings {
		list = append(list, warning.Code)
	}
	return list
}

func items[T any](c *client, path string) []T { return servertest.Get[model.Page[T]](c, path).Items }

// entry returns the ledger's row for a ref in shop.
func entry(t *testing.T, c *client, ref string) model.LedgerEntry {
	t.Helper()
	for _, row := range items[model.LedgerEntry](c, shop+"/ledger") {
		if row.Ref == ref {
			return row
		}
	}
	assert.Failf(t, "the ledger lacks a ref", "%s", ref)
	return model.LedgerEntry{}
}

func config(s *servertest.Server, task model.Task) model.TaskConfig {
	return servertest.Get[model.TaskConfig](s.With(task.Token), "/tasks/self/config")
}
