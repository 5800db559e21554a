package endpoint

import "time"

// RolloutState is where a roll-out stands.
type RolloutState string

// The states.
const (
	RolloutPending   RolloutState = "pending"
	RolloutRunning   RolloutState = "running"
	RolloutHalted    RolloutState = "halted"
	RolloutDone      RolloutState = "done"
	RolloutCancelled RolloutState = "cancelled"
)

// Rollout re-renders outdated endpoints as one reviewed, paced batch.
type Rollout struct {
	ID              string            `json:"id"`
	State           RolloutState      `json:"state" enum:"pending,running,halted,done,cancelled"`
	Reason          string            `json:"reason"`
	Replacing       bool              `json:"replacing" doc:"Every item replaces a load balancer. Otherwise none does."`
	Parallel        int               `json:"parallel" doc:"How many endpoints change at once."`
	IntervalSeconds int               `json:"intervalSeconds" doc:"The least time between starts."`
	Requester       string            `json:"requester"`
	RequesterID     string            `json:"requesterId"`
	Approver        string            `json:"approver,omitempty"`
	Note            string            `json:"note,omitempty" doc:"Why it halted."`
	Counts          map[ItemState]int `json:"counts"`
	Items           []RolloutItem     `json:"items,omitempty" doc:"Left out of lists."`
	CreatedAt       time.Time         `json:"createdAt"`
	ApproverID      string            `json:"-"`
	ApproverGroups  []string          `json:"-"`
	SteppedAt       *time.Time        `json:"-"`
}

// Interval is the least time between starts.
func (r Rollout) Interval() time.Duration { return time.Duration(r.IntervalSeconds) * time.Second }

// ItemState is how far one endpoint of a roll-out has got.
type ItemState string

// The states.
const (
	ItemWaiting  ItemState = "waiting"
	ItemApplying ItemState = "applying"
	ItemDone     ItemState = "done"
	ItemFailed   ItemState = "failed"
	ItemSkipped  ItemState = "skipped"
)

// RolloutItem is an outdated endpoint, and what re-rendering it would do.
type RolloutItem struct {
	EndpointID   string    `json:"endpointId"`
	Name         string    `json:"name"`
	Team         string    `json:"team"`
	Cluster      string    `json:"cluster"`
	Class        string    `json:"class"`
	BaseRevision int       `json:"baseRevision"`
	Impact       Impact    `json:"impact"`
	Findings     Findings  `json:"findings" doc:"With errors, the spec no longer fits its class, and its team has to edit it."`
	Diff         string    `json:"diff" doc:"A unified diff of the objects."`
	State        ItemState `json:"state" enum:"waiting,applying,done,failed,skipped"`
	Note         string    `json:"note,omitempty"`
	Plan         Plan      `json:"-"`
}
