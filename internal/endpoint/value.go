package endpoint

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Options are provider settings by option name.
type Options map[string]Value

// ValueKind is the JSON shape of a Value.
type ValueKind int

// The shapes. The zero Value is unset.
const (
	Unset ValueKind = iota
	TextKind
	IntKind
	BoolKind
	ListKind
	PairsKind
)

// Value is the value of one option: text, a whole number, a boolean, a list of texts, or text pairs.
type Value struct {
	kind  ValueKind
	text  string
	list  []string
	pairs map[string]string
}

// Text makes a text value.
func Text(s string) Value { return Value{kind: TextKind, text: s} }

// Int makes a number value.
func Int(n int) Value { return Value{kind: IntKind, text: strconv.Itoa(n)} }

// Bool makes a boolean value.
func Bool(b bool) Value { return Value{kind: BoolKind, text: strconv.FormatBool(b)} }

// List makes a list value.
func List(items ...string) Value { return Value{kind: ListKind, list: items} }

// Pairs makes a key-to-text value.
func Pairs(m map[string]string) Value { return Value{kind: PairsKind, pairs: m} }

// Kind returns the value's shape.
func (v Value) Kind() ValueKind { return v.kind }

// IsZero reports whether the value is unset.
func (v Value) IsZero() bool { return v.kind == Unset }

// Int returns the number, or 0 for anything else.
func (v Value) Int() int {
	n, _ := strconv.Atoi(v.text)
	return n
}

// Bool reports whether the value is true.
func (v Value) Bool() bool { return v.text == "true" }

// List returns a list's items, or a lone scalar as one item.
func (v Value) List() []string {
	if v.text != "" {
		return []string{v.text}
	}
	return v.list
}

// Pairs returns the pairs, or nil for anything else.
func (v Value) Pairs() map[string]string { return v.pairs }

// String writes the value as annotations do: lists as "a,b" and pairs as "k=v,k=v" in key order.
func (v Value) String() string {
	switch v.kind {
	case ListKind:
		return strings.Join(v.list, ",")
	case PairsKind:
		parts := make([]string, 0, len(v.pairs))
		for _, k := range slices.Sorted(maps.Keys(v.pairs)) {
			parts = append(parts, k+"="+v.pairs[k])
		}
		return strings.Join(parts, ",")
	default:
		return v.text
	}
}

// Equal reports whether two values have the same shape and content.
func (v Value) Equal(o Value) bool {
	return v.kind == o.kind && v.text == o.text && slices.Equal(v.list, o.list) && maps.Equal(v.pairs, o.pairs)
}

// MarshalJSON writes the value in its own shape.
func (v Value) MarshalJSON() ([]byte, error) {
	switch v.kind {
	case Unset:
		return []byte("null"), nil
	case IntKind, BoolKind:
		return []byte(v.text), nil
	case ListKind:
		return json.Marshal(append([]string{}, v.list...))
	case PairsKind:
		if v.pairs == nil {
			return []byte("{}"), nil
		}
		return json.Marshal(v.pairs)
	default:
		return json.Marshal(v.text)
	}
}

// UnmarshalJSON reads any of the shapes. Numbers and booleans inside a list or pairs become text.
func (v *Value) UnmarshalJSON(data []byte) error {
	data = bytes.TrimSpace(data)
	switch raw := string(data); {
	case raw == "null" || raw == "":
		*v = Value{}
	case raw == "true" || raw == "false":
		*v = Bool(raw == "true")
	case raw[0] == '"':
		*v = Value{kind: TextKind}
		return json.Unmarshal(data, &v.text)
	case raw[0] == '[':
		var items []scalar
		if err := json.Unmarshal(data, &items); err != nil {
			return err
		}
		*v = List()
		for _, item := range items {
			v.list = append(v.list, string(item))
		}
	case raw[0] == '{':
		var items map[string]scalar
		if err := json.Unmarshal(data, &items); err != nil {
			return err
		}
		*v = Pairs(make(map[string]string, len(items)))
		for k, item := range items {
			v.pairs[k] = string(item)
		}
	default:
		*v = Text(raw) // A fraction stays text, so that the option's own check can name it.
		if n, err := strconv.Atoi(raw); err == nil {
			*v = Int(n)
		}
	}
	return nil
}

type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	var v Value
	if err := v.UnmarshalJSON(data); err != nil {
		return err
	}
	if v.kind == ListKind || v.kind == PairsKind {
		return errors.New("an option holds a value, a list of values or key-value pairs, with no deeper nesting")
	}
	*s = scalar(v.text)
	return nil
}
