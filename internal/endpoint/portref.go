package endpoint

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
)

// PortRef is a port given by number or by name. In JSON it is a number or a string.
type PortRef struct {
	Number int32
	Name   string
}

// PortNumber refers to a port by number.
func PortNumber(n int32) PortRef { return PortRef{Number: n} }

// ParsePortRef reads "80" as a number and anything else as a name.
func ParsePortRef(s string) PortRef {
	s = strings.TrimSpace(s)
	if n, err := strconv.ParseInt(s, 10, 32); err == nil {
		return PortRef{Number: int32(n)}
	}
	return PortRef{Name: s}
}

// IsZero reports whether no port was given.
func (p PortRef) IsZero() bool { return p == PortRef{} }

func (p PortRef) String() string {
	if p.Number != 0 {
		return strconv.Itoa(int(p.Number))
	}
	return p.Name
}

// MarshalJSON writes a number or a string.
func (p PortRef) MarshalJSON() ([]byte, error) {
	if p.Name != "" {
		return json.Marshal(p.Name)
	}
	return json.Marshal(p.Number)
}

// UnmarshalJSON accepts a number, a number in a string, or a name.
func (p *PortRef) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*p = ParsePortRef(text)
		return nil
	}
	*p = PortRef{}
	if json.Unmarshal(data, &p.Number) != nil {
		return errors.New("a port is a whole number or a name")
	}
	return nil
}
