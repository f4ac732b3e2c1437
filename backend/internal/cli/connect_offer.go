package cli

import (
	"context"
	"fmt"
	"net/http"

	"loadout/internal/client"
	"loadout/internal/model"
)

// turnOAuthOn offers that to a person who may edit the ref's server, and tells anyone else how it is done.
func (c connector) turnOAuthOn(ctx context.Context) (isOn bool, err error) {
	home, name, err := c.findServer(ctx)
	if err != nil {
		return false, err
	}
	out := c.out()
	if home.Scope == model.PackageScope {
		out.linef(`To turn OAuth on, add "oauth: {}" to the template %s in a new version of the package %s.`,
			name, home.Package)
		return false, nil
	}
	edit, err := c.rehearseOAuth(ctx, home, name)
	switch {
	case client.HasCode(err, model.ConfirmationRequired):
		out.linef("To turn OAuth on, run %s on a terminal.", c.place.CommandOn("connect", c.ref))
		return false, nil
	case isForbidden(err):
		out.linef("You may not edit %s. Ask someone who manages the %s's servers to run %s.",
			name, home.Scope, c.place.CommandOn("connect", c.ref))
		return false, nil
	case client.HasStatus(err, http.StatusUnprocessableEntity):
		out.linef("OAuth cannot be turned on as %s stands: %v", name, err)
		return false, nil
	case err != nil:
		return false, err
	case !c.prompt.isAttended():
		out.linef("To turn OAuth on, run %s on a terminal, or:", c.place.CommandOn("connect", c.ref))
		if out.linef("  %s", home.CommandOn("edit", name, "--oauth")); edit.trusts {
			out.linef("  %s", home.CommandOn("trust", name))
		}
		return false, nil
	}

	question := fmt.Sprintf("Turn OAuth on for %s in the %s", name, home.Scope)
	if out.definition(&edit.spec.Definition); edit.trusts {
		question += ", and trust it again"
	}
	for _, sentence := range edit.notices {
		out.linef("%s", sentence)
	}
	if agreed, err := c.prompt.confirm(question + "?"); !agreed {
		return false, err
	}
	_, err = edit.write.Told(edit.notices).Send(ctx)
	return err == nil, err
}

func (c connector) findServer(ctx context.Context) (model.Home, string, error) {
	if c.place.Project == "" {
		return model.Home{Scope: model.PlatformScope}, c.ref, nil
	}
	entry, err := c.api.Ref(ctx, c.place, c.ref)
	if err != nil {
		return model.Home{}, "", err
	}
	if entry == nil || entry.Server == nil {
		return model.Home{}, "", fmt.Errorf("%s has no server in %s", c.ref, c.place)
	}
	return entry.Server.HomeAt(c.place), entry.Server.Name, nil
}

// oauthEdit is a save that turns OAuth on, which the server has checked and not yet made.
type oauthEdit struct {
	spec model.ServerSpec
	// write is refused if anything has changed since, and trusts says that it also trusts the new definition.
	write   client.Write[model.Server]
	trusts  bool
	notices []string
}

func (c connector) rehearseOAuth(ctx context.Context, home model.Home, name string) (*oauthEdit, error) {
	servers := client.Servers(c.api, home)
	server, err := servers.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	spec := server.ServerSpec
	spec.OAuth, spec.Delivery = &model.OAuth{Account: model.PersonalAccount}, model.ViaGateway
	rehearse := func(trusts bool) (*oauthEdit, error) {
		write := servers.Put(name, spec).IfUnchanged(server.Stamp)
		if trusts {
			write = write.WithQuery("trust=true")
		}
		effects, write, err := write.Rehearse(ctx)
		if err != nil {
			return nil, err
		}
		if server.Trusted && !trusts {
			effects.Summary = append(effects.Summary, "It loses its trust, which a global admin can give again.")
		}
		return &oauthEdit{spec, write, trusts, effects.Summary}, nil
	}
	edit, err := rehearse(server.Trusted)
	// Only trying tells if the caller may trust: an unconfirmed login does not list what it could be given.
	if server.Trusted && isForbidden(err) {
		return rehearse(false)
	}
	return edit, err
}
