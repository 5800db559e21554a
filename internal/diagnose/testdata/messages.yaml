# Messages in the wording of various releases, with made-up names and ids. The expected codes are model-labelled.
# Each is explained with its source and without, unless the wording needs the source (own: true).

- {source: aws-alb, reason: FailedBuildModel, code: aws-subnet-discovery, owner: platform, says: [kubernetes.io/role/elb],
   message: "Failed build model due to couldn't auto-discover subnets: unable to resolve at least one subnet (0 match VPC and tags: [kubernetes.io/role/elb])"}
- {source: aws-alb, code: aws-subnet-discovery, owner: platform,
   message: "failed to build LoadBalancer configuration due to failed to resolve 2 qualified subnet with at least 8 free IP Addresses for ALB. Subnets must contains these tags"}
- {source: aws-legacy, reason: CreatingLoadBalancerFailed, code: aws-subnet-discovery, owner: platform,
   message: "Error creating load balancer (will retry): failed to ensure load balancer for service pay/api: could not find any suitable subnets for creating the ELB"}
- {source: aws-alb, code: aws-too-few-subnets, owner: platform, says: [two availability zones],
   message: "Failed build model due to couldn't auto-discover subnets: subnets count less than minimal required count: 1 < 2"}
- {source: aws-alb, code: aws-credentials, owner: platform, says: [IRSA, trust policy],
   message: "Failed build model due to couldn't auto-discover subnets: WebIdentityErr: failed to retrieve credentials\ncaused by: AccessDenied: Not authorized to perform sts:AssumeRoleWithWebIdentity\n\tstatus code: 403, request id: 7c1"}
- {source: aws-nlb, code: aws-credentials, owner: platform,
   message: "Failed build model due to operation error EC2: DescribeSubnets, get identity: get credentials: failed to refresh cached credentials, no EC2 IMDS role found"}
- {source: aws-alb, code: aws-iam-denied, owner: platform, says: [IAM policy],
   message: "Failed build model due to couldn't auto-discover subnets: UnauthorizedOperation: You are not authorized to perform this operation.\n\tstatus code: 403, request id: 9d2"}
- {source: aws-nlb, code: aws-iam-denied, owner: platform, says: ["elasticloadbalancing:DescribeListenerAttributes"],
   message: "Failed deploy model due to operation error Elastic Load Balancing v2: DescribeListenerAttributes, https response error StatusCode: 403, RequestID: 41f, api error AccessDenied: User: arn:aws:sts::444455556666:assumed-role/lbc/17 is not authorized to perform: elasticloadbalancing:DescribeListenerAttributes because no identity-based policy allows it"}
- {source: aws-alb, code: aws-explicit-deny, owner: platform,
   message: "AccessDenied: User: arn:aws:sts::444455556666:assumed-role/lbc/17 is not authorized to perform: elasticloadbalancing:CreateListener with an explicit deny in a service control policy"}
- {source: aws-nlb, code: aws-log-bucket-denied, owner: platform, says: [bucket policy, pay-logs],
   message: "Failed deploy model due to InvalidConfigurationRequest: Access Denied for bucket: pay-logs. Please check S3bucket permission\n\tstatus code: 400"}
- {source: aws-alb, code: aws-certificate-region, owner: team, says: [region, ap-south-1],
   message: "Failed deploy model due to operation error Elastic Load Balancing v2: CreateListener, https response error StatusCode: 400, api error ValidationError: Certificate ARN 'arn:aws:acm:ap-south-1:444455556666:certificate/ab12' is not valid"}
- {source: aws-alb, code: aws-certificate-not-found, owner: platform, says: [region],
   message: "Failed deploy model due to CertificateNotFound: Certificate 'arn:aws:acm:eu-west-3:444455556666:certificate/ab12' not found"}
- {source: aws-alb, code: alb-no-certificate-for-host, owner: platform, says: [ACM, pay.example.org],
   message: "Failed build model due to ingress: pay/site: none certificate found for host: pay.example.org"}
- {source: aws-alb, code: aws-webhook-unreachable, owner: platform, says: [security group, "9443"],
   message: 'Internal error occurred: failed calling webhook "vingress.elbv2.k8s.aws": failed to call webhook: Post "https://aws-load-balancer-webhook-service.kube-system.svc:443/validate?timeout=10s": context deadline exceeded'}
- {source: aws-nlb, code: aws-webhook-down, owner: platform,
   message: 'failed calling webhook \"mservice.elbv2.k8s.aws\": failed to call webhook: no endpoints available for service \"aws-load-balancer-webhook-service\"'}
- {source: aws-nlb, code: aws-webhook-certificate, owner: platform,
   message: 'failed calling webhook "mtargetgroupbinding.elbv2.k8s.aws": tls: failed to verify certificate: x509: certificate signed by unknown authority'}
- {source: aws-alb, code: aws-instance-targets-need-node-port, owner: team, says: [target-type, NodePort],
   message: "Failed deploy model due to InvalidParameter: 1 validation error(s) found.\n- minimum field value of 1, CreateTargetGroupInput.Port."}
- {source: aws-alb, code: aws-instance-targets-need-node-port, owner: team,
   message: "api error ValidationError: 1 validation error detected: Value '0' at 'port' failed to satisfy constraint: Member must have value greater than or equal to 1"}
- {source: aws-alb, code: aws-health-check-timing, owner: team,
   message: "Failed deploy model due to ValidationError: Health check interval must be greater than the timeout."}
- {source: aws-alb, code: alb-group-conflict, owner: platform,
   message: "Failed build model due to conflicting scheme: map[internal:{} internet-facing:{}]"}
- {source: aws-alb, code: alb-listen-ports, owner: team, says: [JSON],
   message: "Failed build model due to ingress: pay/site: failed to parse listen-ports configuration: `[{HTTP: 80}]`: invalid character 'H'"}
- {source: aws-alb, code: alb-namespace-not-admitted, owner: platform,
   message: "Failed load groupID due to invalid ingress class: namespaceSelector of IngressClassParams shared mismatch"}
- {source: aws-nlb, code: aws-deletion-protection, owner: team, says: ["false"],
   message: "Failed build model due to deletion_protection is enabled, cannot delete the service: ledger"}
- {source: aws-nlb, reason: FailedNetworkReconcile, code: aws-node-security-group-tags, owner: platform,
   message: "expected exactly one securityGroup tagged with kubernetes.io/cluster/prod for eni eni-0a1, got: [sg-01 sg-02] (clusterName: prod)"}
- {source: aws-nlb, reason: BackendNotFound, code: aws-backend-missing, owner: team, message: 'backend not found: Service "api" not found'}
- {source: aws-nlb, code: aws-quota, owner: platform,
   message: "Failed deploy model due to TooManyLoadBalancers: The maximum number of load balancers has been reached"}
- {source: aws-alb, code: aws-throttled, owner: platform,
   message: "operation error Elastic Load Balancing v2: DescribeRules, failed to get rate limit token, retry quota exceeded, 3 available, 5 requested"}
- {source: aws-legacy, code: aws-legacy-load-balancer-ip, owner: team,
   message: "Error syncing load balancer: failed to ensure load balancer: LoadBalancerIP cannot be specified for AWS ELB"}

- {source: azure, code: azure-static-ip-not-found, owner: team, says: [resource group, 198.51.100.4],
   message: "Error syncing load balancer: failed to ensure load balancer: findMatchedPIPByLoadBalancerIP: cannot find public IP with IP address 198.51.100.4 in resource group mc_pay_prod_westeurope"}
- {source: azure, code: azure-static-ip-not-found, owner: team,
   message: "Error creating load balancer (will retry): failed to ensure load balancer for service pay/api: user supplied IP Address 198.51.100.4 was not found in resource group pay"}
- {source: azure, code: azure-not-authorized, owner: platform, says: [Network Contributor, identity, publicIPAddresses/join/action],
   message: "Retriable: false, HTTPStatusCode: 403, RawError: Code=\"LinkedAuthorizationFailed\" Message=\"The client 'c1' has permission to perform action 'Microsoft.Network/loadBalancers/write'; however, it does not have permission to perform action 'Microsoft.Network/publicIPAddresses/join/action' on the linked scope(s)\""}
- {source: azure, code: azure-sku-mismatch, owner: platform, says: [Standard],
   message: 'Code="PublicIPAndLBSkuDoNotMatch" Message="Standard sku load balancer kubernetes cannot reference Basic sku publicIP pay."'}
- {source: azure, code: azure-dns-label-taken, owner: team,
   message: '"code": "DnsRecordInUse", "message": "DNS record pay.westeurope.cloudapp.azure.com is already used by another public IP."'}
- {source: azure, code: azure-hidden-error, owner: platform,
   message: "Error syncing load balancer: failed to ensure load balancer: timed out waiting for the condition"}

- {source: gke, reason: Sync, code: gke-quota, owner: platform, says: [quota, increase, IN_USE_ADDRESSES],
   message: "Error syncing to GCP: error running load balancer syncing routine: googleapi: Error 403: QUOTA_EXCEEDED - Quota 'IN_USE_ADDRESSES' exceeded.  Limit: 8.0 globally."}
- {source: gke, code: gke-static-ip-not-found, owner: team, says: [regional],
   message: 'Error syncing load balancer: failed to ensure load balancer: requested ip "198.51.100.4" is neither static nor assigned to the LB'}
- {source: gke, reason: Translate, code: gke-backend-type, owner: team, says: [NodePort, neg],
   message: 'Translation failed: invalid ingress spec: service "pay/api" is type "ClusterIP", expected "NodePort" or "LoadBalancer"'}
- {source: gke, code: gke-proxy-subnet, owner: platform,
   message: "googleapi: Error 400: Invalid value for field 'resource.target': 'x'. An active proxy-only subnetwork is required in the same region and VPC as the forwarding rule., invalid"}
- {source: gke, code: gke-backend-missing, owner: team, own: true, message: 'could not find service "pay/api"'}

- {source: metallb, code: metallb-pool-exhausted, owner: platform, says: [pool], message: 'Failed to allocate IP for "pay/api": no available IPs in pool "edge" for ipv4 IPFamily'}
- {source: metallb, code: metallb-pool-exhausted, owner: platform, message: 'Failed to allocate IP for "pay/api": ["<nil>"] is not allowed in config'}
- {source: metallb, code: metallb-address-outside-pools, owner: team, message: 'Failed to allocate IP for "pay/api": ["192.0.2.9"] is not allowed in config'}
- {source: metallb, code: metallb-address-shared, owner: team,
   message: "Failed to allocate IP for \"pay/api\": can't change sharing key for \"pay/api\", address also in use by news/feed"}

- {source: ingress-nginx, code: nginx-snippet-disabled, owner: team,
   message: 'admission webhook "validate.nginx.ingress.kubernetes.io" denied the request: nginx.ingress.kubernetes.io/server-snippet annotation cannot be used. Snippet directives are disabled by the Ingress administrator'}
- {source: ingress-nginx, code: nginx-duplicate-route, owner: team,
   message: 'admission webhook "validate.nginx.ingress.kubernetes.io" denied the request: host "a.example.org" and path "/" is already defined in ingress news/site'}
- {source: gateway, reason: AddressNotAssigned, code: gateway-no-address, owner: platform, says: [LoadBalancer Service], message: "Failed to assign to any requested addresses"}
- {source: gateway, reason: NotAllowedByListeners, code: gateway-namespace-not-allowed, owner: platform, says: [allowedRoutes], message: "not allowed"}
- {source: gateway, reason: BackendNotFound, code: gateway-backend-not-found, owner: team, message: 'backend(api.pay.svc.cluster.local) not found'}

- {source: cert-manager, reason: pending, code: acme-http01-unreachable, owner: platform, says: [port 80, DNS],
   message: "Waiting for http-01 challenge propagation: failed to perform self check GET request 'http://a.example.org/.well-known/acme-challenge/t': context deadline exceeded"}
- {source: cert-manager, code: acme-http01-wrong-answer, owner: platform, says: ["404"], message: "Waiting for HTTP-01 challenge propagation: wrong status code '404', expected '200'"}
- {source: cert-manager, code: acme-dns01-provider, owner: platform,
   message: "Error presenting challenge: failed to change Route 53 record set: AccessDenied: User: arn:aws:sts::444455556666:assumed-role/node is not authorized to perform: route53:ChangeResourceRecordSets"}
- {source: cert-manager, code: issuer-not-found, owner: platform, message: 'Referenced "ClusterIssuer" not found: clusterissuer.cert-manager.io "le" not found'}

- {code: ingress-api-removed, owner: team, says: [kubernetes_ingress_v1, "1.22"],
   message: "│ Error: Failed to create Ingress 'pay/site' because: the server could not find the\n│ requested resource (post ingresses.extensions)"}
- {code: ingress-api-removed, owner: team, message: 'no matches for kind "Ingress" in version "networking.k8s.io/v1beta1" ensure CRDs are installed first'}
- {code: api-not-served, owner: platform, message: 'no matches for kind "HTTPRoute" in version "gateway.networking.k8s.io/v1"'}
- {code: wait-timed-out, owner: platform, says: [MetalLB, NodePort], message: "Error: timed out waiting for the condition"}
- {code: resource-quota, owner: platform, message: 'services "api" is forbidden: exceeded quota: team, requested: services.loadbalancers=1, used: services.loadbalancers=2, limited: services.loadbalancers=2'}
- {code: node-port-taken, owner: team, message: 'Service "api" is invalid: spec.ports[0].nodePort: Invalid value: 30080: provided port is already allocated'}

# Near misses.
- {source: aws-alb, reason: FailedDeployModel, code: unknown, owner: platform, message: "Failed deploy model due to InternalFailure: something new"}
- {source: aws-alb, reason: FailedBuildModel, code: unknown, owner: platform, message: "Failed build model due to ingress: throttling/accessdenied: something new"}
- {source: azure, reason: SyncLoadBalancerFailed, code: unknown, owner: platform, message: "Error syncing load balancer: failed to ensure load balancer: something new"}
- {source: gke, reason: Sync, code: unknown, owner: platform, message: "Error syncing to GCP: googleapi: Error 500: backendError"}
- {source: metallb, reason: AllocationFailed, code: unknown, owner: platform, message: 'Failed to allocate IP for "pay/api": something new'}
- {code: unknown, owner: platform, message: "AccessDenied by the reverse proxy"}
- {code: unknown, owner: platform, message: "disk quota exceeded"}
- {code: unknown, owner: platform, message: "the payment service not found its ledger"}
- {code: unknown, owner: platform, reason: Failed, message: 'Back-off pulling image "api:1"'}
