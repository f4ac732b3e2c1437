package api

import "loadout/internal/model"

// @ID listCalls
// @Summary Search tool calls
// @Description The calls of the tasks that you may see, newest first. Arguments and results are never kept. A call appears within a second of its end. To follow the log, send each answer's position as after.
// @Tags Tasks
// @Param query query model.CallQuery false "-"
// @Success 200 {object} model.CallResults
// @Router /calls [get]
func (a *api) listCalls(r *request, query model.CallQuery) (model.CallResults, error) {
	return a.Tasks.SearchCalls(r.ctx, r.caller, query)
}

// @ID getActivity
// @Summary Chart tool calls
// @Description Calls, errors and latency over time, for the tasks that you may see. The period is the last 24 hours unless it is given, at most 400 days, and is widened to whole buckets. A bucket counts what GET /calls lists for the same filters and its bounds.
// @Tags Tasks
// @Param query query model.ActivityQuery false "-"
// @Success 200 {object} model.Activity
// @Router /activity [get]
func (a *api) getActivity(r *request, query model.ActivityQuery) (model.Activity, error) {
	return a.Tasks.Activity(r.ctx, r.caller, query)
}
