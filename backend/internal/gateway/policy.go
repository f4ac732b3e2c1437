package gateway

import (
	"context"
	"net/http"
	"strings"

	"loadout/internal/model"
	"loadout/internal/rules"
	"loadout/internal/tasks"
	"loadout/internal/wire"
)

// policy is the part of a route that says which tools a task may see and call. It adds to the snapshot's rules what
// only the server can say: whether a pinned tool has changed, and whether a tool takes the arguments that are limited.
type policy struct {
	*rules.Policy
	pins    *pins
	schemas *knownSchemas
}

func newPolicy(server *model.ResolvedServer, id tasks.ServerID, service *tasks.Service, schemas *knownSchemas) policy {
	compiled := rules.Compile(server.RuleLayers()...)
	return policy{compiled, newPins(server.Ref, id, service, compiled.PinnedTools()), schemas}
}

// filtersTools reports whether a list of tools may need changes. If so, none passes unread.
func (p policy) filtersTools() bool { return !p.AllowsAll() }

// checkMessages refuses a request that asks for what the task may not have. A batch stands or falls whole.
func (c *call) checkMessages() error {
	var err error
	for i := range c.pending {
		if err == nil {
			err = c.checkMessage(c.pending[i])
		}
		c.pending[i].Arguments = nil
	}
	if err != nil {
		return c.refuseOnStream(err)
	}
	return nil
}

func (c *call) checkMessage(message wire.Request) error {
	policy, ref := c.route.policy, c.route.ref
	if !policy.AllowsMethod(message.Method) || message.WatchesResources && !policy.AllowsMethod("resources/subscribe") {
		return methodRefused(ref)
	} else if !message.IsCall() {
		return nil
	}
	tool, refused := policy.Tool(message.Name)
	var values []any
	if refused == nil {
		values, refused = tool.Check(message.Arguments)
	}
	if refused != nil {
		return toolRefused(ref, message.Name, refused.Code, refused.Why)
	}
	if len(tool.Arguments) > 0 {
		if err := c.checkDeclared(message.Name, tool, values); err != nil {
			return err
		}
	}
	return policy.pins.checkCall(c.ctx, message.Name, tool.Pins)
}

// checkDeclared makes sure that the server will go by the values that were checked.
func (c *call) checkDeclared(name string, tool rules.Tool, values []any) error {
	properties, err := c.route.policy.schemas.lookUp(c, name, tool)
	if err != nil {
		return err
	}
	for i, argument := range tool.Arguments {
		if refused := argument.Check(properties[i], values[i]); refused != nil {
			return toolRefused(c.route.ref, name, refused.Code, refused.Why)
		}
		if !repeats(c.header, values[i], argument.Name, properties[i].Header) {
			return toolRefused(c.route.ref, name, rules.ArgumentNotAllowed,
				"was sent an Mcp-Param header that differs from its argument "+argument.Name)
		}
	}
	return nil
}

// repeats reports whether every Mcp-Param header of some names has a value, since whatever stands in front of a server
// may route by them.
func repeats(header http.Header, value any, argument, declared string) bool {
	for name, texts := range header {
		name, isParam := strings.CutPrefix(name, wire.ParamPrefix)
		if !isParam {
			continue
		}
		name = rules.FoldArgument(name)
		if name != rules.FoldArgument(argument) && name != rules.FoldArgument(declared) {
			continue
		}
		if len(texts) != 1 || wire.DecodeHeader(texts[0]) != model.ArgumentText(value) {
			return false
		}
	}
	return true
}

// filterTool returns a tool of a list as the task may see it, or nil. An error fails the whole reply.
func (c *call) filterTool(name string, definition []byte) ([]byte, error) {
	policy, hidden := c.route.policy, c.redaction()
	tool, refused := policy.Tool(name)
	// A name that holds a credential is hidden whole, since under another the tool could not be called.
	if refused != nil || hidden.long.In([]byte(name)) {
		return nil, nil
	}
	if holds, err := policy.pins.checkListed(c.ctx, listedTool{name, definition, hidden}, tool.Pins); !holds {
		return nil, err
	}
	if len(tool.Arguments) == 0 {
		return definition, nil
	}
	schema := rules.SchemaOf(definition)
	if policy.schemas.note(c.route.id, name, tool, schema); tool.CheckSchema(schema) != nil {
		return nil, nil
	}
	described := tool.Describe(definition)
	if c.described += len(described) - len(definition); c.described > model.MaxMessageBytes {
		return nil, c.replyTooLarge()
	}
	return described, context.Cause(c.ctx)
}
