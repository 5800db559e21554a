package endpoint

// NoticeKind is something that people can be notified of.
type NoticeKind string

// The kinds.
const (
	NoticeApprovalNeeded NoticeKind = "approval_needed"
	NoticeDecided        NoticeKind = "decided"
	NoticeReady          NoticeKind = "ready"
	NoticeStalled        NoticeKind = "stalled" // Also sent for failed.
	NoticeDegraded       NoticeKind = "degraded"
	NoticeDrifted        NoticeKind = "drifted"
	NoticeExpiring       NoticeKind = "expiring"
)

// NoticeKinds lists every kind.
func NoticeKinds() []NoticeKind {
	return []NoticeKind{NoticeApprovalNeeded, NoticeDecided, NoticeReady, NoticeStalled, NoticeDegraded, NoticeDrifted, NoticeExpiring}
}

// Notice is one thing that happened. It is the payload of generic webhooks and of queued jobs.
type Notice struct {
	Kind       NoticeKind `json:"kind"`
	Team       string     `json:"team"`
	Cluster    string     `json:"cluster"`
	Endpoint   string     `json:"endpoint"`
	EndpointID string     `json:"endpointId"`
	RequestID  string     `json:"requestId,omitempty"`
	// Text says what happened. It may hold users' words, and is never markup.
	Text string `json:"text"`
}

// NewNotice makes a notice about an endpoint.
func NewNotice(kind NoticeKind, endpointID string, spec Spec, text string) Notice {
	return Notice{Kind: kind, Team: spec.Team, Cluster: spec.Cluster, Endpoint: spec.Name, EndpointID: endpointID, Text: text}
}
