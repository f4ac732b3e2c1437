package api

import (
	"loadout/internal/model"
	"loadout/internal/rules"
)

// @ID previewToolRules
// @Summary Try tool rules
// @Description What some layers of rules make of some tools, as the gateway would decide. It stores nothing.
// @Tags Tasks
// @Param body body model.RulesTrial true "-"
// @Success 200 {object} model.Page[model.ToolVerdict]
// @x-dry-run false
// @Router /tool-rules/preview [post]
func (*api) previewToolRules(r *request, body *model.RulesTrial) (page model.Page[model.ToolVerdict], _ error) {
	if err := body.Validate().Err(); err != nil {
		return page, err
	}
	policy, size := rules.Compile(body.Layers...), 0
	for _, tool := range body.Tools {
		if err := r.ctx.Err(); err != nil {
			return page, err
		}
		verdict := policy.Try(tool)
		if size += model.SizeOf(verdict); size > model.MaxPageBytes {
			return page, model.Invalid("tools", "the answer would be too large; try fewer tools at a time")
		}
		page.Items = append(page.Items, verdict)
	}
	return page, nil
}
