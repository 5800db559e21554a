package endpoint

// Surroundings is what preflight read from the cluster around one spec.
type Surroundings struct {
	NamespaceLabels map[string]string
	// Services holds those of the spec's backends that exist.
	Services []Service
	// ServiceNames names the namespace's Services when a backend is missing, so that a message can offer them.
	ServiceNames []string
	// Served holds the routes, in any namespace, that objects which the portal does not manage have on the spec's hosts.
	Served []ServedRoute
	Quotas []Quota
}

// Service is a team's own Service.
type Service struct {
	Name        string            `json:"name"`
	Type        string            `json:"type"`
	Headless    bool              `json:"headless,omitempty"`
	Selector    map[string]string `json:"selector,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"` // Only cloud.google.com/neg and load-balancer keys.
	Ports       []ServicePort     `json:"ports"`
	// Ready counts the ready backends, and is nil when that is not known.
	Ready *int `json:"ready,omitempty"`
}

// ServicePort is one port of a Service.
type ServicePort struct {
	Name        string   `json:"name,omitempty"`
	Port        int32    `json:"port"`
	Protocol    Protocol `json:"protocol"`
	TargetPort  PortRef  `json:"targetPort"`
	AppProtocol string   `json:"appProtocol,omitempty"`
}

// Find returns the port with that number or name and protocol.
func (s Service) Find(ref PortRef, protocol Protocol) (ServicePort, bool) {
	for _, p := range s.Ports {
		if p.Protocol == protocol && (p.Port == ref.Number || ref.Name != "" && p.Name == ref.Name) {
			return p, true
		}
	}
	return ServicePort{}, false
}

// ServedRoute is a host and path that some object serves.
type ServedRoute struct {
	By Ref
	// Class is the IngressClass, or NAMESPACE/NAME of the Gateway. It is empty for an Ingress with no class.
	Class string
	Host  string
	Path  string
}

// Quota is one line of a ResourceQuota, such as services.loadbalancers.
type Quota struct {
	Name     string
	Resource string
	Hard     int64
	Used     int64
}
