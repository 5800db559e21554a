package endpoint

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// Controllers splice paths into rule languages and nginx configuration, so only plain URL characters pass.
	pathChars   = regexp.MustCompile(`^([-A-Za-z0-9/._~!&()+,=:@]|%[0-9a-fA-F]{2})*`)
	headerName  = regexp.MustCompile(`^[-A-Za-z0-9_.]{1,256}$`)
	headerValue = regexp.MustCompile(`^[!#-\[\]-_a-~]([ !#-\[\]-_a-~]*[!#-\[\]-_a-~])?$`)
	grpcService = regexp.MustCompile(`^([A-Za-z_]\w{0,127}(\.[A-Za-z_]\w{0,63}){0,12})?$`)
	grpcMethod  = regexp.MustCompile(`^([A-Za-z_]\w{0,255})?$`)
)

// CheckPath says why a path cannot be routed.
func CheckPath(path string) error {
	if rest := path[len(pathChars.FindString(path)):]; rest != "" {
		switch r := []rune(rest)[0]; {
		case r == '*':
			return errors.New("it has a wildcard, but a prefix already covers everything beneath it")
		case unicode.IsControl(r):
			return errors.New("it has a control character")
		default:
			return fmt.Errorf("it has the character %q", r)
		}
	}
	segments := strings.Split(path, "/")
	switch {
	case !strings.HasPrefix(path, "/"):
		return errors.New("it does not start with /")
	case len(path) > 1024:
		return errors.New("it is longer than 1024 characters")
	case strings.Contains(path, "//"), strings.Contains(strings.ToLower(path), "%2f"):
		return errors.New("it has a double or encoded slash")
	case slices.Contains(segments, "."), slices.Contains(segments, ".."):
		return errors.New("it has a dot segment")
	}
	return nil
}

// Match names the requests that a route takes on a host. Two routes with the same match compete.
func (r Route) Match() string {
	match := r.Path
	switch {
	case r.GRPC != nil:
		match = strings.TrimSuffix("/"+r.GRPC.Service+"/"+r.GRPC.Method, "/")
	case r.PathType != PathExact && r.Path != "/":
		match = strings.TrimSuffix(r.Path, "/") // A prefix matches whole segments, so /a and /a/ are one.
	}
	return match
}

func (s Spec) validateRoutes() Findings {
	if fs := tooMany("routes", len(s.Routes), MaxRoutes); fs != nil {
		return fs
	}
	var fs Findings
	seen := map[string]int{}
	for i, r := range s.Routes {
		field := fmt.Sprintf("routes[%d]", i)
		if r.Host != "" && !slices.Contains(s.Hosts, r.Host) {
			fs.Add(Errorf("invalid-host", field+".host", "%q is not one of the endpoint's hosts.", r.Host).WithFix("Add it to hosts."))
		}
		fs.Add(r.validateMatch(field)...)
		fs.Add(r.validateAction(field)...)

		hosts := s.HostsOf(r)
		if len(hosts) == 0 {
			hosts = []string{""}
		}
		for _, host := range hosts {
			key := fmt.Sprint(host, r.Match(), r.PathType, r.Headers)
			if first, repeated := seen[key]; repeated {
				fs.Add(Errorf("duplicate-route", field+".path", "This route matches the same requests as route %d.", first+1).
					WithFix("Remove one, or change its path."))
				break
			}
			seen[key] = i
		}
	}
	return fs
}

func (r Route) validateMatch(field string) Findings {
	var fs Findings
	if r.GRPC == nil {
		if err := CheckPath(r.Path); err != nil {
			fs.Add(Errorf("invalid-path", field+".path", "%q cannot be routed: %v.", r.Path, err).
				WithFix("Use a plain path such as / or /api."))
		}
	} else {
		if r.Path != "" || r.PathType != "" || r.Redirect != nil {
			fs.Add(Errorf("conflicting-fields", field+".grpc", "A gRPC route has no path and no redirect.").WithFix("Remove them."))
		}
		if !grpcService.MatchString(r.GRPC.Service) || !grpcMethod.MatchString(r.GRPC.Method) {
			fs.Add(Errorf("invalid-value", field+".grpc", "That is not a gRPC service and method.").
				WithFix("Write them as in the .proto file, such as shop.v1.Cart and AddItem."))
		}
	}
	if r.PathType != "" && r.PathType != PathExact {
		fs.Add(Errorf("invalid-value", field+".pathType", "%q is not a path type.", r.PathType).WithFix("Use prefix or exact."))
	}
	fs.Add(tooMany(field+".headers", len(r.Headers), 16)...)
	names := map[string]bool{}
	for i, h := range r.Headers {
		if !headerName.MatchString(h.Name) || !headerValue.MatchString(h.Value) || len(h.Value) > 1024 || names[strings.ToLower(h.Name)] {
			fs.Add(Errorf("invalid-value", fmt.Sprintf("%s.headers[%d]", field, i), "The header %q cannot be matched with %q.", h.Name, h.Value).
				WithFix("Name each header once, and give it plain text without quotes or backslashes."))
		}
		names[strings.ToLower(h.Name)] = true
	}
	return fs
}

func (r Route) validateAction(field string) Findings {
	single := r.Service != "" || !r.Port.IsZero()
	switch {
	case single && len(r.Backends) > 0, r.Redirect != nil && (single || len(r.Backends) > 0):
		return Findings{Errorf("conflicting-fields", field, "A route has a service, backends or a redirect, but only one of them.").
			WithFix("Keep one.")}
	case r.Redirect != nil:
		return r.Redirect.validate(field + ".redirect")
	case len(r.Backends) == 0:
		return validateTarget(field+".service", field+".port", r.Service, r.Port)
	}
	fs := tooMany(field+".backends", len(r.Backends), 16)
	weighted := false
	for i, b := range r.Backends {
		field := fmt.Sprintf("%s.backends[%d]", field, i)
		fs.Add(validateTarget(field+".service", field+".port", b.Service, b.Port)...)
		if b.Weight != nil && (*b.Weight < 0 || *b.Weight > 1_000_000) {
			fs.Add(Errorf("out-of-range", field+".weight", "A weight is 0 to 1000000, not %d.", *b.Weight).WithFix("Correct it."))
		}
		weighted = weighted || b.Weight == nil || *b.Weight != 0
	}
	if !weighted {
		fs.Add(Errorf("out-of-range", field+".backends", "Every weight is 0, so no request would be answered.").WithFix("Give one backend a weight."))
	}
	return fs
}

func (r Redirect) validate(field string) Findings {
	var fs Findings
	refuse := func(part, problem string) {
		fs.Add(Errorf("invalid-redirect", field+part, "The redirect is not valid: %s.", problem).WithFix("Correct it."))
	}
	if r == (Redirect{Status: r.Status}) {
		refuse("", "it changes nothing, so it would loop")
	}
	if r.Scheme != "" && r.Scheme != "http" && r.Scheme != "https" {
		refuse(".scheme", "the scheme is http or https")
	}
	if r.Host != "" && (CheckHost(r.Host) != nil || r.Host[0] == '*') {
		refuse(".host", "the host is one DNS name")
	}
	if r.Port < 0 || r.Port > 65535 {
		refuse(".port", "the port is 1 to 65535")
	}
	if err := CheckPath(r.Path); r.Path != "" && err != nil {
		refuse(".path", err.Error())
	}
	if r.Status != 0 && r.Status != 301 && r.Status != 302 {
		refuse(".status", "the status is 301 or 302")
	}
	return fs
}
