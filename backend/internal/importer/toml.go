package importer

import (
	"errors"
	"fmt"

	"github.com/pelletier/go-toml/v2/unstable"
)

// maxKeyParts bounds how deep dotted keys can nest, as jsonc.MaxBrackets does for brackets.
const maxKeyParts = 16

// decodeTOML builds on the library's parser, not its decoder, which would lose the order of keys and
// the spelling of numbers, and takes time in the square of a table's size.
func (b block) decodeTOML() (value, error) {
	var parser unstable.Parser
	parser.Reset([]byte(b.text))
	root := &table{}
	current := root
	for parser.NextExpression() {
		var err error
		if expression := parser.Expression(); expression.Kind == unstable.KeyValue {
			err = b.setKey(current, expression)
		} else {
			current, err = b.define(root, expression)
		}
		if err != nil {
			return value{}, err
		}
	}
	fault, failed := errors.AsType[*unstable.ParserError](parser.Error())
	if !failed {
		return root.value(), nil
	}
	at := len(b.text)
	if len(fault.Highlight) > 0 {
		at = int(parser.Range(fault.Highlight).Offset)
	}
	return value{}, b.faultAt(at, fmt.Sprintf("cannot read the TOML: %.200s", fault.Message))
}

// table is a TOML value while later lines may still add to it.
type table struct {
	key    string
	offset int
	// leaf is set for anything but a table.
	leaf value
	// isList says that members are the items of a [[list]].
	isList, defined bool
	members         []*table
	byKey           map[string]*table
}

func (t *table) member(key string, offset int) *table {
	if t.isList {
		t = t.members[len(t.members)-1]
	}
	if t.byKey == nil {
		t.byKey = map[string]*table{}
	}
	if t.byKey[key] == nil {
		t.byKey[key] = &table{key: key, offset: offset}
		t.members = append(t.members, t.byKey[key])
	}
	return t.byKey[key]
}

func (t *table) value() value {
	v := t.leaf
	if v.kind == absent {
		v.kind = object
	}
	if t.isList {
		v.kind = list
	}
	for _, member := range t.members {
		v.children = append(v.children, member.value())
	}
	v.key, v.offset = t.key, t.offset
	return v
}

// define returns the new table that a [header], a [[header]] or a key names.
func (b block) define(t *table, node *unstable.Node) (*table, error) {
	at := 0
	for parts, keys := 1, node.Key(); keys.Next(); parts++ {
		at = int(keys.Node().Raw.Offset)
		if parts > maxKeyParts {
			return nil, b.faultAt(at, fmt.Sprintf("this key has more than the limit of %d parts", maxKeyParts))
		}
		if t.leaf.kind != absent {
			break
		}
		t = t.member(string(keys.Node().Data), b.start+at)
	}
	isItem := node.Kind == unstable.ArrayTable
	if t.defined && (!isItem || !t.isList) || len(t.members) > 0 && !t.isList && node.Kind != unstable.Table {
		return nil, b.faultAt(at, fmt.Sprintf("cannot read the TOML: %.80q is already defined", t.key))
	}
	if t.defined, t.isList = true, isItem; isItem {
		t.members = append(t.members, &table{})
		return t.members[len(t.members)-1], nil
	}
	return t, nil
}

func (b block) setKey(t *table, pair *unstable.Node) (err error) {
	if t, err = b.define(t, pair); err == nil {
		t.leaf, err = b.fromTOML(pair.Value())
	}
	return err
}

func (b block) fromTOML(node *unstable.Node) (value, error) {
	switch node.Kind {
	case unstable.Array:
		v := value{kind: list}
		for items := node.Children(); items.Next(); {
			item, err := b.fromTOML(items.Node())
			if err != nil {
				return value{}, err
			}
			v.children = append(v.children, item)
		}
		return v, nil
	case unstable.InlineTable:
		var inline table
		for pairs := node.Children(); pairs.Next(); {
			if err := b.setKey(&inline, pairs.Node()); err != nil {
				return value{}, err
			}
		}
		return inline.value(), nil
	default:
		return value{kind: scalar, text: string(node.Data)}, nil
	}
}
