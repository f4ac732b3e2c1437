package api

import (
	"strings"
	"time"

	"loadout/internal/access"
)

const (
	// deviceCookie is followed by the name of an account. It outlasts the sign-in, so that others' wrong passwords
	// cannot lock this browser out.
	deviceCookie = "loadout_device_"
	devicePath   = BasePath + "/auth/login"
	deviceTTL    = 365 * 24 * time.Hour
	// maxDevices keeps the cookies of a browser that many people share within what proxies accept.
	maxDevices = 20
)

// passwordClient describes the sender of a password. It has a browser drop the device cookies that are too many.
func (a *api) passwordClient(r *request) access.Client {
	client := access.Client{Address: r.ClientIP(), Proofs: map[string]string{}}
	var oldestFirst []string // RFC 6265 has browsers send them so.
	for _, cookie := range r.Request.Cookies() {
		if account, ok := strings.CutPrefix(cookie.Name, deviceCookie); ok {
			client.Proofs[account] = cookie.Value
			oldestFirst = append(oldestFirst, cookie.Name)
		}
	}
	if len(oldestFirst) > maxDevices {
		a.setCookie(r, oldestFirst[0], devicePath, "", -time.Second)
	}
	return client
}

func (a *api) setDevice(r *request, device access.Device) {
	a.setCookie(r, deviceCookie+device.Account, devicePath, device.Proof, deviceTTL)
}
