package diagnose

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/provider"
	"github.com/portico-portal/portico/internal/provider/registry"
)

// Drift lists the differences between a plan's objects and the cluster's: any approved field that differs, anything
// added to a spec that the API server does not fill in itself, and any added annotation that the provider knows
// and its controller does not write. Want is empty for what was added, and Got for what was removed.
//
// The manager named is the last of an object's Managers other than the portal.
func Drift(plan endpoint.Plan, live []endpoint.Live) []endpoint.Drift {
	p, known := registry.Get(plan.Class.Provider)
	var drift []endpoint.Drift
	for _, want := range plan.Objects {
		got := find(live, want.Ref())
		if got == nil {
			drift = append(drift, endpoint.Drift{Object: want.Ref(), Want: "present", Got: "deleted"})
			continue
		}
		c := comparison{template: endpoint.Drift{Object: want.Ref(), Manager: lastManager(got.Managers)}}
		c.pairs("metadata.labels", want.Metadata.Labels, got.Metadata.Labels, func(string) bool { return false })
		c.pairs("metadata.annotations", want.Metadata.Annotations, got.Metadata.Annotations, func(key string) bool {
			return known && provider.Knows(p, key)
		})
		c.value("spec", view[any](want.Spec), view[any](got.Spec))
		drift = append(drift, c.found...)
	}
	return drift
}

func lastManager(managers []string) string {
	for _, m := range slices.Backward(managers) {
		if m != endpoint.FieldManager {
			return m
		}
	}
	return ""
}

// comparison collects one object's drift. Specs are compared as loose JSON, so that it serves every kind.
type comparison struct {
	template endpoint.Drift
	found    []endpoint.Drift
}

func (c *comparison) add(field string, want, got any) {
	d := c.template
	d.Field, d.Want, d.Got = field, show(want), show(got)
	c.found = append(c.found, d)
}

func (c *comparison) pairs(path string, want, got map[string]string, matters func(key string) bool) {
	for _, key := range keysOf(want, got) {
		w, wanted := want[key]
		if g, present := got[key]; wanted && (!present || g != w) || !wanted && matters(key) {
			c.add(path+"["+key+"]", w, g)
		}
	}
}

func (c *comparison) value(path string, want, got any) {
	wantMap, wantsMap := want.(map[string]any)
	gotMap, gotsMap := got.(map[string]any)
	wantList, wantsList := want.([]any)
	gotList, gotsList := got.([]any)
	switch {
	case wantsMap && gotsMap:
		for _, key := range keysOf(wantMap, gotMap) {
			if w := wantMap[key]; w != nil || !filledIn(c.template.Object.Kind, path, key, gotMap) {
				c.value(path+"."+key, w, gotMap[key])
			}
		}
	case wantsList && gotsList:
		if path == "spec.ports" {
			gotList = alignPorts(wantList, gotList)
		}
		for i := range max(len(wantList), len(gotList)) {
			c.value(fmt.Sprintf("%s[%d]", path, i), at(wantList, i), at(gotList, i))
		}
	case !reflect.DeepEqual(want, got) && (!blank(want) || !blank(got)):
		c.add(path, want, got)
	}
}

// alignPorts puts a Service's ports in the approved order, which server-side apply does not keep.
func alignPorts(want, got []any) []any {
	rank := func(port any) int {
		g, _ := port.(map[string]any)
		i := slices.IndexFunc(want, func(item any) bool {
			w, _ := item.(map[string]any)
			return w["port"] == g["port"] && (w["protocol"] == g["protocol"] || w["protocol"] == nil)
		})
		if i < 0 {
			return len(want)
		}
		return i
	}
	return slices.SortedStableFunc(slices.Values(got), func(a, b any) int { return rank(a) - rank(b) })
}

// anyValue stands for whatever the server or an admission webhook chose.
const anyValue = "*"

// serverDefaults holds the fields that are filled in when absent, as KIND PARENT.FIELD, with their values as show
// writes them. Both kinds of route go by Route.
var serverDefaults = map[string]string{
	"Service spec.clusterIP": anyValue, "Service spec.clusterIPs": anyValue, "Service spec.ipFamilies": anyValue,
	"Service spec.ipFamilyPolicy": anyValue, "Service spec.healthCheckNodePort": anyValue, "Service ports.nodePort": anyValue,
	"Service spec.loadBalancerClass": anyValue, "Service spec.sessionAffinityConfig": anyValue,
	"Service spec.type": "ClusterIP", "Service spec.sessionAffinity": "None", "Service ports.protocol": "TCP",
	"Service spec.externalTrafficPolicy": "Cluster", "Service spec.internalTrafficPolicy": "Cluster",
	"Service spec.allocateLoadBalancerNodePorts": "true",

	"Ingress spec.ingressClassName": anyValue,

	"Route parentRefs.group": "gateway.networking.k8s.io", "Route parentRefs.kind": kindGateway,
	"Route backendRefs.kind": kindService, "Route backendRefs.weight": "1",
	"Route rules.matches": `[{"path":{"type":"PathPrefix","value":"/"}}]`, "Route matches.path": `{"type":"PathPrefix","value":"/"}`,
	"Route path.type": "PathPrefix", "Route path.value": "/", "Route headers.type": "Exact", "Route method.type": "Exact",
	"Route requestRedirect.statusCode": "302",
}

// filledIn reports whether a field that was not approved holds only what the server puts there.
func filledIn(kind, path, key string, got map[string]any) bool {
	if strings.HasSuffix(kind, "Route") {
		kind = "Route"
	}
	parent, _, _ := strings.Cut(path[strings.LastIndex(path, ".")+1:], "[")
	if key == "targetPort" {
		return got[key] == got["port"]
	}
	value, ok := serverDefaults[kind+" "+parent+"."+key]
	return ok && (value == anyValue || value == show(got[key]))
}

// blank reports whether a value is one that the server does not tell from an absent one.
func blank(v any) bool { return slices.Contains([]string{"", "[]", "{}"}, show(v)) }

func show(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return v
	default:
		data, _ := json.Marshal(v) // It came from JSON.
		return string(data)
	}
}

func at(items []any, i int) any {
	if i < len(items) {
		return items[i]
	}
	return nil
}

func keysOf[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
