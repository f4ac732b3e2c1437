package importer

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// maxKeyParts bounds how deep dotted keys can nest, as maxBrackets does for brackets.
const maxKeyParts = 16

// decodeTOML builds on the library's parser, not its decoder, which would lose the order of keys and
// the spelling of numbers, and takes time in the square of a table's size.
func (f *file) decodeTOML() (value, error) {
	var parser unstable.Parser
	parser.Reset([]byte(f.content))
	root := &table{}
	current := root
	for parser.NextExpression() {
		var err error
		if expression := parser.Expression(); expression.Kind == unstable.KeyValue {
			err = f.setKey(current, expression)
		} else {
			current, err = f.define(root, expression)
		}
		if err != nil {
			return value{}, err
		}
	}
	syntax, failed := errors.AsType[*unstable.ParserError](parser.Error())
	if !failed {
		return root.value(), nil
	}
	format, at := "TOML", len(f.content)
	if !strings.EqualFold(path.Ext(f.name), ".toml") {
		format = "file as JSON, which starts with {, or as TOML"
	}
	if len(syntax.Highlight) > 0 {
		at = int(parser.Range(syntax.Highlight).Offset)
	}
	return value{}, f.faultAt(at, fmt.Sprintf("cannot read the %s: %.200s", format, syntax.Message))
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
func (f *file) define(t *table, node *unstable.Node) (*table, error) {
	at := 0
	for parts, keys := 1, node.Key(); keys.Next(); parts++ {
		at = int(keys.Node().Raw.Offset)
		if parts > maxKeyParts {
			return nil, f.faultAt(at, fmt.Sprintf("this key has more than the limit of %d parts", maxKeyParts))
		}
		if t.leaf.kind != absent {
			break
		}
		t = t.member(string(keys.Node().Data), at)
	}
	isItem := node.Kind == unstable.ArrayTable
	if t.defined && (!isItem || !t.isList) || len(t.members) > 0 && !t.isList && node.Kind != unstable.Table {
		return nil, f.faultAt(at, fmt.Sprintf("cannot read the TOML: %.80q is already defined", t.key))
	}
	if t.defined, t.isList = true, isItem; isItem {
		t.members = append(t.members, &table{})
		return t.members[len(t.members)-1], nil
	}
	return t, nil
}

func (f *file) setKey(t *table, pair *unstable.Node) (err error) {
	if t, err = f.define(t, pair); err == nil {
		t.leaf, err = f.fromTOML(pair.Value())
	}
	return err
}

func (f *file) fromTOML(node *unstable.Node) (value, error) {
	switch node.Kind {
	case unstable.Array:
		v := value{kind: list}
		for items := node.Children(); items.Next(); {
			item, err := f.fromTOML(items.Node())
			if err != nil {
				return value{}, err
			}
			v.children = append(v.children, item)
		}
		return v, nil
	case unstable.InlineTable:
		var inline table
		for pairs := node.Children(); pairs.Next(); {
			if err := f.setKey(&inline, pairs.Node()); err != nil {
				return value{}, err
			}
		}
		return inline.value(), nil
	default:
		return value{kind: scalar, text: string(node.Data)}, nil
	}
}
