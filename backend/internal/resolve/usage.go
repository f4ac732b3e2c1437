package resolve

import (
	"slices"

	"loadout/internal/model"
)

// UsesOf lists the ledger's refs that resolve to a server.
func (c *Context) UsesOf(server *model.Server) []model.ServerUse {
	var uses []model.ServerUse
	key := server.Key(server.Name)
	for _, want := range c.LedgerWants().Sorted() {
		if winner := c.Winner(want.Ref); winner != nil && winner.Key(winner.Name) == key {
			use := model.ServerUse{
				Project: c.Project.Name, Environment: c.Environment.Name, Ref: want.Ref, Via: model.ViaPrecedence,
			}
			if c.Project.Bindings.Get(want.Ref) != nil {
				use.Via = model.ViaBinding
			}
			uses = append(uses, use)
		}
	}
	return uses
}

// Successor returns the server that would win a server's name if it were disabled or deleted, or nil.
func (c *Context) Successor(server *model.Server) *model.Server {
	candidates := c.Candidates(server.Name)
	at := slices.Index(candidates, server)
	if at < 0 || c.Project.Bindings.Get(server.Name) != nil {
		return nil
	}
	successor, _ := byPrecedence(server.Name, candidates[at+1:])
	return successor
}
