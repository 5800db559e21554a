package api

import (
	"context"

	"github.com/portico-portal/portico/internal/diagnose"
	"github.com/portico-portal/portico/internal/endpoint"
)

// Message is something that a controller, Helm or Terraform said.
type Message struct {
	Message  string `json:"message" minLength:"1" maxLength:"65536"`
	Provider string `json:"provider,omitempty" doc:"Settles wording that several controllers use."`
	Reason   string `json:"reason,omitempty" doc:"The Event's reason."`
}

func (a *routes) addManifests() {
	answer(a, operation(tagManifests, "explain", "POST /explain", "Diagnose a controller's message"),
		func(_ context.Context, _ endpoint.Actor, in *struct{ Body Message }) (endpoint.Diagnosis, error) {
			return diagnose.Explain(in.Body.Provider, in.Body.Reason, in.Body.Message), nil
		})
}
