package catalog

import (
	"fmt"
	"slices"

	"loadout/internal/model"
	"loadout/internal/resolve"
)

const (
	// maxListed bounds the refusals and the holdovers of a reply, and maxPlaces the environments of all its refusals.
	maxListed = 100
	maxPlaces = 2000
	// spelledOut is how many of a list a sentence or a summary names.
	spelledOut = 3
)

// report gathers the effects in each environment, and says once what several have in common.
type report struct {
	model.Effects
	// sends and refusals hold the position of each in its list.
	sends    map[sendKey]int
	refusals map[string]int
	places   int
	refused  []model.Place
	refs     []string
}

type sendKey struct {
	secret, destination string
	personal            bool
}

func newReport() *report { return &report{sends: map[sendKey]int{}, refusals: map[string]int{}} }

func (r *report) addSends(place model.Place, sends []model.SecretSend) {
	for _, send := range sends {
		key := sendKey{send.Secret, send.Destination, send.Personal}
		if _, known := r.sends[key]; !known {
			r.sends[key], r.Sends = len(r.Sends), append(r.Sends, send)
		}
		listed := &r.Sends[r.sends[key]]
		listed.AsKey = listed.AsKey && send.AsKey
		listed.Environments = append(listed.Environments, place)
	}
}

func (r *report) addRefusals(place model.Place, refusals []model.Refusal) {
	if len(refusals) > 0 {
		r.refused = append(r.refused, place)
	}
	for _, refusal := range refusals {
		if refusal.Ref != "" {
			r.refs = append(r.refs, refusal.Ref)
		}
		for i := range refusal.Reasons {
			refusal.Reasons[i].Fix = model.Fix{} // It is for one environment, and a refusal for many.
		}
		key := fmt.Sprint(refusal.Message, refusal.Reasons)
		_, known := r.refusals[key]
		if r.places == maxPlaces || !known && len(r.Refusals) == maxListed {
			continue
		}
		if !known {
			r.refusals[key], r.Refusals = len(r.Refusals), append(r.Refusals, refusal)
		}
		listed := &r.Refusals[r.refusals[key]]
		listed.Environments = append(listed.Environments, place)
		r.places++
	}
}

func (r *report) addHoldover(holdover model.Holdover) {
	choice, verb := holdover.Revocation, "have"
	thing, where := "the server "+choice.Server, ""
	if choice.StaleOnly {
		thing = "an old value of " + choice.Secret
	} else if choice.Secret != "" {
		thing = "the secret " + choice.Secret
	}
	if choice.User != "" {
		where = " of yours"
	}
	if choice.Project != "" {
		where += " in " + describePlaces(choice.Place())
	}
	if holdover.Tasks == 1 {
		verb = "has"
	}
	tasks := model.Plural(holdover.Tasks, "running task")
	holdover.Message = fmt.Sprintf("%s%s still %s %s.", tasks, where, verb, thing)
	r.Holdovers = append(r.Holdovers, holdover)
}

// finish returns the effects with their summary, or nil if there are none.
func (r *report) finish() *model.Effects {
	var sends, holdovers []string
	for i := range r.Sends {
		r.Sends[i].Message = describeSend(r.Sends[i])
		sends = append(sends, r.Sends[i].Message)
	}
	for _, holdover := range r.Holdovers {
		holdovers = append(holdovers, holdover.Message+" To revoke: "+holdover.Revocation.Command())
	}
	r.Summary = slices.Concat(
		abridged(sends, "new destination"), r.describeRefusals(), abridged(holdovers, "group of running tasks"))
	if r.Unchecked != "" {
		r.Summary = append(r.Summary, r.Unchecked)
	}
	if len(r.Summary) == 0 {
		return nil
	}
	r.RefusedEnvironments, r.Holdovers = len(r.refused), r.Holdovers[:min(len(r.Holdovers), maxListed)]
	return &r.Effects
}

func abridged(sentences []string, noun string) []string {
	if len(sentences) <= spelledOut {
		return sentences
	}
	rest := fmt.Sprintf("And %d more like that. The reply's effects list each %s.", len(sentences)-spelledOut, noun)
	return append(sentences[:spelledOut], rest)
}

func (r *report) describeRefusals() []string {
	if len(r.refused) == 0 {
		return nil
	}
	cause := r.Refusals[0].Message
	if len(r.Refusals) > 1 && len(r.refs) > 0 {
		cause = fmt.Sprintf("They need %s.", model.FirstFew(model.SortedSet(r.refs), spelledOut))
	}
	return []string{fmt.Sprintf("Launches will be refused in %s. %s", describePlaces(r.refused...), cause)}
}

func describeSend(send model.SecretSend) string {
	value := "The secret "
	if send.Personal {
		value = "Your own value of "
	}
	sent := resolve.SentTo(send.Destination, send.AsKey)
	if send.Destination == model.TaskDestination {
		sent += ", where whoever launches can read it"
	}
	return fmt.Sprintf("%s%s of %s will be %s.", value, send.Secret, describePlaces(send.Environments...), sent)
}

func describePlaces(places ...model.Place) string {
	names := make([]string, len(places))
	for i, place := range places {
		if names[i] = place.Project; place.Environment != "" {
			names[i] += "/" + place.Environment
		}
	}
	return model.FirstFew(names, spelledOut)
}
