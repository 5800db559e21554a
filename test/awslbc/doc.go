// Package awslbc tests Portico's ALB and NLB renderings against the model builders of the real AWS Load Balancer
// Controller, with fakes in place of AWS and no network. It is a module of its own so that the product does not
// depend on the controller.
package awslbc
