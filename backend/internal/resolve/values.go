package resolve

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"loadout/internal/credential"
	"loadout/internal/model"
)

// anyValue stands in for a value that the resolver cannot or may not see, and that it takes to be usable.
const anyValue = "x"

// judgedByTask reports whether a server's host references are judged by what a launch says of its own host.
func (c *Context) judgedByTask(server *model.ResolvedServer) bool {
	return server.Delivery == model.Direct && c.Host.TaskEnv != nil
}

// checkValues fills in the server as far as the resolver knows its values, and reports what would fail.
func (c *Context) checkValues(e *Effective) {
	server := &e.Server
	values := credential.Values{Host: func(name string) string { return c.hostValue(e, name) }}
	var variables []credential.Variable
	for list, row := range server.SentRows() {
		_, readsHost := row.HostVariable()
		if list != model.VariableRows && !readsHost {
			continue
		}
		if row.Secret != "" {
			values.Secrets = c.outlineOf(server, row)
		}
		filled, err := values.Fill(server.Transport, list, row)
		if err != nil {
			c.addMissing(e, list, row, err)
			filled.Text = anyValue
		}
		switch {
		case list == model.VariableRows:
			variables = append(variables, credential.Variable{Row: row, Filled: filled})
		case list == model.KeyRow && filled.Text != anyValue && !credential.FactsOf(filled.Text).PrivateKey:
			c.addMissing(e, list, row, &credential.ValueError{Row: row, Problem: credential.NoPrivateKey})
		}
	}
	_, err := credential.Template{URL: server.URL, Args: server.Args, Cwd: server.Cwd}.Fill(variables)
	if unusable, ok := errors.AsType[*credential.ValueError](err); ok {
		reason := unusable.Reason()
		if at, found := slices.BinarySearchFunc(server.Secrets, unusable.Row.Secret, byName); found {
			reason.Fix.Command = SecretCommand(c.place(), "set", server.Secrets[at])
		}
		e.addReason(reason)
	}
}

func (c *Context) hostValue(e *Effective, name string) string {
	switch {
	case name == model.WorkspaceVariable && e.Server.Delivery == model.Direct:
		return anyValue
	case name == model.WorkspaceVariable, c.judgedByTask(&e.Server) && !c.Host.TaskEnv[name]:
		return ""
	case c.judgedByTask(&e.Server), !e.mayRead(name):
		return anyValue
	default:
		return c.Host.Getenv(name)
	}
}

// outlineOf returns, by name, what stands in for the value of a row's secret. pinSecrets reports one that is missing.
func (c *Context) outlineOf(server *model.ResolvedServer, row model.Row) map[string]string {
	secret, value := c.Environment.Secrets.Get(row.Secret), c.valueIn(server, row.Secret)
	switch {
	case value.isUnset() && row.MayBeUnset():
		return nil
	case secret == nil || secret.Type == model.FileSecret:
		return map[string]string{row.Secret: anyValue}
	default:
		return map[string]string{row.Secret: cmp.Or(value.facts.Outline, anyValue)}
	}
}

func (c *Context) addMissing(e *Effective, list model.RowList, row model.Row, err error) {
	switch name, _ := row.HostVariable(); {
	case name == model.WorkspaceVariable:
		e.add(model.EnvMissing, name, "Deliver the server directly, or give the row another value.",
			"PWD is the folder where the task starts, which the gateway does not know.")
	case c.judgedByTask(&e.Server):
		e.add(model.EnvMissing, name, fmt.Sprintf("Set %s where the task runs.", name),
			"The variable %s is not set on the task's host.", name)
	case e.Server.Delivery == model.Direct:
		e.add(model.EnvMissing, name,
			fmt.Sprintf("Set %s on the task's host, and run loadout exec or loadout test --local there. "+
				"Any other launch names it in hostEnv.", name),
			"This server reads %s where the task runs. On Loadout's server, %v.", name, err)
	default:
		e.addReason(model.Reason{
			Code: model.EnvMissing, Subject: name, Message: fmt.Sprintf("On Loadout's server, %v.", err),
			Remedy: fmt.Sprintf("Set %s for loadout serve and restart it, or overlay the slot.", name),
			Fix:    c.fixSlot(&e.Server, list, row, name),
		})
	}
}

// mayRead keeps a project from learning which variables the server has by naming them.
func (e *Effective) mayRead(variable string) bool {
	ownedByProject := e.Server.Scope == model.EnvironmentScope || e.Server.Scope == model.ProjectScope
	return !slices.ContainsFunc(e.Reasons, func(reason model.Reason) bool {
		return reason.Code == model.Untrusted && ownedByProject ||
			reason.Code == model.EnvNotAllowed && reason.Subject == variable
	})
}
