//go:build e2e

package e2e

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

func TestASavedLoginListsWhatItCanMendOnceConfirmed(t *testing.T) {
	d := newLoginDesk(t)
	d.logIn()
	assert.Equal(t, "Nothing needs you.\n", d.loadout(0, "attention").stdout)

	d.server.Admin.Must(http.StatusCreated, "POST /projects/shop/mcp-servers", model.ServerSpec{Name: "tool", Definition: directCommand("true")})
	d.loadout(0, "exec", "-p", "shop", "--agent", "claude", "--", "true") // That ends the confirmation.
	assert.Regexp(t, `\ntrust +tool +shop +No task gets it.* loadout servers trust tool -p shop\n$`, d.loadout(0, "attention").stdout)

	var attention model.Attention
	require.NoError(t, json.Unmarshal([]byte(d.loadout(0, "attention", "--json").stdout), &attention))
	assert.Equal(t, &model.Home{Scope: model.ProjectScope, Project: "shop"}, attention.Items[0].Home)
}
