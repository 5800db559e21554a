package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/portico-portal/portico/internal/endpoint"
)

type nodeKind int

const (
	literal nodeKind = iota // A number, a boolean or null, spelt as in JSON.
	text
	list
	mapping
)

// node is a JSON value whose keys keep their order.
type node struct {
	kind   nodeKind
	scalar string
	items  []node
	fields []field
}

type field struct {
	key   string
	value node
}

// treeOf reads a value through its JSON form, so that keys come in the order of its struct.
func treeOf[T any](v T) node {
	data, err := json.Marshal(v)
	must(err)
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	return readNode(dec)
}

func readNode(dec *json.Decoder) node {
	token, err := dec.Token()
	must(err)
	switch t := token.(type) {
	case nil:
		return node{scalar: "null"}
	case string:
		return node{kind: text, scalar: t}
	case json.Delim:
		n := node{kind: list}
		if t == '{' {
			n.kind = mapping
		}
		for dec.More() {
			if item := readNode(dec); n.kind == mapping {
				n.fields = append(n.fields, field{item.scalar, readNode(dec)})
			} else {
				n.items = append(n.items, item)
			}
		}
		_, err := dec.Token()
		must(err)
		return n
	default:
		return node{scalar: fmt.Sprint(t)}
	}
}

// keyOrder is the order in which people write the keys of Kubernetes specs. Others follow alphabetically.
var keyOrder = []string{
	"group", "kind", "type", "name", "namespace", "sectionName", "ingressClassName", "loadBalancerClass", "selector",
	"parentRefs", "hostnames", "host", "hosts", "tls", "defaultBackend", "rules", "matches", "filters", "path", "pathType",
	"service", "method", "protocol", "port", "targetPort", "nodePort", "ports",
}

// objectTree gives an object one key order, whether its spec comes from the renderer, Postgres or a cluster.
func objectTree(o endpoint.Object) node {
	n := treeOf(o)
	for i, f := range n.fields {
		if f.key == "spec" {
			n.fields[i].value = f.value.tidy()
		}
	}
	return n
}

// tidy orders keys and drops nulls, at every depth.
func (n node) tidy() node {
	for i, item := range n.items {
		n.items[i] = item.tidy()
	}
	n.fields = slices.DeleteFunc(n.fields, func(f field) bool { return f.value.kind == literal && f.value.scalar == "null" })
	for i, f := range n.fields {
		n.fields[i].value = f.value.tidy()
	}
	rank := func(f field) int {
		if i := slices.Index(keyOrder, f.key); i >= 0 {
			return i
		}
		return len(keyOrder)
	}
	slices.SortFunc(n.fields, func(a, b field) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.key, b.key)) })
	return n
}

// must is for encoding in memory, of values that came from JSON.
func must(err error) {
	if err != nil {
		panic("export: " + err.Error())
	}
}

// get returns the value at a path of keys, or the zero node.
func (n node) get(path ...string) node {
	for _, key := range path {
		i := slices.IndexFunc(n.fields, func(f field) bool { return f.key == key })
		if i < 0 {
			return node{}
		}
		n = n.fields[i].value
	}
	return n
}

func (n node) isZero() bool { return n.kind == literal && n.scalar == "" }

// set puts a value at a path of keys, making the mappings on the way. A zero value is left out.
func (n *node) set(value node, path ...string) {
	if value.isZero() {
		return
	}
	if len(path) == 0 {
		*n = value
		return
	}
	i := slices.IndexFunc(n.fields, func(f field) bool { return f.key == path[0] })
	if i < 0 {
		i, n.fields = len(n.fields), append(n.fields, field{key: path[0]})
	}
	n.kind = mapping
	n.fields[i].value.set(value, path[1:]...)
}

// without returns a mapping that lacks some keys.
func (n node) without(keys ...string) node {
	n.fields = slices.DeleteFunc(slices.Clone(n.fields), func(f field) bool { return slices.Contains(keys, f.key) })
	return n
}
