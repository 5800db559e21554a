apiVersion: v1
kind: Node
metadata:
  name: simulated
  labels:
    topology.kubernetes.io/region: westeurope
    kubernetes.azure.com/cluster: MC_simulated_westeurope
spec:
  providerID: azure:///subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/MC_simulated_westeurope/providers/Microsoft.Compute/virtualMachines/simulated
status:
  addresses: [{type: InternalIP, address: 10.224.0.4}]
  conditions: [{type: Ready, status: "True"}]
