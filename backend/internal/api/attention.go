package api

import "loadout/internal/model"

// @ID getAttention
// @Summary List what needs you
// @Description Failing servers, changed tools, trust reviews, approvals, sign-ins and personal values: only those that you may see and can mend. What one act would mend in many places is listed once.
// @Tags Projects
// @Success 200 {object} model.Attention
// @Router /attention [get]
func (a *api) getAttention(r *request) (*model.Attention, error) {
	return a.Catalog.Attention(r.ctx, r.caller)
}
